// The tester's part of a review. It runs in the judge's stage, because that comes after the repository's setup action.

import { Deadline } from '../../../agent/deadline.js';
import type { AnyContext } from '../../../context/context.js';
import { approvedSetupOf } from '../../../context/setup.js';
import { milliseconds } from '../../../core/config/duration.js';
import type { ReviewOrder } from '../../../core/results/index.js';
import {
  type BlindRun,
  type BlindTest,
  statusOnHead,
  type TesterReport,
  type TesterState,
  testsOutdatedByBase,
} from '../../../core/review/blind-tests.js';
import type { Candidate } from '../../../core/review/findings.js';
import { TESTER } from '../../../core/review/lenses.js';
import { findingForTest, withTestRun } from '../../../core/review/tester-findings.js';
import { earlierTesterWork, MAX_TESTER_FAILURES } from '../../../core/review/tester-selection.js';
import { Stop, stopRecord } from '../../../core/stop.js';
import { cutEnd } from '../../../text/cut.js';
import { readCustomLenses } from '../../../workspace/project/custom-lenses.js';
import type { TimeLimit } from './blind-sandbox.js';
import { moveSuiteToBase, storeSuite, writeSuite } from './suite.js';
import { BlindTestRunner } from './test-runner.js';

const MAX_CRITERION = 300;
const MAX_REASON = 400;

export interface TesterResult {
  report: TesterReport;
  state: TesterState | undefined;
  /** A finding for each test that newly fails, and the open findings of earlier tests with their runs on this head. */
  findings: Candidate[];
}

/** Why the tester does not run for this review, or undefined if it does. */
async function findReasonToSkip({ workspace, forge }: AnyContext, order: ReviewOrder): Promise<string | undefined> {
  if (!order.exam) return "A fork's code is never run.";
  if (!order.tester?.issue) return 'The change closes no issue that tests could be written from.';
  const repository = await workspace.requireClone();
  const rules = order.tip ?? order.base;
  for (const commit of [order.base, rules]) await repository.fetchCommit(commit);
  if (!(await readCustomLenses(repository, rules, forge.paths.config)).some(({ name }) => name === TESTER))
    return undefined;
  return `Your own lens \`${TESTER}.md\` ran in its place. Rename that file to have both.`;
}

/** The review's deadline, for runs that involve no model. */
function startTimeLimit({ route, signal }: AnyContext): TimeLimit {
  const limit = route.config.deadlines.review;
  const stop = new Stop('deadline', `They took longer than \`deadlines.review\`, which is ${limit}.`, '');
  const timer = new Deadline(milliseconds(limit), stop);
  return { signal: AbortSignal.any([signal, timer.signal]), pauseDeadline: (work) => timer.pause(work) };
}

/** Runs the tests on the head, in a sandbox that the tester never used. */
async function runOnHead(
  context: AnyContext,
  { base, head, exam, tester }: ReviewOrder,
  { tests, runs, limit }: { tests: BlindTest[]; runs: Map<string, BlindRun>; limit: TimeLimit },
): Promise<void> {
  if (tests.length === 0) return;
  const { workspace, route, progress } = context;
  const approvedSetup = approvedSetupOf(context, { exam: tester });
  await workspace.withSandbox({ head, base, config: route.config, approvedSetup, ...limit }, async (commands) => {
    const runner = await BlindTestRunner.prepare(commands, { commit: head, name: 'head', setup: exam?.setup ?? [] });
    for (const test of tests) {
      const run = await runner.run(test);
      runs.set(test.id, run);
      progress.note(`tester: ${test.title}: ${statusOnHead(test.base, run).replace('not-seen', 'not seen to run')}`);
    }
  });
}

/**
 * Gets the tests and runs them on the head. It throws only if the stage is cancelled, because a review is complete
 * without the tester. `onWritten` is called as soon as there are new tests, so that they outlive a failure of the judge.
 */
