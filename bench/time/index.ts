// Times a clean pass against its floor of one setup and one run of the checks, and counts how often each of those runs.
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Script } from '../../test/support/scene/script.ts';
import { detail, type Figure, type Kit } from '../figure.ts';
import { atTerminal, inRootAction, inWorkflow, type Mode } from './modes.ts';
import { BUG, FEATURE, openProject, UNITS, WITH_TESTER, WITH_TWO_HUNKS } from './project.ts';

const UNIT_SECONDS = 4;
const FLOOR_UNITS = UNITS.setup + UNITS.check;
const MOST_IN_ONE_PROCESS = { setup: 2, check: 1 };

/** The passes mostly sleep, so they overlap. They start apart, so that they seldom need the processor at the same time. */
const PLACES = [
  { name: 'in the workflow, to the draft', run: inWorkflow, most: 1.7, starts: { bug: 0, feature: 26 } },
  { name: 'in the root action', run: inRootAction, most: 1.3, starts: { bug: 9, feature: 33 } },
  { name: 'at a terminal', run: atTerminal, most: 1.3, starts: { bug: 19, feature: 42 } },
];

async function runPass(kit: Kit, run: Mode, script: Script, unitSeconds: number) {
  const project = await openProject(script, unitSeconds);
  const { seconds, isProven } = await run(kit, project).finally(project.close);
  assert.equal(isProven, script !== FEATURE);
  assert.ok(seconds > 0);
  const { setup, check } = project.counts;
  const overhead = seconds - (setup * UNITS.setup + check * UNITS.check) * unitSeconds;
  return { setup, check, seconds, overhead, ratio: seconds / (FLOOR_UNITS * unitSeconds) };
}

type Pass = Awaited<ReturnType<typeof runPass>>;

const times = ({ ratio }: Pass) => `×${ratio.toFixed(2)}`;
const counted = ({ setup, check }: Pass) => `${setup} and ${check}`;

async function measurePlace(kit: Kit, { name, run, most, starts }: (typeof PLACES)[number]): Promise<Figure[]> {
  const after = (seconds: number, script: Script) =>
    sleep(seconds * 1000).then(() => runPass(kit, run, script, UNIT_SECONDS));
  const [bug, feature] = await Promise.all([after(starts.bug, BUG), after(starts.feature, FEATURE)]);
  const hasCounts = run !== inWorkflow;
  const countsHold = !hasCounts || (bug.setup <= MOST_IN_ONE_PROCESS.setup && bug.check === MOST_IN_ONE_PROCESS.check);
  const overhead = (pass: Pass) => `${times(pass)}; ${counted(pass)}; ${pass.overhead.toFixed(1)} s of overhead`;
  return [
    {
      table: 'time',
      name: `A proven fix ${name}`,
      target: `at most ×${most}${hasCounts ? `; ${MOST_IN_ONE_PROCESS.setup} and ${MOST_IN_ONE_PROCESS.check}` : ''}`,
      measured: overhead(bug),
      holds: bug.ratio <= most && countsHold,
      numbers: bug,
    },
    detail(`A feature ${name}: time; setups and check runs`, overhead(feature), feature),
  ];
}

/** These are only counted, so their commands do not sleep. */
async function measureWitnesses(kit: Kit): Promise<Figure[]> {
  const plain = await runPass(kit, atTerminal, BUG, 0);
  const figures: Figure[] = [];
  for (const [name, script] of [
    ['the search for untested hunks, with two hunks', WITH_TWO_HUNKS],
    ['the tester', WITH_TESTER],
  ] as const) {
    const pass = await runPass(kit, atTerminal, script, 0);
    const [setups, checks] = [pass.setup - plain.setup, pass.check - plain.check];
    const added = (setups * UNITS.setup + checks * UNITS.check) / FLOOR_UNITS;
    const measured = `+${added.toFixed(2)}; ${setups} and ${checks}`;
    figures.push({ ...detail(`Added by ${name}`, measured, { setups, checks }), table: 'time' });
  }
  return figures;
}

export async function measure(kit: Kit): Promise<Figure[]> {
  const timed = await Promise.all(PLACES.map((place) => measurePlace(kit, place)));
  return [...timed.reverse().flat(), ...(await measureWitnesses(kit))];
}
