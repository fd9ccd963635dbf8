// An issue is taken to a ready pull request while models, GitHub and runners fail at random. `SEEDS=1-200` runs more.
// The seeds take turns at the three model protocols.

import { afterAll, expect, test } from 'vitest';
import { totalCost } from '../../src/core/ledger/spend.ts';
import { type Result, resultSchema } from '../../src/core/results/index.ts';
import type { Answer } from '../support/messages/index.ts';
import { PROTOCOLS } from '../support/models.ts';
import { GREEN, type Scene, setScene } from '../support/scene/index.ts';
import { outcomeOf } from '../support/scene/maintainer.ts';
import {
  BRANCH,
  commit,
  done,
  FIXED,
  finding,
  ruling,
  submit,
  TEST_WITH_REGRESSION,
} from '../support/scene/project.ts';
import { type Asked, findingIds, type Kind } from '../support/scene/script.ts';
import { seedsOr } from '../support/seeds.ts';
import { KINDS, Mishaps } from './mishaps.ts';
import { type RunListener, UnsteadyRunner } from './unsteady-runner.ts';

const SEEDS = seedsOr('1-5');

/** A job that never reports counts as having spent most of what was left, and several may. */
const BUDGET = 5000;
const LENSES = ['correctness', 'coverage'] as const;
const FIX_MARK = '// fixed';

/** Keeps its own record of what happened, and holds GitHub's state against it. */
class Auditor implements RunListener {
  readonly broken: string[] = [];
  /** The messages of commits that were made, and that nothing beyond our power has destroyed. */
  readonly owed = new Set<string>();
  readonly committing = new Set<string>();
  /** The lenses that have truly answered for the fixed change. */
  readonly answered = new Set<string>();
  readonly #paidFor = new Set<string>();

