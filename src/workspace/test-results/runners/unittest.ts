import type { LoadFailure, TestCase } from '../../../core/checks/test-results.js';
import { detachedCopy } from '../../../text/log/lines.js';
import {
  addLine,
  countsOf,
  FINISHED,
  hasArgument,
  type LineReader,
  limitToCounts,
  notKnown,
  numberAfter,
  type Run,
  type RunnerContext,
  type TestRunner,
  unfinishedRun,
} from '../runner.js';

export const unittest: TestRunner = {
  name: 'unittest',
  command: /^(?:unittest|(?:python[\d.]* \S*)?manage\.py test)(?: |$)/,
  // Only `-v` names the tests that pass.
  requestReport: async (context) =>
    context.ownSteps.at(-1)?.program === 'unittest' && !hasArgument(context, /^(?:-\w*[qv]|--quiet|--verbose)$/)
      ? { args: ['-v'] }
      : {},
  readConsole,
};

const TITLE = String.raw`(\w+) \(([\w.]+)\)`;
const STARTED = new RegExp(String.raw`^${TITLE}(?: \.\.\. |$)`);
const FAILED = new RegExp(`^(?:FAIL|ERROR|UNEXPECTED SUCCESS): ${TITLE}`);
const FIXTURE = /\.(?:setUp|tearDown)(?:Class|Module)$/;

/** A test's full name. Before Python 3.11, the brackets hold only the class. */
const nameOf = (method = '', location = ''): string =>
  detachedCopy(location.endsWith(`.${method}`) ? location : `${location}.${method}`);

function readConsole(context: RunnerContext): LineReader {
  const runs: Run[] = [];
  const newState = () => ({
    tests: new Map<string, TestCase>(),
    loadFailures: [] as LoadFailure[],
    current: undefined as TestCase | undefined,
    failure: undefined as TestCase | LoadFailure | undefined,
    start: undefined as number | undefined,
    ran: undefined as number | undefined,
    /** A test was seen to run after one that failed. */
    continuedAfterFailure: false,
    hasFailed: false,
  });
  let state = newState();
  let previous = '';

  function finish(totals: string, lineNumber: number): Run {
    const { loadFailures, ran = 0, continuedAfterFailure, start } = state;
    const tests = [...state.tests.values()];
    const failures = numberAfter('failures|errors|unexpected successes', totals);
    // The failure total counts each failed subtest. A failed fixture or a skipped class is in the totals, but not in
    // "Ran N tests".
    const failed = tests.some(({ outcome }) => outcome === 'failed')
      ? countsOf(tests).failed
      : failures - loadFailures.length;
    const fixtures = tests.filter(({ name }) => FIXTURE.test(name)).length;
    const skipped = numberAfter('skipped|expected failures', totals);
    const passed = Math.max(0, ran + fixtures - loadFailures.length - failed - skipped);
    const counts = { passed, failed, skipped };
    const mayFailFast = context.ownSteps.length === 0 || hasArgument(context, /^(?:-[bcqv]*f[bcqv]*|--failfast)$/);
    const why = 'unittest may have stopped at its first failure; without `--failfast` it continues';
    const finished = failures === 1 && mayFailFast && !continuedAfterFailure ? notKnown(why) : FINISHED;
    return {
      tests: limitToCounts(tests, counts),
      counts,
      loadFailures,
      finished,
      lines: [start ?? lineNumber, lineNumber],
    };
  }

  return {
    line(text, lineNumber) {
      const started = STARTED.exec(text);
      const failed = /^={70}$/.test(previous) ? FAILED.exec(text) : null;
      const ran = /^Ran (\d+) tests? in [\d.]+s$/.exec(text)?.[1];
      previous = text;
      if (ran) [state.ran, state.failure] = [Number(ran), undefined];
      else if (state.ran !== undefined && /^(?:OK|FAILED|NO TESTS RAN)(?: \(.*\))?$/.test(text)) {
        runs.push(finish(text, lineNumber));
        state = newState();
      } else if (failed) {
        const name = nameOf(failed[1], failed[2]);
        state.start ??= lineNumber;
        if (name.includes('loader._FailedTest')) {
          state.failure = { name: name.replace(/.*_FailedTest\./, ''), message: '' };
          state.loadFailures.push(state.failure);
        } else {
          const test: TestCase = { name, outcome: 'failed', inSetup: FIXTURE.test(name) };
          const earlier = state.tests.get(name);
          if (earlier?.outcome === 'failed') test.failedSubtests = (earlier.failedSubtests ?? 1) + 1;
          state.tests.set(name, test);
          state.failure = test;
        }
      } else if (state.failure) {
        if ('outcome' in state.failure && /^ {2}File .*, in (?:async)?[sS]etUp$/.test(text))
          state.failure.inSetup = true;
        if (!/^(?: |Traceback |[-=]{70}$)/.test(text)) addLine(state.failure, text);
      } else {
        if (started) {
          const name = nameOf(started[1], started[2]);
          state.start ??= lineNumber;
          state.continuedAfterFailure ||= state.hasFailed;
          state.current = { name, outcome: 'passed' };
          if (!name.includes('loader._FailedTest')) state.tests.set(name, state.current);
        }
        state.hasFailed ||= / \.\.\. (?:FAIL|ERROR)$/.test(text);
        state.continuedAfterFailure ||= /^[.sx]*[FE][.sx]+$/.test(text);
        const isSkipped = /(?:^|^\S.* \.\.\. )(?:skipped ['"].*|expected failure)$/.test(text);
        if (state.current && isSkipped) state.current.outcome = 'skipped';
      }
    },
    // Without the final list of failures, we do not know how the tests that started ended.
    end: () => (state.current && context.ownSteps.length > 0 ? [...runs, unfinishedRun('unittest')] : runs),
  };
}
