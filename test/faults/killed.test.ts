// A local run is killed with SIGKILL at one step after another, and the same command is run again.
// `npm test` takes a few of the steps. KILL_STEPS=all takes every one, and KILL_STEPS=20-40 those.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { billedFor, killableProject } from '../cli/killed-runs.ts';
import { BRANCH, commit, doneWithProof, FIXED, finding, PROVEN_FIX, submit } from '../support/scene/project.ts';
import { findingIds, type Kind, type Script } from '../support/scene/script.ts';
import { temporaryFolder } from '../unit/workspace/clone.ts';

const PRELOAD = fileURLToPath(new URL('../support/kill-at-step.cjs', import.meta.url));
const ANSWERED = '// An empty list has no mean.';
const [writeTest = [], fixAndSubmit = []] = PROVEN_FIX;

/** A proven fix, a finding, and a second pass for that. The models go only by what they are shown, as real ones do. */
const SCRIPT: Script = {
  implement: ({ briefing, turn }) =>
    briefing.includes('<committed-so-far>')
      ? doneWithProof()
      : [writeTest, fixAndSubmit.slice(0, -1), doneWithProof()][turn],
  correctness: ({ briefing }) => submit({ findings: briefing.includes(ANSWERED) ? [] : [finding()] }),
  fix: (asked) =>
    asked.turn === 0 && !asked.briefing.includes(ANSWERED)
      ? commit({ 'mean.js': `${FIXED}${ANSWERED}\n` }, 'Answer the review')
      : doneWithProof({ findings: findingIds(asked).map((id) => ({ id, outcome: 'fixed', evidence: 'Ran it.' })) }),
};

const sum = (charges: { usd: number }[]) => charges.reduce((all, { usd }) => all + usd, 0);
const writesCode = (kind: Kind) => kind === 'implement' || kind === 'fix';

async function runUntil(step: number) {
  const project = await killableProject(SCRIPT);
  const log = join(temporaryFolder(), 'steps');
  const env = { NODE_OPTIONS: `--require ${PRELOAD}`, KILL_AT_STEP: `${step}`, STEP_LOG: log };
  const run = project.begin(['--approve', '--json'], { env });
  const ended = await run.ended;
  return { project, ended, signal: run.child.signalCode, steps: readFileSync(log, 'utf8').trimEnd().split('\n') };
}

let whole: { steps: string[]; kinds: Kind[] };

test('the control: a run that is not killed', async () => {
  const { project, ended, steps } = await runUntil(0);
  expect(ended.code, ended.said).toBe(0);
  expect(ended.json().cost).toBeCloseTo(billedFor(project.requests), 9);
  project.expectNothingLeft();
  whole = { steps, kinds: project.asked().map(({ kind }) => kind) };
});

async function killAndResume(step: number) {
  const { project, ended: killed, signal, steps } = await runUntil(step);
  expect(signal).toBe('SIGKILL');
  const [earlier, requestsBefore] = [project.asked(), project.requests.length];
  const resumed = await project.begin(['--approve', '--json']).ended;
  const story = `killed at step ${step}, "${steps.at(-1)}":\n${killed.stderr}\nthen:\n${resumed.stderr}`;

  expect(resumed.json(), story).toMatchObject({ number: 1, outcome: 'ready', branch: BRANCH, error: null });
  expect(project.branches(), story).toEqual([BRANCH, 'main']);
  expect(project.git('rev-list', '--count', `main..${BRANCH}`), story).toBe('2');
  // Every commit that a model was told of is on the branch, and was not made again.
  for (const [, id] of earlier.flatMap(({ results }) => [...results.matchAll(/^Committed (\w+)/gm)]))
    expect(project.git('rev-list', BRANCH), story).toContain(id);

  // All is counted as it was billed, but for one call in flight, which counts at its reservation.
  const { charges } = resumed.json();
  const cutOff = sum(charges.filter(({ model }) => model === null));
  const inFlight = steps.at(-1) === 'a reply began' ? project.requests.slice(requestsBefore - 1, requestsBefore) : [];
  expect(sum(charges) - cutOff, story).toBeCloseTo(billedFor(project.requests) - billedFor(inFlight), 9);
  expect(cutOff, story).toBeGreaterThanOrEqual(billedFor(inFlight));
  const isReserved = inFlight.length > 0 || whole.steps[step] === 'a reply began';
  expect(cutOff > 0, story).toBe(isReserved);
  expect(resumed.json().report, story).not.toContain('whole allowance');

  // Only the conversation that the kill broke off may be paid for again, and none of a stage that had finished.
  const later = project.asked().slice(earlier.length);
  const begun = (list: typeof later, kind: Kind) => list.filter((one) => one.kind === kind && one.turn === 0).length;
  const stage = [...killed.stderr.matchAll(/^ *\d+:\d\d (\S+)$/gm)].at(-1)?.[1];
  for (const kind of new Set(whole.kinds)) {
    const needed = writesCode(kind) ? 1 : whole.kinds.filter((each) => each === kind).length;
    const isBrokenOff = kind === earlier.at(-1)?.kind && STAGE_OF[kind] === stage;
    expect(begun(earlier, kind) + begun(later, kind), `${kind}, ${story}`).toBeLessThanOrEqual(needed + +isBrokenOff);
  }
  project.expectNothingLeft();
}

const STAGE_OF: Partial<Record<Kind, string>> = {
  classify: 'classify',
  criteria: 'plan',
  plan: 'plan',
  mapping: 'plan',
  implement: 'implement',
  fix: 'implement',
  correctness: 'review-lens',
  triage: 'triage',
};

const chosen = process.env.KILL_STEPS;
if (chosen) {
  // The number of steps is known only once the control has run, so each test takes every tenth.
  test.for([0, 1, 2, 3, 4, 5, 6, 7, 8, 9])(
    'killed at each step that ends in %i',
    { timeout: 3_600_000 },
    async (digit) => {
      const [from = 1, to = from] = chosen === 'all' ? [1, whole.steps.length] : chosen.split('-').map(Number);
      const steps = whole.steps.map((_, index) => index + 1).filter((n) => n % 10 === digit && n >= from && n <= to);
      for (const step of steps)
        await killAndResume(step).catch((error) => expect.soft(error, `step ${step}`).toBeUndefined());
      console.log(`Killed at steps ${steps.join(', ')} of ${whole.steps.length}.`);
    },
  );
} else {
  test.for([
    ['while the planner answers', 'a reply began', 1],
    ['during the first push', 'started git push', 0],
    ['once the second commit is stored', 'stored checkpoint.json', -1],
  ] as const)('killed %s', async ([, name, nth]) => {
    const step = whole.steps.flatMap((each, index) => (each === name ? index + 1 : [])).at(nth);
    expect(step, whole.steps.join('\n')).toBeDefined();
    await killAndResume(step as number);
  });
}
