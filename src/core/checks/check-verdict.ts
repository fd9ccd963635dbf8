// The rules that decide whether a check passed, failed, was failing before, or is inconclusive.

import type { Diagnostic, Diagnostics } from '../../text/log/diagnostics.js';
import {
  type Edits,
  failedTests,
  missingTests,
  newDiagnostics,
  newFailedTests,
  unmatchedItems,
} from './check-comparison.js';
import type { CheckResult } from './checks.js';
import { type Answer, namesEveryTest, type TestCase, type TestResults } from './test-results.js';

/** What was seen in one run of a check. */
export interface CheckRun {
  exitCode: number;
  timedOut: boolean;
  results: TestResults;
  /** The results come from runners that the command starts, and so were not merely printed by a test. */
  hasOwnResults: boolean;
  /** Empty when the check runs nothing but test runners. */
  diagnostics: Diagnostics;
  /** Lines that look like failures. They count only where nothing else of the output is understood. */
  failureLines: string[];
  /** Whether everything that the check should run did run. It is read only for a run that failed. */
  reachedEnd: Answer;
}

export interface CheckVerdict extends Pick<CheckResult, 'status' | 'why' | 'missingTests'> {
  /** For a check that fails on the base too: what fails only with the change. */
  newFailures?: string[];
}

export const hasRunNoTest = ({ results: { counts } }: Pick<CheckRun, 'results'>): boolean =>
  counts?.passed === 0 && counts.failed === 0;

/**
 * False if the command was not found, timed out or was killed. Such a run says nothing about what was failing before.
 */
const reallyRan = ({ exitCode, timedOut }: CheckRun): boolean => !timedOut && ![126, 127, 137].includes(exitCode);

/** Whether the verdict depends on a run on the base. */
export function needsBase(head: CheckRun): boolean {
  return head.exitCode === 0 ? hasRunNoTest(head) || ignoredFailures(head).length > 0 : reallyRan(head);
}

/** A check's verdict from its run with the change, and its run on the base if there was one. */
export function checkVerdict(head: CheckRun, base: CheckRun | undefined, edits: Edits): CheckVerdict {
  if (head.exitCode === 0) return hasRunNoTest(head) ? noTestsVerdict(base) : exitZeroVerdict(head, base);
  if (!base || base.exitCode === 0 || !reallyRan(head) || !reallyRan(base)) return { status: 'failed' };

  const newFailures = newFailuresOf(head, base, edits);
  if (newFailures.length > 0 && !gotFurther(head, base)) return { status: 'failed', newFailures };
  if (failsDifferently(head, base)) return { status: 'failed', why: 'It fails on the base too, but in another way.' };
  const why = whyNotComparable(head) ?? whyNotComparable(base, 'On the base: ');
  if (why) return { status: 'inconclusive', why };
  return failingBeforeVerdict(head, base);
}

function failingBeforeVerdict(head: CheckRun, base: CheckRun): CheckVerdict {
  const missing = namesEveryTest(head.results) ? missingTests(head.results, base.results) : [];
  return { status: 'failing-before', missingTests: missing.length > 0 ? missing.map(({ name }) => name) : undefined };
}

const passedIn = ({ tests }: TestResults): Set<string> =>
  new Set(tests.filter(({ outcome }) => outcome === 'passed').map(({ name }) => name));

/** The failed tests of a run that exits with 0, as after `|| true`. A test that passed on a retry does not count. */
function ignoredFailures({ results }: CheckRun): TestCase[] {
  const passed = passedIn(results);
  return failedTests(results).filter(({ name }) => !passed.has(`${name} (2)`));
}

