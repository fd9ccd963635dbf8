import { expect, test } from 'vitest';
import { type CheckRun, checkVerdict } from '../../../../src/core/checks/check-verdict.ts';
import { NO_RESULTS, resultsOf } from './results.ts';

/** A complete run of a suite with one old failure. */
const OLD_FAILURE: CheckRun = {
  exitCode: 1,
  timedOut: false,
  results: resultsOf({ old: 'failed', fine: 'passed' }),
  hasOwnResults: true,
  diagnostics: { list: [], totals: [], cutShort: undefined },
  failureLines: [],
  reachedEnd: { is: 'yes' },
};
const verdictOf = (head: CheckRun, base: CheckRun) => checkVerdict(head, base, new Map());

test('an old failure is excused only if both runs were seen to reach their end', () => {
  const stopped: CheckRun = { ...OLD_FAILURE, reachedEnd: { is: 'not-known', why: 'It may have stopped.' } };
  expect(verdictOf(OLD_FAILURE, OLD_FAILURE).status).toBe('failing-before');
  expect(verdictOf(stopped, OLD_FAILURE)).toEqual({ status: 'inconclusive', why: 'It may have stopped.' });
  expect(verdictOf(OLD_FAILURE, stopped)).toEqual({ status: 'inconclusive', why: 'On the base: It may have stopped.' });
});

test('an old failure behind an exit code of 0 is excused, and is no pass', () => {
  const hidden = { ...OLD_FAILURE, exitCode: 0 };
  expect(verdictOf(hidden, hidden).status).toBe('failing-before');
});

test('a file that no longer loads is a new failure', () => {
  const results = { ...OLD_FAILURE.results, loadFailures: [{ name: 'b.test.js', message: 'SyntaxError' }] };
  expect(verdictOf({ ...OLD_FAILURE, results }, OLD_FAILURE)).toEqual({
    status: 'failed',
    newFailures: ['b.test.js: SyntaxError'],
  });
});

test('a linter with an old error fails when it ends with a more serious exit code than on the base', () => {
  const list = [{ file: 'a.js', line: 1, text: 'a.js:1:1: no var', signature: 'no var', isWarning: false }];
  const base = { ...OLD_FAILURE, results: NO_RESULTS, diagnostics: { ...OLD_FAILURE.diagnostics, list } };
  expect(verdictOf({ ...base, exitCode: 2 }, base).status).toBe('failed');
  expect(verdictOf(base, base).status).toBe('failing-before');
});
