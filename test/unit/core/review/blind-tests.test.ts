import { expect, test } from 'vitest';
import { parseConfig } from '../../../../src/core/config/config-file.ts';
import { criterionResults, statusOnHead } from '../../../../src/core/review/blind-tests.ts';
import { problemInRulings, settledByRepro } from '../../../../src/core/review/findings.ts';
import { findingForTest, overruledTests, withTestRun } from '../../../../src/core/review/tester-findings.ts';
import { isTesterConfigured } from '../../../../src/core/review/tester-selection.ts';
import { ruling } from '../../../support/scene/project.ts';

const run = (outcome: string, passed?: number, skipped = 0) => ({
  outcome,
  counts: passed === undefined ? null : { passed, skipped },
  output: '',
});

test.each([
  ['fails, then passes', run('fails', 0), run('passes', 1), 'passed'],
  ['passes on both', run('passes', 2), run('passes', 2), 'passed'],
  ['loads only with the change', run('cannot-load'), run('passes', 1), 'passed'],
  ['is a script that fails, then exits 0', run('fails'), run('exits-zero'), 'passed'],
  ['is a script that was never seen to fail', run('exits-zero'), run('exits-zero'), 'not-seen'],
  ['loses its runner', run('fails', 0), run('exits-zero'), 'not-seen'],
  ['has its failing case skipped', run('fails', 1), run('passes', 1, 1), 'not-seen'],
  ['has its failing case vanish', run('fails', 1), run('passes', 1), 'not-seen'],
  ['no longer loads', run('passes', 1), run('cannot-load'), 'failed'],
])('a test that %s', (_name, base, head, status) => {
  expect(statusOnHead(base, head)).toBe(status);
});

test('a criterion is borne out by a pass, unless another of its tests fails', () => {
  const tests = [
    { criteria: [1, 2, 3], status: 'passed' },
    { criteria: [2], status: 'failed' },
    { criteria: [3, 4], status: 'overruled' },
    { criteria: [4], status: 'not-seen' },
  ];
  const results = criterionResults({ criteria: ['a', 'b', 'c', 'd'], tests }).map(({ result }) => result);
  expect(results).toEqual(['borne-out', 'failed', 'borne-out', 'untested']);
});

const TEST = { id: 't', title: 'It holds', criteria: [], path: 't.js', run: 'node t.js', base: run('fails', 0) };
const FINDING = findingForTest(TEST, run('fails', 0), { id: 'tester-1.1', head: 'first', criteria: [] });
const EARLIER = { ...FINDING, tried: [] };

test('a finding is resolved by its test passing on a later head, and not while the test fails', () => {
  expect(settledByRepro(withTestRun(EARLIER, run('passes', 1), 'second'))?.verdict).toBe('RESOLVED');
  expect(settledByRepro(withTestRun(EARLIER, run('passes', 1), 'first'))).toBeUndefined();
  expect(settledByRepro(withTestRun(EARLIER, run('ran-no-test', 0, 1), 'second'))).toBeUndefined();
  const stillFailing = withTestRun(EARLIER, run('fails', 0), 'second');
  expect(problemInRulings([stillFailing], [ruling(FINDING.id, 'RESOLVED')])).toContain('still fails');
});

test('a test whose finding repeats another is overruled only if that one falls', () => {
  const rulings = [ruling(FINDING.id, 'DUPLICATE', { duplicateOf: 'correctness-1.1' })];
  expect(overruledTests([FINDING], rulings, [{ id: 'correctness-1.1' }])).toEqual([]);
  expect(overruledTests([FINDING], rulings, [])).toEqual(['t']);
});

test.each([
  ['', [true, false]],
  ['review: [correctness, coverage]', [false, false]],
  ['review: [correctness, tester]', [true, true]],
  ['review: [correctness, tester]\ntester: own', [true, false]],
  ['tester: all', [true, true]],
])('with "%s", the tester works on our own and on other pull requests: %j', (text, expected) => {
  const config = parseConfig(text, 'fix-issue.yml');
  expect([true, false].map((ours) => isTesterConfigured(config, { ours }))).toEqual(expected);
});