function exitZeroVerdict(head: CheckRun, base: CheckRun | undefined): CheckVerdict {
  const ignored = ignoredFailures(head);
  if (ignored.length === 0) return { status: 'passed' };
  const passedBefore = base ? passedIn(base.results) : new Set();
  const unexcused = base ? newFailedTests(head.results, base.results) : ignored;
  const [broken] = ignored.filter((test) =>
    head.hasOwnResults ? unexcused.includes(test) : passedBefore.has(test.name),
  );
  if (broken) return { status: 'failed', why: 'It exits with 0, but a test fails that does not fail on the base.' };
  if (!base || !head.hasOwnResults) return { status: 'passed' };
  const { finished } = head.results;
  if (finished.is === 'yes') return failingBeforeVerdict(head, base);
  return { status: 'inconclusive', why: `It exits with 0, but has an old failure, and ${finished.why}.` };
}

function noTestsVerdict(base: CheckRun | undefined): CheckVerdict {
  const { passed = 0, failed = 0 } = base?.results.counts ?? {};
  if (passed + failed === 0) return { status: 'no-tests' };
  return { status: 'failed', why: `It runs no test with the change, and ${passed + failed} on the base.` };
}

/** The diagnostics that fail the check. Warnings count only if nothing else fails it. */
function failingDiagnostics({ results, diagnostics: { list } }: CheckRun): Diagnostic[] {
  const errors = list.filter(({ isWarning }) => !isWarning);
  return errors.length > 0 || results.counts?.failed ? errors : list;
}

function namesItsFailure({ results, diagnostics }: CheckRun): boolean {
  const hasError = diagnostics.list.some(({ isWarning }) => !isWarning);
  return Boolean(results.counts?.failed) || results.loadFailures.length > 0 || hasError;
}

const isUnderstood = (run: CheckRun): boolean => namesItsFailure(run) || run.diagnostics.list.length > 0;

const unnamedFailures = ({ results }: CheckRun): number => (results.counts?.failed ?? 0) - failedTests(results).length;

function newFailuresOf(head: CheckRun, base: CheckRun, edits: Edits): string[] {
  const loadFailures = unmatchedItems(
    head.results.loadFailures,
    base.results.loadFailures.map(({ name }) => name),
    ({ name }) => name,
  );
  const unnamed = unnamedFailures(head) - Math.max(0, unnamedFailures(base));
  return [
    ...[...newFailedTests(head.results, base.results), ...loadFailures].map(({ name, message }) =>
      message ? `${name}: ${message}` : name,
    ),
    ...newDiagnostics(failingDiagnostics(head), base.diagnostics.list, edits).map(({ text }) => text),
    ...(unnamed > 0 ? [`${unnamed} more of the failures that the runner counts and does not name`] : []),
  ];
}

/**
 * Whether the head fails in another way than the base. Output that we cannot parse excuses nothing, but it can still
 * show that something new is wrong.
 */
function failsDifferently(head: CheckRun, base: CheckRun): boolean {
  // A linter has a higher exit code for a crash or a file that it cannot read. A test runner's may be a count.
  if (namesItsFailure(head)) return head.results.runners.length === 0 && head.exitCode > base.exitCode;
  return (
    head.exitCode !== base.exitCode || unmatchedItems(head.failureLines, base.failureLines, (line) => line).length > 0
  );
}

/**
 * Whether the change fixed what had stopped the run on the base, so that what fails now may have been broken all along.
 */
function gotFurther(head: CheckRun, base: CheckRun): boolean {
  if (base.reachedEnd.is === 'yes') return false;
  const seenOnBase = new Set(base.results.tests.map(({ name }) => name));
  const passing = passedIn(head.results);
  return (
    failedTests(head.results).length > 0 &&
    failedTests(head.results).every(({ name }) => !seenOnBase.has(name)) &&
    failedTests(base.results).length > 0 &&
    failedTests(base.results).every(({ name }) => passing.has(name))
  );
}

function whyNotComparable(run: CheckRun, prefix = ''): string | undefined {
  if (!isUnderstood(run)) return `${prefix}Its output does not say what failed in a form that fix-issue can compare.`;
  if (run.reachedEnd.is !== 'yes') return prefix + run.reachedEnd.why;
  return unnamedFailures(run) > 0 ? `${prefix}Its runner counts failures without naming them.` : undefined;
}
