import { expect, test } from 'vitest';
import { hunkVerdict, isBaseline } from '../../../../src/core/hunks/verdict.ts';

/** A run with the named outcomes, or a bare script's run. */
function run(exitCode, outcomes?, more = {}) {
  const tests = Object.entries(outcomes ?? {}).map(([name, outcome]) => ({ name, outcome }));
  const count = (wanted) => tests.filter(({ outcome }) => outcome === wanted).length;
  const counts = outcomes ? { passed: count('passed'), failed: count('failed'), skipped: count('skipped') } : null;
  return {
    exitCode,
    timedOut: false,
    signs: {},
    results: { tests, counts, loadFailures: [], finished: { is: 'yes' } },
    ...more,
  };
}
const GREEN = run(0, { a: 'passed', b: 'passed' });
const OLD_FAILURE = run(1, { a: 'passed', b: 'failed' });

test.each([
  ['the same tests pass', GREEN, GREEN, 'untested'],
  ['one fails', run(1, { a: 'passed', b: 'failed' }), GREEN, 'noticed'],
  ['one fails behind `|| true`', run(0, { a: 'passed', b: 'failed' }), GREEN, 'noticed'],
  ['they do not build', run(2, undefined, { signs: { broken: 'could not compile' } }), GREEN, 'noticed'],
  ['one is skipped', run(0, { a: 'passed', b: 'skipped' }), GREEN, 'unclear'],
  ['another runs in its place', run(0, { a: 'passed', c: 'passed' }), GREEN, 'unclear'],
  ['the process exits before any test', run(0), GREEN, 'unclear'],
  ['only a linter in the command fails', run(1, { a: 'passed', b: 'passed' }), GREEN, 'unclear'],
  ['they never end', run(143, undefined, { timedOut: true }), GREEN, 'timed-out'],
  ['only an old failure remains', OLD_FAILURE, OLD_FAILURE, 'untested'],
  ['another fails in place of the old one', run(1, { a: 'failed', b: 'passed' }), OLD_FAILURE, 'noticed'],
  ['a script fails', run(1), run(0), 'noticed'],
  ['a script is killed', run(137), run(0), 'unclear'],
  ['a script passes', run(0), run(0), 'untested'],
])('without a hunk, %s', (_, without, baseline, verdict) => {
  expect(hunkVerdict(without, baseline)).toBe(verdict);
});

test('a baseline needs a test that passed', () => {
  const empty = [
    run(0, {}),
    run(0, { a: 'skipped' }),
    run(1),
    run(0, undefined, { signs: { nothingRan: 'no tests' } }),
  ];
  expect(empty.filter(isBaseline)).toEqual([]);
  expect([GREEN, OLD_FAILURE, run(0)].every(isBaseline)).toBe(true);
});
