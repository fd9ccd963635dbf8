import type { Answer, LoadFailure, TestCase, TestCounts } from '../../core/checks/test-results.js';
import { detached } from '../../text/log/lines.js';
import type { ReportFiles } from './report-files.js';
import type { Step } from './steps.js';

/** What one start of one test runner reported. */
export interface Run {
  tests: TestCase[];
  counts: TestCounts | null;
  loadFailures: LoadFailure[];
  finished: Answer;
  /** The first and last line of the log that it covers. What looks like a run between them was printed by a test. */
  lines?: [number, number] | undefined;
  /** Its summary lacks the line that the runner prints before it, so a script or a test printed it. */
  isBare?: boolean;
  /** It is a further target, package or module of the run before it. */
  continues?: boolean;
  /** Files that passed under node:test, though they have no test. */
  filesWithoutTests?: string[];
}

export interface Context {
  steps: Step[];
  /** The steps that start this runner. Empty when it runs behind make or a script, where its arguments are unseen. */
  own: Step[];
  /** The folder that the runner starts in, as far as is known. Names of files are relative to it. */
  folder: string;
  root: string;
  /** An empty folder outside the tree, for this run's reports. */
  scratch: string;
  files: ReportFiles;
}

/** How to ask a runner for its report. */
export interface Request {
  /** Shell assignments. Each keeps what its variable held. */
  variables?: string[];
  /** For the command's last step, if that is this runner. */
  args?: string[];
  /** Called when the command has ended, however it ended. */
  close?(): void;
  /** Gives the runs, from the reports and from what the console showed. */
  read?(shown: Run[]): Promise<Run[]>;
}

export interface LineReader {
  /** `at` is the line's number. The reader must expect any line, since tests and other programs share the log. */
  line(text: string, at: number): void;
  end(): Run[] | Promise<Run[]>;
}

export interface Runner {
  name: string;
  /** Matches a step's program and arguments, joined by spaces. */
  command: RegExp;
  /** Matches a file of projects that may use it. Only these are asked for a report when the runner is hidden. */
  projectFile?: RegExp;
  ask?(context: Context): Promise<Request>;
  readConsole(context: Context): LineReader | Promise<LineReader>;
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

/** A run whose tests are all named. */
export function runOf(tests: TestCase[], finished = FINISHED, loadFailures: LoadFailure[] = []): Run {
  return { tests, counts: countsOf(tests), loadFailures, finished };
}

/** A run that broke off, and so has no totals of its own. */
export function brokenOff(runner: string, tests: TestCase[] = []): Run {
  return { ...runOf(tests, noSummary(runner)), ...(tests.length === 0 && { counts: null }) };
}

export function notLoaded(runner: string, loadFailures: LoadFailure[]): Run {
  return runOf([], stopped(`${runner} could not build or load the tests`), loadFailures);
}

/** Leaves out names that outnumber the runner's own totals, since a test must have printed some of them. */
export function withinCounts(tests: TestCase[], counts: TestCounts): TestCase[] {
  const named = countsOf(tests);
  return tests.filter(({ outcome }) => named[outcome] <= counts[outcome]);
}

/** The sum of the numbers before some words: 3 for `failed|errors?` in "1 failed, 4 passed, 2 errors". */
export function numberBefore(words: string, text: string): number {
  const matches = text.matchAll(new RegExp(String.raw`(?<!\d)(\d+) (?:${words})\b`, 'g'));
  return [...matches].reduce((sum, [, number]) => sum + Number(number), 0);
}

/** The same for "Failures: 1, Errors: 2" and "failures=1, errors=2". */
export function numberAfter(words: string, text: string): number {
  const matches = text.matchAll(new RegExp(String.raw`(?:^|[,(-] ?)(?:${words})(?:: *|=)(\d+)`, 'g'));
  return [...matches].reduce((sum, [, number]) => sum + Number(number), 0);
}

export const MAX_MESSAGE = 2000;

/** Adds a line to a failure's message, while there is room. */
export function addLine(failure: { message?: string } | undefined, line: string): void {
  if (!failure || line.trim() === '' || (failure.message?.length ?? 0) > MAX_MESSAGE) return;
  failure.message = (failure.message ? `${failure.message}\n` : '') + detached(line.trim());
}

export const hasArgument = ({ own }: Context, pattern: RegExp): boolean =>
  own.some(({ args }) => args.some((arg) => pattern.test(arg)));

export const sameCounts = ({ counts: a }: Run, { counts: b }: Run): boolean =>
  a !== null && b !== null && a.passed === b.passed && a.failed === b.failed && a.skipped === b.skipped;

/** The reports, and those runs on the console that left none, as when a script replaced our variable. */
export function preferReports(reports: Run[], shown: Run[], { own }: Context): Run[] {
  // A hidden runner that showed nothing was started by a test, which kept its output.
  if (own.length === 0 && shown.length === 0) return [];
  if (reports.length >= shown.length) return reports;
  const unreported = [...shown];
  for (const report of reports) {
    const index = unreported.findIndex((run) => sameCounts(run, report));
    if (index >= 0) unreported.splice(index, 1);
  }
  return [...reports, ...unreported];
}