  constructor(private readonly scene: Scene) {
    scene.github.afterRequest(({ write }) => void (write && this.#checkReady()));
  }

  #checkReady(): void {
    const { github } = this.scene;
    const [pull] = github.pulls;
    const said = outcomeOf(this.scene) === 'ready';
    if (!said && (!pull || pull.draft)) return;
    const head = github.head(BRANCH) as string;
    const earned =
      pull?.draft === false &&
      github.readFile('mean.js', BRANCH)?.includes(FIX_MARK) &&
      LENSES.every((lens) => this.answered.has(lens)) &&
      github.reviews.some(({ body }) => body.includes(`head=${head} clean=true`)) &&
      github.ciRun(head)?.conclusion === 'success';
    if (!earned) this.broken.push('a false "ready"');
  }

  stageEnded(stage: string, result: Result<never>, whole: boolean): void {
    if (whole) for (const message of this.committing) this.owed.add(message);
    this.committing.clear();
    if (!whole) return;
    if (result.stop?.reason === 'fault') this.broken.push(`${stage} did not foresee: ${result.stop.message}`);
    const value = result.stop ? undefined : resultSchema(stage).parse(result).value;
    const paid = (what: string) => this.#paidFor.has(what) && this.broken.push(`paid again for ${what}`);
    if (stage === 'implement' && value?.bundle) {
      paid(`the change on ${value.start}`);
      this.#paidFor.add(`the change on ${value.start}`);
    }
    if (stage === 'review-lens' && value && result.charges.length > 0) paid(`the review of ${value.order.head}`);
    if (stage === 'triage' && value?.gaps.length === 0) this.#paidFor.add(`the review of ${value.head}`);
  }

  artifactsExpired(): void {
    const pushed = this.pushed();
    for (const message of this.owed) if (!pushed.includes(message)) this.owed.delete(message);
    this.#paidFor.clear();
  }

  runEnded(orderly: boolean): void {
    const outcome = outcomeOf(this.scene);
    if (outcome === 'needs-person' || outcome === 'stopped') this.broken.push(`a false alarm: ${this.scene.status()}`);
    if (!orderly) return;
    const halt = outcome === 'halted' ? this.scene.ledger().work.halt : null;
    const queued = this.scene.github.runs.some(({ status }) => status === 'queued');
    const rests = ['ready', 'awaiting-approval'].includes(outcome ?? '') || (halt?.message && halt.mend);
    if (!rests && !queued) this.broken.push(`a run ended with no word of why: ${this.scene.status()}`);
  }

  pushed(): string[] {
    const { github } = this.scene;
    return github.head(BRANCH) ? github.log(`main..${BRANCH}`).map(({ message }) => message.trim()) : [];
  }
}

/** Models that answer from what they are shown alone, so that any call may fail or be repeated. */
function cast(scene: Scene, auditor: Auditor, misfortune: (kind: Kind) => Answer | undefined): void {
  let commits = 0;
  const implementing = (files: Record<string, string>) => (asked: Asked) => {
    const tried = /Commit no\. \d+/.test(JSON.stringify(asked.body.messages.slice(3)));
    const findings = findingIds(asked).map((id) => ({ id, outcome: 'fixed', evidence: 'Ran it.' }));
    return tried ? done({ findings }) : commit(files, `Commit no. ${++commits}`);
  };
  const reviewing = ({ kind, briefing }: Asked) => {
    if (briefing.includes(FIX_MARK)) auditor.answered.add(kind);
    const fine = kind !== 'correctness' || briefing.includes(FIX_MARK) || briefing.includes('<known');
    return submit({ findings: fine ? [] : [finding()] });
  };
  const parts: Partial<Record<Kind, (asked: Asked) => Answer | undefined>> = {
    classify: () => undefined,
    plan: () => undefined,
    criteria: () => undefined,
    implement: implementing({ 'mean.js': FIXED, 'test.js': TEST_WITH_REGRESSION }),
    fix: implementing({ 'mean.js': `${FIXED}${FIX_MARK}\n` }),
    correctness: reviewing,
    coverage: reviewing,
    triage: (asked) => {
      const verdict = asked.briefing.includes(FIX_MARK) ? 'RESOLVED' : 'CONFIRMED';
      return submit({ rulings: findingIds(asked).map((id) => ruling(id, verdict)) });
    },
  };
  for (const [kind, part] of Object.entries(parts)) {
    scene.script[kind] = (asked: Asked) => {
      const made = /^Committed \w+ (.+)/m.exec(asked.results)?.[1];
      if (made) auditor.committing.add(made);
      const notes = [
        { text: JSON.stringify(asked.body.messages.slice(3)).match(/Commit no\. \d+/)?.[0] ?? 'Nothing yet.' },
      ];
      return misfortune(asked.kind) ?? (asked.results.includes('call no tool') ? notes : part(asked));
    };
  }
}

const met = new Map(KINDS.map((kind) => [kind, 0]));
let resumptions = 0;

test.each(SEEDS)('seed %i ends ready, with no false "ready", no duplicate and no lost commit', async (seed) => {
  const mishaps = new Mishaps(seed);
  const approval = mishaps.draw('gate') < 0.5 ? 'comment' : 'none';
  const signed = mishaps.draw('signing') < 0.25;
  const config = { approval, budget: BUDGET, review: LENSES, 'sign-commits': signed };
  const scene = await setScene({ config, protocol: PROTOCOLS[seed % PROTOCOLS.length] });
  const { github } = scene;
  if (mishaps.draw('flake') < 0.3) {
    github.setCi((_sha, attempt) => (attempt === 1 ? [{ name: 'test', conclusion: 'failure' }] : GREEN));
  }
  const auditor = new Auditor(scene);
  const runner = new UnsteadyRunner(scene, mishaps, auditor);
  mishaps.afflict(github);
  cast(scene, auditor, (kind) => (runner.step() ? mishaps.ofModel(kind) : { fault: 'drop' }));
  const story = () =>
    `${mishaps.story.map(({ kind, where }) => `${kind} at ${where}`).join('\n')}\n\n${scene.status().split('<details>')[0]}`;

  await runner.deliver(scene.label());
  for (let nudges = 0; outcomeOf(scene) !== 'ready'; nudges++) {
    expect(nudges, story()).toBeLessThan(mishaps.story.length + 3);
    const verb = outcomeOf(scene) === 'awaiting-approval' ? 'approve' : 'continue';
    if (verb === 'continue') resumptions++;
    await runner.deliver(scene.say(`/fix-issue ${verb}`));
  }
  for (const { kind } of mishaps.story) met.set(kind, (met.get(kind) ?? 0) + 1);

  const marks = [...github.comments, ...github.reviews].flatMap(
    ({ body }) => body.match(/<!-- fix-issue:(?:ledger|plan|(?:round|review|escalation|reply) .*|summary \S+)/) ?? [],
  );
  expect(auditor.broken, story()).toEqual([]);
  expect(marks, story()).toEqual([...new Set(marks)]);
  expect([github.pulls.length, github.threads.length, auditor.pushed().length], story()).toEqual([1, 1, 2]);
  expect(github.branches().sort(), story()).toEqual([BRANCH, 'main']);
  expect(auditor.pushed(), story()).toEqual(expect.arrayContaining([...auditor.owed]));
  expect(scene.ledger().work.counts.pushes, story()).toBeLessThanOrEqual(2);
  expect(totalCost(scene.ledger().work.account.charges), story()).toBeLessThanOrEqual(BUDGET);
});

afterAll(() => {
  const faults = [...met].map(([kind, count]) => `${kind}: ${count}`).join(', ');
  console.log(`${SEEDS.length} seeds, resumed by hand ${resumptions} times. ${faults}.`);
});