export async function runTester(
  context: AnyContext,
  order: ReviewOrder,
  { allowance, onWritten }: { allowance: number; onWritten(state: TesterState): void },
): Promise<TesterResult> {
  const { route, progress, charges, store } = context;
  const { tester: given, head, base } = order;
  const criteria = (given?.criteria ?? []).map((criterion) => cutEnd(criterion, MAX_CRITERION));
  const skipped = await findReasonToSkip(context, order);
  if (skipped || !given?.issue)
    return { report: { criteria, tests: [], why: skipped }, state: undefined, findings: [] };

  const subject = { ...given, issue: given.issue, checks: order.exam?.checks ?? [] };
  let { state, suite } = earlierTesterWork(given, given.issue);
  let why = state.noTestsBecause;
  const noteFailure = (what: string, error: unknown): void => {
    context.signal.throwIfAborted();
    why = cutEnd(`${what} ${stopRecord(error).message}`, MAX_REASON);
    progress.warn(why);
  };

  if (!suite && !why && state.failures >= MAX_TESTER_FAILURES) why = 'The tester failed in two earlier reviews.';
  if (!suite && !why) {
    try {
      const { noTestsBecause, ...written } = await writeSuite(context, order, subject, allowance);
      [suite, why] = [written, noTestsBecause];
      state = { ...state, suite: await storeSuite(context, written), noTestsBecause, failures: 0 };
      onWritten(state);
    } catch (error) {
      noteFailure('The tester did not finish.', error);
      state = { ...state, suite: undefined, failures: state.failures + Number(charges.length > 0) };
    }
  }

  // An open finding holds its own test, which still settles it after the stored tests have expired.
  const open = [...order.earlier, ...(order.unjudged ?? [])].filter(({ test }) => test);
  const runs = new Map<string, BlindRun>();
  const limit = startTimeLimit(context);
  const dueTests = (): BlindTest[] => {
    const all = [...open.flatMap(({ test }) => test ?? []), ...(suite?.tests ?? [])];
    return [...new Map(all.map((test) => [test.id, test])).values()].filter(({ id }) => !state.overruled.includes(id));
  };
  try {
    if (suite && suite.base !== base) {
      const moved = await moveSuiteToBase(context, suite, { ...subject, base, limit });
      const overruled = [...new Set([...state.overruled, ...testsOutdatedByBase(suite, moved)])];
      suite = moved;
      state = { ...state, overruled, suite: (await storeSuite(context, suite)) ?? state.suite };
    }
    await runOnHead(context, order, { tests: dueTests(), runs, limit });
  } catch (error) {
    noteFailure("The tester's tests could not all be run.", error);
  }

  const tests = (suite?.tests ?? []).map(({ id, title, criteria: numbers, base: onBase }) => {
    const run = runs.get(id);
    const status = state.overruled.includes(id) ? 'overruled' : run ? statusOnHead(onBase, run) : 'not-seen';
    return { id, title, criteria: numbers, onBase: onBase.outcome, status } as const;
  });
  const unsandboxed = (route.config.sandbox === 'none' && tests.length > 0) || undefined;
  return {
    report: { criteria, tests, why, unsandboxed, location: state.suite && store.locate(state.suite) },
    state,
    findings: findingsFor(order, { open, tests: dueTests(), runs, head }),
  };
}

function findingsFor(
  { round, tester }: ReviewOrder,
  { open, tests, runs, head }: { open: Candidate[]; tests: BlindTest[]; runs: Map<string, BlindRun>; head: string },
): Candidate[] {
  const findings: Candidate[] = [];
  // A review that could not be posted had the same round number, and its findings keep their ids.
  const prefix = `${TESTER}-${round}.`;
  let last = Math.max(0, ...open.map(({ id }) => (id.startsWith(prefix) ? Number(id.slice(prefix.length)) : 0)));
  for (const test of tests) {
    const run = runs.get(test.id);
    const earlier = open.find((finding) => finding.test?.id === test.id);
    if (earlier) findings.push(withTestRun({ ...earlier, test }, run, head));
    else if (run && statusOnHead(test.base, run) === 'failed') {
      findings.push(findingForTest(test, run, { id: `${prefix}${++last}`, head, criteria: tester?.criteria ?? [] }));
    }
  }
  return findings;
}
