// Kills runs at their writes to a forge, and resumes. `crash-github.ts` and `crash-gitlab.ts` have the scenes.
import { expect } from 'vitest';
import type { Fault, LoggedRequest, Traffic } from '../forge/traffic.ts';
import type { Asked, Kind } from './script.ts';

const DEAD: Fault = { status: 403, message: 'The runner is gone' };

/** Work that takes a plan, a change with a finding, and a fix. */
export interface CrashScene<Request extends LoggedRequest = LoggedRequest> {
  traffic: Pick<Traffic<Request>['controls'], 'beforeRequest' | 'afterRequest'>;
  /** The run that makes a request, and its job or stage. */
  sourceOf(request: Request): { run: unknown; job: string | undefined };
  /** The pass that is about to start, unless this run only picks up the pieces. */
  passDue(): 'planning' | 'first pass' | 'fix pass' | undefined;
  /** How far the work has come on the forge. */
  reached(): { pushes: number; reviews: number; isFindingResolved: boolean };
  /** Starts the work, and does what a maintainer would until it is ready. */
  seeItThrough(maxNudges: number): Promise<void>;
  /** What must be the same with and without crashes. */
  finalState(): object;
  asked(kind: Kind): Asked[];
  close(): Promise<void>;
}

type SceneMaker = () => Promise<CrashScene>;
type When = 'before' | 'after';

/** The work's writes fall into these parts. A run that is resumed in one part goes through the later ones as usual. */
const PARTS = [
  'planning',
  'first pass',
  'publishing after 0 reviews',
  'reviewing push 1',
  'fix pass',
  'publishing after 1 reviews',
  'reviewing push 2',
  'getting ready',
];

/** The section of its run that a job is in, and how to tell which part of the work that section is as it begins. */
function sectionOf(scene: CrashScene, job = ''): { section: string; partDue(): string | undefined } {
  const { pushes, reviews, isFindingResolved } = scene.reached();
  if (job === 'publish') return { section: 'publish', partDue: () => `publishing after ${reviews} reviews` };
  if (!job.startsWith('finalize') || pushes === 0) return { section: 'start', partDue: scene.passDue };
  if (!isFindingResolved) return { section: 'review', partDue: () => `reviewing push ${pushes}` };
  return { section: 'end', partDue: () => 'getting ready' };
}

/**
 * In each part, the run dies at that part's write number `at`, and from then on nothing of it reaches the forge: not
 * even `finalize`. The work heals between them, so one scenario serves for as many crashes as it has parts.
 */
async function play(setScene: SceneMaker, crash?: { at: number; when: When }) {
  const scene = await setScene();
  const parts = new Map<string, string | undefined>();
  const writes: Record<string, string[]> = {};
  const fatal: { request: LoggedRequest; run: unknown; name: string }[] = [];
  scene.traffic.beforeRequest((request) => {
    const { route, write } = request;
    const { run, job } = scene.sourceOf(request);
    if (fatal.some((dead) => dead.run === run)) return DEAD;
    const { section, partDue } = sectionOf(scene, job);
    const source = `${run} ${section}`;
    if (!parts.has(source)) {
      const due = partDue();
      parts.set(source, [...parts.values()].includes(due) ? undefined : due);
    }
    const part = parts.get(source);
    // A reaction to the `continue` that follows a crash is no write of the undisturbed scenario.
    if (!part || !write || (part === 'fix pass' && route.endsWith('/reactions'))) return undefined;
    writes[part] ??= [];
    if (writes[part].push(`${job}: ${route}`) - 1 !== crash?.at) return undefined;
    fatal.push({ request, run, name: `${job}: ${route}` });
    return crash.when === 'before' ? DEAD : undefined;
  });
  scene.traffic.afterRequest((request) => (fatal.some((dead) => dead.request === request) ? DEAD : undefined));
  // One for each crash, and one to approve the plan.
  await scene.seeItThrough(PARTS.length + 1);
  const implementations = [...scene.asked('implement'), ...scene.asked('fix')].filter(({ turn }) => turn === 0).length;
  const state = { ...scene.finalState(), implementations };
  await scene.close();
  return { state, writes, crashes: fatal.map(({ name }) => name) };
}

export async function expectEveryCrashToHeal(setScene: SceneMaker): Promise<void> {
  const { state, writes } = await play(setScene);
  expect(state).toMatchObject({
    pulls: [{ draft: false }],
    commits: { length: 2 },
    reviews: { length: 2 },
    threads: [true],
  });
  expect(Object.keys(writes)).toEqual(PARTS);
  expect(PARTS.filter((part) => writes[part]?.includes('publish: git push'))).toHaveLength(2);
  const lists = Object.values(writes);
  for (const when of ['before', 'after'] as const) {
    for (let at = 0; at < Math.max(...lists.map(({ length }) => length)); at++) {
      const crashed = await play(setScene, { at, when });
      expect(crashed.crashes).toEqual(lists.flatMap((list) => list[at] ?? []));
      expect.soft(crashed.state, `crashes ${when} ${crashed.crashes.join(', ')}`).toEqual(state);
    }
    console.log(`Crashed ${when} each of ${lists.flat().length} writes.`);
  }
}
