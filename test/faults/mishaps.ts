// What may go wrong with a model, with GitHub and with a runner, drawn from a seed.
import { createHash } from 'node:crypto';
import type { StageName } from '../../src/core/ledger/sequence.ts';
import type { Fault, GitHub, LoggedRequest } from '../support/github/index.ts';
import type { Answer } from '../support/messages/index.ts';
import { call } from '../support/scene/project.ts';

const http = (status: number, more: object = {}): Answer => ({ fault: 'http', status, ...more });
const HALF = [call('read', { path: 'mean.js' })];

/** Each with the number of calls in a row that it spoils. Twenty are more than are ever tried. */
const MODEL: Record<string, [Answer, number]> = {
  '429': [http(429, { headers: { 'retry-after': '20' } }), 2],
  '429 without end': [http(429), 20],
  '529': [http(529), 1],
  '529 without end': [http(529), 20],
  'error mid-stream': [{ fault: 'stream-error', blocks: HALF }, 1],
  'dropped stream': [{ fault: 'drop', blocks: HALF }, 1],
  silence: [{ fault: 'hang', blocks: HALF }, 1],
  refusal: [{ fault: 'refusal' }, 1],
  'refusal by both models': [{ fault: 'refusal' }, 2],
  'rejected reasoning': [http(400, { message: 'Invalid `signature` in `thinking` block' }), 1],
  'full context': [http(400, { message: 'prompt is too long: 1000001 tokens > 1000000 maximum' }), 1],
  max_tokens: [{ fault: 'max-tokens', blocks: HALF }, 1],
  'malformed result': [[call('submit', { findings: 'none', rulings: 7 })], 2],
  'no result': [[{ text: 'All is well.' }], 4],
  'spend limit': [http(429, { errorCode: 'enforced_spend_limit_reached' }), 1],
};

const inMinutes = (minutes: number) => `${Math.ceil(Date.now() / 1000) + minutes * 60}`;
const SECONDARY = { status: 403, message: 'You have exceeded a secondary rate limit' };

/** Each with the number of requests of one job in a row that it spoils. */
const REFUSED: Record<string, [() => Fault, number]> = {
  '500': [() => ({ status: 500 }), 1],
  '502 twice': [() => ({ status: 502 }), 2],
  'dropped connection': [() => 'drop', 1],
  outage: [() => ({ status: 503 }), 5],
  'long outage': [() => ({ status: 503 }), 100],
  'secondary limit': [() => ({ ...SECONDARY, headers: { 'retry-after': '30' } }), 1],
  'secondary limit without end': [() => SECONDARY, 7],
  'primary limit': [
    () => ({
      status: 403,
      message: 'API rate limit exceeded',
      headers: { 'x-ratelimit-remaining': '0', 'x-ratelimit-reset': inMinutes(45) },
    }),
    1,
  ],
};

/** How many of the job's next requests fail as well. */
const LOST = { 'lost reply': 0, 'lost reply, then an outage': 4 };

const RUNNER = ['cancelled', 'lost runner', 'dead run', 'dropped output', 'expired artifacts'] as const;
export type RunnerMishap = (typeof RUNNER)[number];

export const KINDS = [...Object.keys({ ...MODEL, ...REFUSED, ...LOST }), 'stale read', ...RUNNER];

/** After this many, nothing more goes wrong, so that the work can be seen through. */
const MOST = 10;

export class Mishaps {
  readonly story: { kind: string; where: string }[] = [];
  readonly #draws = new Map<string, number>();
  readonly #spells = new Map<string, { answer: () => unknown; left: number }>();

  /** How many stages pass before the first, so that the late ones get their share. */
  #calm: number;

  constructor(private readonly seed: number) {
    this.#calm = Math.floor(this.draw('calm') * 18) - 3;
  }

  /** From 0 to 1. Each subject has a sequence of its own, so the order of concurrent calls does not matter. */
  draw(subject: string): number {
    const count = (this.#draws.get(subject) ?? 0) + 1;
    this.#draws.set(subject, count);
    return createHash('sha256').update(`${this.seed} ${subject} ${count}`).digest().readUInt32BE() / 2 ** 32;
  }

  #strike<K extends string>(chance: number, kinds: readonly K[], where: string): K | undefined {
    const drawn = this.draw(`${kinds[0]} ${where}`) / chance;
    const kind = this.#calm <= 0 && this.story.length < MOST ? kinds[Math.floor(drawn * kinds.length)] : undefined;
    if (kind) this.story.push({ kind, where });
    return kind;
  }

  #spell<T>(subject: string): T | undefined {
    const spell = this.#spells.get(subject);
    return spell && spell.left-- > 0 ? (spell.answer() as T) : undefined;
  }

  ofModel(role: string): Answer | undefined {
    const lasting = this.#spell<Answer>(role);
    const kind = !lasting && this.#strike(0.2, Object.keys(MODEL), role);
    if (!kind) return lasting || undefined;
    this.#spells.set(role, { answer: () => MODEL[kind][0], left: MODEL[kind][1] });
    return this.#spell(role);
  }

  ofRunner(stage: StageName): RunnerMishap | undefined {
    this.#calm--;
    return this.#strike(['implement', 'triage', 'publish', 'finalize-pr'].includes(stage) ? 0.2 : 0.07, RUNNER, stage);
  }

  afflict(github: GitHub): void {
    const jobOf = ({ runId, job }: LoggedRequest) => `${runId} ${job}`;
    const placeOf = ({ job, route }: LoggedRequest) => `${job}: ${route.replace('/repos/{owner}/{repo}', '')}`;

    github.beforeRequest((request) => {
      // Git asks once without its token.
      if (!request.job) return undefined;
      const lasting = this.#spell<Fault>(jobOf(request));
      const chance = request.write || request.route.startsWith('git') ? 0.04 : 0.006;
      const kind = !lasting && this.#strike(chance, Object.keys(REFUSED), placeOf(request));
      if (!kind) return lasting || undefined;
      this.#spells.set(jobOf(request), { answer: REFUSED[kind][0], left: REFUSED[kind][1] });
      return this.#spell<Fault>(jobOf(request));
    });

    github.afterRequest((request) => {
      const { write, changedSince, runId, job } = request;
      if (write) {
        const kind = this.#strike(0.06, Object.keys(LOST) as (keyof typeof LOST)[], placeOf(request));
        if (kind) this.#spells.set(jobOf(request), { answer: () => ({ status: 503 }), left: LOST[kind] });
        return kind && (this.draw('how it is lost') < 0.5 ? 'drop' : { status: 502 });
      }
      // Reads lag by seconds, so they may miss what this run did, or the `finalize` that dispatched it.
      const dispatched = job === 'route' && github.run(runId as number).event === 'workflow_dispatch';
      const recent = changedSince && (changedSince.runId === runId || (dispatched && changedSince.job === 'finalize'));
      return recent && this.#strike(0.1, ['stale read'], placeOf(request)) ? 'stale' : undefined;
    });
  }
}
