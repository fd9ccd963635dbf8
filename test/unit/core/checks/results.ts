// Test results as a runner's report gives them.
import type { TestCase, TestResults } from '../../../../src/core/checks/test-results.ts';
import { countsOf } from '../../../../src/workspace/test-results/runner.ts';

/** Of one run that reached its end, by each test's name. */
export function resultsOf(outcomes: Record<string, TestCase['outcome']>): TestResults {
  const tests = Object.entries(outcomes).map(([name, outcome]) => ({ name, outcome }));
  return { runners: ['node:test'], runs: 1, tests, counts: countsOf(tests), loadFailures: [], finished: { is: 'yes' } };
}

/** Of a command that is no test runner. */
export const NO_RESULTS: TestResults = {
  runners: [],
  runs: 0,
  tests: [],
  counts: null,
  loadFailures: [],
  finished: { is: 'not-known', why: 'no runner was understood' },
};
