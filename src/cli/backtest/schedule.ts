import { dollars } from '../../core/ledger/spend.js';
import { Stop, type StopRecord, stopRecord } from '../../core/stop.js';
import type { Workspace } from '../../workspace/workspace.js';
import { runAttempt } from './attempt.js';
import type { BacktestContext, Variant } from './context.js';
import { gradePatch } from './grading.js';
import { attemptName } from './names.js';
import type { Attempt, Case } from './record.js';
import { resultLabel } from './render.js';
import { scoreOf, trialDigest } from './score.js';

/** The backtest stops after this many, or a wrong key or a network outage would fail every case in turn. */
export const MAX_ERRORS_IN_A_ROW = 2;

/** One case with one configuration. `name` is the attempt's name. */
interface Task {
  testCase: Case;
  variant: Variant;
  name: string;
}

export interface Schedule {
  cases: Case[];
  budget: number;
  /** The user's clone, where there are past fixes to grade by. */
  source: Workspace | undefined;
  afterEach(): void;
}

/** Returns a stop unless the case's whole budget still fits. With less, it would do worse than in real use. */
export function budgetStop(
  { id, variant }: { id: string; variant: Variant },
  budget: number,
  spentOnOthers: number,
): Stop | undefined {
  const needed = spentOnOthers + variant.config.budget;
  if (needed <= budget + 1e-9) return undefined;
  const cause = `Case ${id} may cost up to ${dollars(variant.config.budget)}, and ${dollars(spentOnOthers)} of the ${dollars(budget)} is spent.`;
  return new Stop('budget', cause, `To go on, run again with \`--budget ${Math.ceil(needed)}\` or more.`);
}

async function gradeAttempt(
  context: BacktestContext,
  source: Workspace | undefined,
  { testCase, name }: Task,
): Promise<StopRecord | undefined> {
  const { store, terminal } = context;
  const ended = store.record.attempts[name];
  if (!source || !testCase.past || !ended?.hasPatch) return undefined;
  terminal.progress.note("grading with the real fix's tests");
  const result = await gradePatch(context, source, testCase.past.trial, store.patchFile(name));
  if (!result) {
    const cause = `Case ${testCase.id} cannot be graded now: its tests fail with the real fix too.`;
    return stopRecord(
      new Stop('checks', cause, 'Check the network and the toolchain, then run the same command again.'),
    );
  }
  ended.grades[trialDigest(testCase.past.trial)] = result;
  store.save();
  return undefined;
}

/**
 * Runs each case with every configuration before the next case, so that a backtest that stops early still compares like
 * with like.
 */
export async function runCases(
  context: BacktestContext,
  { cases, budget, source, afterEach }: Schedule,
): Promise<StopRecord | undefined> {
  const { store, variants, terminal, signal } = context;
  const tasks = cases.flatMap((testCase) =>
    variants.map((variant): Task => ({ testCase, variant, name: attemptName(testCase, variant) })),
  );
  const recorded = ({ name }: Task): Attempt | undefined => store.record.attempts[name];
  // Attempts that hit an error before go last, so that they cannot block the others on every run.
  const failedBefore = (task: Task): number => Number(['errored', 'ended'].includes(recorded(task)?.state ?? ''));
  const unfinished = tasks.filter((task) => scoreOf(task.testCase, recorded(task)).status !== 'finished');
  let [lastStop, errorsInARow] = [undefined as StopRecord | undefined, 0];

  for (const task of unfinished.sort((a, b) => failedBefore(a) - failedBefore(b))) {
    signal.throwIfAborted();
    const { testCase, variant } = task;
    const needsModel = recorded(task)?.state !== 'ended';
    const shortage = needsModel
      ? budgetStop({ id: testCase.id, variant }, budget, store.spent({ without: [task.name] }))
      : undefined;
    if (shortage) {
      if (lastStop?.reason !== 'budget') lastStop = stopRecord(shortage);
      continue;
    }
    const suffix = variants.length > 1 ? `, with ${variant.name}` : '';
    terminal.heading(
      `Case ${cases.indexOf(testCase) + 1} of ${cases.length}${suffix}: ${testCase.id} ${testCase.title}`,
    );
    const stop =
      (needsModel && (await runAttempt(context, testCase, variant))) || (await gradeAttempt(context, source, task));
    afterEach();
    const score = scoreOf(testCase, recorded(task));
    terminal.progress.note(`${resultLabel(score)}, for ${dollars(score.cost)}. ${stop?.message ?? score.why}`.trim());
    errorsInARow = stop ? errorsInARow + 1 : 0;
    lastStop = stop ?? lastStop;
    if (stop?.reason === 'cancelled' || errorsInARow === MAX_ERRORS_IN_A_ROW) break;
  }
  return lastStop;
}
