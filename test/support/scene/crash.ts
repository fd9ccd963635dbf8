// Kills runs at their writes to a forge, and resumes. `crash-github.ts` and `crash-gitlab.ts` have the scenes.
import { expect } from 'vitest';
import type { Fault, LoggedRequest, Traffic } from '../forge/traffic.ts';
import type { Asked, Kind } from './script.ts';

const DEAD: Fault = { status: 403, message: 'The runner is gone' };

const RUNS = ['planning', 'first pass', 'fix pass'] as const;
export type RunName = (typeof RUNS)[number];

/** Work that takes a plan, a change with a finding, and a fix. */
export interface CrashScene<Request extends LoggedRequest = LoggedRequest> {
  traffic: Pick<Traffic<Request>['controls'], 'beforeRequest' | 'afterRequest'>;
  /** The run that makes a request, and its job or stage. */
  sourceOf(request: Request): { run: unknown; job: string | undefined };
  /** Which of the three runs is about to start, if it is not one that only picks up the pieces. */
  runDue(): RunName | undefined;
  /** Starts the work, and does what a maintainer would until it is ready. */
  seeItThrough(): Promise<void>;
  /** What must be the same with and without crashes. */
  finalState(): object;
  asked(kind: Kind): Asked[];
  close(): Promise<void>;
}

type SceneMaker = () => Promise<CrashScene>;

/**
 * Each of the three runs dies at its own write number `at`, and from then on nothing of it reaches the forge: not even
 * `finalize`. The work heals between them, so one scenario serves for three crashes.
 */
async function play(setScene: SceneMaker, crash?: { at: number; when: 'before' | 'after' }) {
  const scene = await setScene();
  const names = new Map<unknown, RunName | undefined>();
  const writes: Record<RunName, string[]> = { planning: [], 'first pass': [], 'fix pass': [] };
  const fatal: { request: LoggedRequest; run: unknown; name: string }[] = [];
  scene.traffic.beforeRequest((request) => {
    const { route, write } = request;
    const { run, job } = scene.sourceOf(request);
    if (fatal.some((dead) => dead.run === run)) return DEAD;
    if (!names.has(run)) {
      const due = scene.runDue();
      names.set(run, [...names.values()].includes(due) ? undefined : due);
    }
    const name = names.get(run);
    // A reaction to the `continue` that follows a crash is no write of the undisturbed scenario.
    if (!name || !write || (name === 'fix pass' && route.endsWith('/reactions'))) return undefined;
    if (writes[name].push(`${job}: ${route}`) - 1 !== crash?.at) return undefined;
    fatal.push({ request, run, name: `${job}: ${route}` });
    return crash.when === 'before' ? DEAD : undefined;
  });
  scene.traffic.afterRequest((request) => (fatal.some((dead) => dead.request === request) ? DEAD : undefined));
  await scene.seeItThrough();
  const implementations = [...scene.asked('implement'), ...scene.asked('fix')].filter(({ turn }) => turn === 0).length;
  const state = { ...scene.finalState(), implementations };
  await scene.close();
  return { state, writes, crashes: fatal.map(({ name }) => name) };
}

export async function expectEveryCrashToHeal(setScene: SceneMaker, when: 'before' | 'after'): Promise<void> {
  const { state, writes } = await play(setScene);
  expect(state).toMatchObject({
    pulls: [{ draft: false }],
    commits: { length: 2 },
    reviews: { length: 2 },
    threads: [true],
  });
  expect(RUNS.map((name) => writes[name].includes('publish: git push'))).toEqual([false, true, true]);
  const longest = Math.max(...RUNS.map((name) => writes[name].length));
  for (let at = 0; at < longest; at++) {
    const crashed = await play(setScene, { at, when });
    expect(crashed.crashes).toEqual(RUNS.flatMap((name) => writes[name][at] ?? []));
    expect.soft(crashed.state, `crashes ${when} ${crashed.crashes.join(', ')}`).toEqual(state);
  }
  console.log(`Crashed ${when} each of ${RUNS.flatMap((name) => writes[name]).length} writes.`);
}
