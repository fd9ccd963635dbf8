// A local run is killed with SIGKILL at one step after another, and the same command is run again.
// `npm test` takes three of the steps, in one piece of work. KILL_STEPS=all takes every one, and KILL_STEPS=20-40 those.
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

type Project = Awaited<ReturnType<typeof killableProject>>;

/** Runs until that step, or with a name until that many steps of the name. */
async function runUntil(project: Project, step: number, name = '') {
  const log = join(temporaryFolder(), 'steps');
  const env = { NODE_OPTIONS: `--require ${PRELOAD}`, KILL_AT_STEP: `${step}`, KILL_STEP_NAME: name, STEP_LOG: log };
  const run = project.begin(['--approve', '--json'], { env });
  const ended = await run.ended;
  return { ended, signal: run.child.signalCode, steps: readFileSync(log, 'utf8').trimEnd().split('\n') };
}

let whole: { steps: string[]; kinds: Kind[] };

test('the control: a run that is not killed', async () => {
  const project = await killableProject(SCRIPT);
  const { ended, steps } = await runUntil(project, 0);
  expect(ended.code, ended.said).toBe(0);
  expect(ended.json().cost).toBeCloseTo(billedFor(project.requests), 9);
  project.expectNothingLeft();
  whole = { steps, kinds: project.asked().map(({ kind }) => kind) };
});

/** Kills a run at this step of the control's. One that resumes after an earlier kill finds the step by its name. */
async function kill(project: Project, step: number, previous: number | undefined) {
  const name = whole.steps[step - 1];
  const nth = whole.steps.slice(previous, step).filter((each) => each === name).length;
  const { ended, signal, steps } = await (previous ? runUntil(project, nth, name) : runUntil(project, step));
  const story = `killed at step ${step}, "${steps.at(-1)}":\n${ended.stderr}`;
  expect(signal, story).toBe('SIGKILL');
  const inFlight = steps.at(-1) === 'a reply began' ? project.requests.slice(-1) : [];
  const stage = [...ended.stderr.matchAll(/^ *\d+:\d\d (\S+)$/gm)].at(-1)?.[1];
  const kind = project.asked().at(-1)?.kind;
  return {
    story,
    inFlight,
    isReserved: inFlight.length > 0 || whole.steps[step] === 'a reply began',
    brokenOff: kind && STAGE_OF[kind] === stage ? kind : undefined,
  };
}

async function killAndResume(...steps: number[]) {
  const project = await killableProject(SCRIPT);
  const kills: Awaited<ReturnType<typeof kill>>[] = [];
  for (const [index, step] of steps.entries()) kills.push(await kill(project, step, steps[index - 1]));
  const earlier = project.asked();
  const resumed = await project.begin(['--approve', '--json']).ended;
  const story = [...kills.map((each) => each.story), resumed.stderr].join('\nthen:\n');

  expect(resumed.json(), story).toMatchObject({ number: 1, outcome: 'ready', branch: BRANCH, error: null });
  expect(project.branches(), story).toEqual([BRANCH, 'main']);
  expect(project.git('rev-list', '--count', `main..${BRANCH}`), story).toBe('2');
  // Every commit that a model was told of is on the branch, and was not made again.
  for (const [, id] of earlier.flatMap(({ results }) => [...results.matchAll(/^Committed (\w+)/gm)]))
    expect(project.git('rev-list', BRANCH), story).toContain(id);

  // All is counted as it was billed, but for one call in flight, which counts at its reservation.
  const { charges } = resumed.json();
  const cutOff = charges.filter(({ model }) => model === null);
  const inFlight = kills.flatMap((each) => each.inFlight);
  expect(sum(charges) - sum(cutOff), story).toBeCloseTo(billedFor(project.requests) - billedFor(inFlight), 9);
  expect(sum(cutOff), story).toBeGreaterThanOrEqual(billedFor(inFlight));
  expect(
    cutOff.filter(({ usd }) => usd > 0),
    story,
  ).toHaveLength(kills.filter(({ isReserved }) => isReserved).length);
  expect(resumed.json().report, story).not.toContain('whole allowance');

  // Only a conversation that a kill broke off may be paid for again, and none of a stage that had finished.
  for (const kind of new Set(whole.kinds)) {
    const needed = writesCode(kind) ? 1 : whole.kinds.filter((each) => each === kind).length;
    const begun = project.asked().filter((one) => one.kind === kind && one.turn === 0).length;
    const brokenOff = kills.filter((each) => each.brokenOff === kind).length;
    expect(begun, `${kind}, ${story}`).toBeLessThanOrEqual(needed + brokenOff);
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
  test('killed while the planner answers, then during the first push, then once the second commit is stored', async () => {
    const stepsNamed = (name: string) => whole.steps.flatMap((each, index) => (each === name ? index + 1 : []));
    const steps = [
      stepsNamed('a reply began')[1],
      stepsNamed('started git push')[0],
      stepsNamed('stored checkpoint.json').at(-1),
    ];
    expect(steps, whole.steps.join('\n')).not.toContain(undefined);
    await killAndResume(...(steps as number[]));
  });
}
