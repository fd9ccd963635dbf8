// The interface that each supported test runner implements, and helpers for parsing their output.

import type { Answer, LoadFailure, TestCase, TestCounts } from '../../core/checks/test-results.js';
import { detachedCopy } from '../../text/log/lines.js';
import type { ReportFiles } from './report-files.js';
import type { Step } from './steps.js';

/** What one invocation of a test runner reported. */
export interface Run {
  tests: TestCase[];
  counts: TestCounts | null;
  loadFailures: LoadFailure[];
  finished: Answer;
  /** Its first and last line in the log. Anything between them that looks like another run was printed by a test. */
  lines?: [number, number] | undefined;
  /** The summary lacks the line that the runner prints before it, so a script or a test must have printed it. */
  lacksHeading?: boolean;
  /** It is another target, package or module of the previous run. */
  isContinuation?: boolean;
  /** Files that passed under node:test although they have no tests. */
  filesWithoutTests?: string[];
}

export interface RunnerContext {
  steps: Step[];
  /** The steps that start this runner. Empty when make or a script starts it, so that its arguments are unknown. */
  ownSteps: Step[];
  /** The folder that the runner starts in, as far as we know. File names are relative to it. */
  folder: string;
  root: string;
  /** An empty folder outside the tree, for this run's reports. */
  scratch: string;
  files: ReportFiles;
}

/** How to make a runner write a report, and how to read it. */
export interface ReportRequest {
  /** Shell assignments. Each must keep the variable's existing value. */
  variables?: string[];
  /** Arguments to append to the command, if its last step is this runner. */
  args?: string[];
  /** Called when the command has ended, however it ended. */
  close?(): void;
  /** Returns the runs, from the reports and the runs that the console output showed. */
  read?(consoleRuns: Run[]): Promise<Run[]>;
}

export interface LineReader {
  /** Takes one line and its number. It must expect any text, since tests and other programs write to the same log. */
  line(text: string, lineNumber: number): void;
  end(): Run[] | Promise<Run[]>;
}

export interface TestRunner {
  name: string;
  /** Matches a step's program and arguments, joined by spaces. */
  command: RegExp;
  /**
   * Matches a file name in projects that may use this runner. Only those are asked for a report when no step starts it
   * directly.
   */
  projectFile?: RegExp;
  requestReport?(context: RunnerContext): Promise<ReportRequest>;
  readConsole(context: RunnerContext): LineReader | Promise<LineReader>;
}

export const FINISHED: Answer = { is: 'yes' };
export const stopped = (why: string): Answer => ({ is: 'no', why });
export const notKnown = (why: string): Answer => ({ is: 'not-known', why });
export const noSummary = (runner: string): Answer => notKnown(`${runner} ended without its summary`);

export function countsOf(tests: TestCase[]): TestCounts {
  const counts = { passed: 0, failed: 0, skipped: 0 };
  for (const { outcome } of tests) counts[outcome]++;
  return counts;
}

export const totalOf = ({ passed, failed, skipped }: TestCounts): number => passed + failed + skipped;

/** Builds a run that names all its tests, so that the counts follow from them. */
export function runOf(tests: TestCase[], finished = FINISHED, loadFailures: LoadFailure[] = []): Run {
  return { tests, counts: countsOf(tests), loadFailures, finished };
}

/** Builds a run that ended without its summary. */
export function unfinishedRun(runner: string, tests: TestCase[] = []): Run {
  return { ...runOf(tests, noSummary(runner)), ...(tests.length === 0 && { counts: null }) };
}

export function loadFailureRun(runner: string, loadFailures: LoadFailure[]): Run {
  return runOf([], stopped(`${runner} could not build or load the tests`), loadFailures);
}

/**
 * Drops the named tests of an outcome if they outnumber the runner's own total, since a test must have printed some of
 * them.
 */
export function limitToCounts(tests: TestCase[], counts: TestCounts): TestCase[] {
  const named = countsOf(tests);
  return tests.filter(({ outcome }) => named[outcome] <= counts[outcome]);
}

/** Sums the numbers before some words: 3 for `failed|errors?` in "1 failed, 4 passed, 2 errors". */
export function numberBefore(words: string, text: string): number {
  const matches = text.matchAll(new RegExp(String.raw`(?<!\d)(\d+) (?:${words})\b`, 'g'));
  return [...matches].reduce((sum, [, number]) => sum + Number(number), 0);
}

/** Sums the numbers after some words, as in "Failures: 1, Errors: 2" and "failures=1, errors=2". */
export function numberAfter(words: string, text: string): number {
  const matches = text.matchAll(new RegExp(String.raw`(?:^|[,(-] ?)(?:${words})(?:: *|=)(\d+)`, 'g'));
  return [...matches].reduce((sum, [, number]) => sum + Number(number), 0);
}

export const MAX_MESSAGE = 2000;

/** Appends a line to a failure's message, unless that is already at its limit. */
export function addLine(failure: { message?: string } | undefined, line: string): void {
  if (!failure || line.trim() === '' || (failure.message?.length ?? 0) > MAX_MESSAGE) return;
  failure.message = (failure.message ? `${failure.message}\n` : '') + detachedCopy(line.trim());
}

export const hasArgument = ({ ownSteps }: RunnerContext, pattern: RegExp): boolean =>
  ownSteps.some(({ args }) => args.some((arg) => pattern.test(arg)));

export const sameCounts = ({ counts: a }: Run, { counts: b }: Run): boolean =>
  a !== null && b !== null && a.passed === b.passed && a.failed === b.failed && a.skipped === b.skipped;

/** Returns the reports, plus the console runs that wrote none, as when a script overwrote our variable. */
export function preferReports(reports: Run[], consoleRuns: Run[], { ownSteps }: RunnerContext): Run[] {
  // A runner that no step starts and that printed nothing was started by a test, which captured its output.
  if (ownSteps.length === 0 && consoleRuns.length === 0) return [];
  if (reports.length >= consoleRuns.length) return reports;
  const unreported = [...consoleRuns];
  for (const report of reports) {
    const index = unreported.findIndex((run) => sameCounts(run, report));
    if (index >= 0) unreported.splice(index, 1);
  }
  return [...reports, ...unreported];
}
