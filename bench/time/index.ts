// Times a clean pass against its floor of one setup and one run of the checks, and counts how often each of those runs.
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Script } from '../../test/support/scene/script.ts';
import { detail, type Figure, type Kit } from '../figure.ts';
import { atTerminal, inRootAction, inWorkflow, type Mode } from './modes.ts';
import { BUG, FEATURE, FEATURE_WITH_HUNKS, openProject, UNITS, WITH_TESTER, WITH_TWO_HUNKS } from './project.ts';

/** A real project's unit is about a minute. A shorter one keeps the benchmark quick, and overstates our own overhead. */
const UNIT_SECONDS = 10;
const FLOOR_UNITS = UNITS.setup + UNITS.check;
const MOST_IN_ONE_PROCESS = { setup: 2, check: 1 };

/** The passes mostly sleep, so they overlap. They start apart, so that they seldom need the processor at the same time. */
const WORKFLOW = { name: 'in the workflow, to the draft', run: inWorkflow, most: 1.7, starts: { bug: 0, feature: 45 } };
const ROOT_ACTION = { name: 'in the root action', run: inRootAction, most: 1.3, starts: { bug: 10, feature: 55 } };
const TERMINAL = { name: 'at a terminal', run: atTerminal, most: 1.3, starts: { bug: 20, feature: 65 } };
const HUNKS_AND_TESTER_START_SECONDS = 100;

async function runPass(kit: Kit, run: Mode, script: Script, unitSeconds: number) {
  const project = await openProject(script, unitSeconds);
  const { seconds, isProven } = await run(kit, project).finally(project.close);
  assert.equal(isProven, script.classify === undefined);
  assert.ok(seconds > 0);
  const { setup, check } = project.counts;
  const overhead = seconds - (setup * UNITS.setup + check * UNITS.check) * unitSeconds;
  return { setup, check, seconds, overhead, ratio: seconds / (FLOOR_UNITS * unitSeconds) };
}

type Pass = Awaited<ReturnType<typeof runPass>>;

const times = ({ ratio }: Pass) => `×${ratio.toFixed(2)}`;
const counted = ({ setup, check }: Pass) => `${setup} and ${check}`;

type Place = typeof WORKFLOW;

async function runPlace(kit: Kit, { run, starts }: Place) {
  const after = (seconds: number, script: Script) =>
    sleep(seconds * 1000).then(() => runPass(kit, run, script, UNIT_SECONDS));
  const [bug, feature] = await Promise.all([after(starts.bug, BUG), after(starts.feature, FEATURE)]);
  return { bug, feature };
}

function figuresFor({ name, run, most }: Place, { bug, feature }: Record<'bug' | 'feature', Pass>): Figure[] {
  const hasCounts = run !== inWorkflow;
  const countsHold = !hasCounts || (bug.setup <= MOST_IN_ONE_PROCESS.setup && bug.check === MOST_IN_ONE_PROCESS.check);
  const summary = (pass: Pass) => `${times(pass)}; ${counted(pass)}`;
  return [
    {
      table: 'time',
      name: `A proven fix ${name}`,
      target: `at most ×${most}${hasCounts ? `; ${MOST_IN_ONE_PROCESS.setup} and ${MOST_IN_ONE_PROCESS.check}` : ''}`,
      measured: `${summary(bug)}; ${bug.overhead.toFixed(1)} s of overhead`,
      holds: bug.ratio <= most && countsHold,
      numbers: bug,
    },
    detail(`A feature ${name}: time; setups and check runs`, summary(feature), feature),
  ];
}

/** These are only counted, so their commands do not sleep. */
async function runHunksAndTester(kit: Kit) {
  await sleep(HUNKS_AND_TESTER_START_SECONDS * 1000);
  const count = (script: Script) => runPass(kit, atTerminal, script, 0);
  return {
    fix: await count(WITH_TWO_HUNKS),
    feature: await count(FEATURE_WITH_HUNKS),
    tester: await count(WITH_TESTER),
  };
}

function addedBy(name: string, pass: Pass, without: Pass): Figure {
  const [setups, checks] = [pass.setup - without.setup, pass.check - without.check];
  const added = (setups * UNITS.setup + checks * UNITS.check) / FLOOR_UNITS;
  return {
    ...detail(`Added by ${name}`, `+${added.toFixed(2)}; ${setups} and ${checks}`, { setups, checks }),
    table: 'time',
  };
}

export async function measure(kit: Kit): Promise<Figure[]> {
  const [terminal, rootAction, workflow, added] = await Promise.all([
    runPlace(kit, TERMINAL),
    runPlace(kit, ROOT_ACTION),
    runPlace(kit, WORKFLOW),
    runHunksAndTester(kit),
  ]);
  return [
    ...figuresFor(TERMINAL, terminal),
    ...figuresFor(ROOT_ACTION, rootAction),
    ...figuresFor(WORKFLOW, workflow),
    addedBy('taking out the two hunks of a fix', added.fix, terminal.bug),
    addedBy('taking out the one hunk of a feature, with a quick test command', added.feature, terminal.feature),
    addedBy('the tester', added.tester, terminal.bug),
  ];
}
