// The rules that decide what a run of a regression test shows, and whether two runs prove a fix.

import type { RunSigns } from '../../text/log/run-signs.js';
import { failedTests } from './check-comparison.js';
import type { ProofRefusal } from './proof.js';
import { namesEveryTest, type TestResults } from './test-results.js';

/** What was seen in one run. */
export interface ObservedRun {
  exitCode: number;
  timedOut: boolean;
  results: TestResults;
  signs: RunSigns;
}

/** What is known of the bug. */
export interface Expectation {
  symptom: string | null;
  /** The bug report. A build or load failure counts as the symptom only if the report mentions one. */
  report: string;
  /** A person named the symptom, so any failure that shows it is the bug. */
  isSymptomFromPerson?: boolean;
  /** Tests that fail with the fix too, and so say nothing about the bug. */
  oldFailures?: string[];
}

export interface RunVerdict {
  /** `red` shows the bug, `green` shows it gone, and `neither` shows nothing. */
  colour: 'red' | 'green' | 'neither';
  /** What happened, to follow "the test": "timed out". */
  what: string;
  refusal?: ProofRefusal | undefined;
  /** It is red because of a build or load failure, and that failure is the bug. */
  isLoadFailure?: boolean;
}

const NOT_LOADED = /^\W*(?:\w*Error: )?(?:Cannot find (?:module|package)|ModuleNotFoundError|ImportError|LoadError)\b/;

const neither = (what: string, refusal?: ProofRefusal): RunVerdict => ({ colour: 'neither', what, refusal });

/** The tests that failed in their own body, not because a module or a fixture was missing. */
function failedInBody(results: TestResults): string[] {
  return failedTests(results)
    .filter(({ inSetup, message = '' }) => !inSetup && !NOT_LOADED.test(message))
    .map(({ name }) => name);
}

/** The message of a build or load failure, if no test got far enough to fail by itself. */
function loadFailureOf({ results, signs }: ObservedRun, { oldFailures = [] }: Expectation): string | undefined {
  const named = failedTests(results);
  const ignored = results.loadFailures.length > 0 ? oldFailures : [];
  if (failedInBody(results).some((name) => !ignored.includes(name))) return undefined;
  const [first] = [...results.loadFailures, ...named];
  if (first) return signs.broken ?? (first.message?.split('\n', 1)[0]?.slice(0, 200) || first.name);
  return signs.broken ?? signs.buildError;
}

/**
 * Whether a build or load failure is itself the bug. A short match is not enough, because any compiler error would
 * contain a name or two from the report.
 */
function isReported(
  { symptom, report, isSymptomFromPerson }: Expectation,
  failure: string,
  { isError }: RunSigns,
): boolean {
  if (isSymptomFromPerson || report.includes(failure)) return true;
  return symptom !== null && isError && /\S+ \S+ \S+ \S/.test(symptom) && report.includes(symptom);
}

/** A description of the run, if the runner said that it ran no test. */
function describeEmptyRun({ results: { counts }, signs }: ObservedRun): string | undefined {
  if (!counts) return signs.nothingRan && `ran no test ("${signs.nothingRan}")`;
  if (counts.passed + counts.failed > 0) return undefined;
  return counts.skipped > 0 ? `ran no test (${counts.skipped} skipped)` : 'ran no test';
}

export function classifyRun(run: ObservedRun, expected: Expectation): RunVerdict {
  const { exitCode, results, signs } = run;
  const failed = `failed (exit ${exitCode})`;
  if (run.timedOut) return neither('timed out');
  if (exitCode === 137) return neither('was killed (exit 137)');
  if (exitCode === 126 || exitCode === 127) return neither(`could not be run (exit ${exitCode})`, 'not-runnable');
  const nothingRan = describeEmptyRun(run);
  if (exitCode === 0) {
    if (nothingRan) return neither(nothingRan);
    return signs.showsSymptom ? neither('passed, yet printed the symptom') : { colour: 'green', what: 'passed' };
  }

  const loadFailure = loadFailureOf(run, expected);
  if (loadFailure && !isReported(expected, loadFailure, signs)) {
    return neither(`broke before it tested anything ("${loadFailure}")`, 'not-loaded');
  }
  if (nothingRan && !loadFailure && !signs.asserted && !signs.showsSymptom) return neither(nothingRan);
  const red: RunVerdict = { colour: 'red', what: failed, isLoadFailure: loadFailure !== undefined };
  if (expected.symptom) return signs.showsSymptom ? red : neither(`${failed} without printing the symptom`);
  if (results.counts?.failed || signs.asserted || loadFailure) return red;
  return neither(`${failed}, and its output shows no failed test or assertion`, 'no-symptom');
}

/** The tests that failed in `red` and pass in `green`, or why none is known to. A bare script has no names. */
export function fixedTests(red: TestResults, green: TestResults): { tests: string[] } | { why: string } {
  const failed = failedTests(red).map(({ name }) => name);
  const inBody = failedInBody(red);
  const candidates = inBody.length > 0 ? inBody : failed;
  const outcomes = new Map(green.tests.map(({ name, outcome }) => [name, outcome]));
  const skipped = candidates.find((name) => outcomes.get(name) === 'skipped');
  if (skipped) return { why: `"${skipped}" fails without the fix, and is skipped with it.` };
  const tests = candidates.filter((name) => outcomes.get(name) === 'passed');
  if (tests.length > 0) return { tests };

  const [before, after] = [red.counts, green.counts];
  if (!before || (!before.failed && !after)) return { tests: [] };
  const noneMoreSkipped = after !== null && after.skipped <= before.skipped;
  const loadsNow = red.loadFailures.length > green.loadFailures.length;
  const stillFail = candidates.length > 0 && candidates.every((name) => outcomes.get(name) === 'failed');
  if (after && (!before.failed || (loadsNow && stillFail))) {
    // What could not be loaded must now have run, unless the failure was outside the tests, as in a later script.
    const wasOutside = red.loadFailures.length === 0 && after.passed === before.passed && noneMoreSkipped;
    if (wasOutside || after.passed > before.passed) return { tests: [] };
    return { why: 'No more tests pass with the fix than without it.' };
  }
  // A summary that names no passing test still shows that as many ran, and that none of them failed.
  const allPass = after?.failed === 0 && after.passed >= before.passed + before.failed && noneMoreSkipped;
  if (allPass && (!namesEveryTest(green) || candidates.length === 0)) return { tests: candidates };
  const test = candidates[0] ? `"${candidates[0]}"` : 'The test that';
  return { why: `${test} fails without the fix${candidates[0] ? ', and' : ''} was not seen to pass with it.` };
}
