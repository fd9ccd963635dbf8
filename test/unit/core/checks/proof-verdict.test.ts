import { Readable } from 'node:stream';
import { describe, expect, test } from 'vitest';
import { classifyRun, type Expectation, fixedTests } from '../../../../src/core/checks/proof-verdict.ts';
import { readRunSigns } from '../../../../src/text/log/run-signs.ts';
import { NO_RESULTS, resultsOf } from './results.ts';

async function classify(output: string, given: Partial<Expectation>, { exitCode = 1, results = NO_RESULTS } = {}) {
  const expected = { symptom: null, report: 'half(6) is 2', ...given };
  const signs = await readRunSigns(Readable.from([Buffer.from(output)]), expected.symptom);
  return classifyRun({ exitCode, timedOut: false, results, signs }, expected);
}

describe('a run that fails', () => {
  test('shows the bug by its symptom, and not by its exit code alone', async () => {
    expect(await classify('wrong', { symptom: 'wrong' })).toMatchObject({ colour: 'red' });
    expect(await classify('', {})).toMatchObject({ colour: 'neither', refusal: 'no-symptom' });
  });

  test.each([
    ["Half.cs(3,9): error CS0103: The name 'Half' does not exist in the current context", 'error CS0103'],
    ['half.zig:3:9: error: use of undeclared identifier', 'error: use o'],
  ])('to compile shows nothing: %s', async (line, symptom) => {
    for (const expected of [{}, { symptom }]) {
      expect(await classify(line, expected)).toMatchObject({ colour: 'neither', refusal: 'not-loaded' });
    }
  });

  test.each([
    ['the report quotes it', 'red', { symptom: 'no export by the name', report: 'It says: no export by the name' }],
    ['the report only shares a word with it', 'neither', { symptom: 'export', report: 'The export is wrong' }],
    ['a person named it', 'red', { symptom: 'export', isSymptomFromPerson: true }],
  ])('with an error in loading, where %s, is %s', async (_, colour, expected) => {
    expect(await classify('SyntaxError: no export by the name half', expected)).toMatchObject({ colour });
  });
});

describe('a run that exits with 0', () => {
  const passing = { exitCode: 0, results: resultsOf({ halves: 'passed' }) };

  test('is green, unless it prints the symptom', async () => {
    expect((await classify('ok 1 - halves', { symptom: '2 == 3' }, passing)).colour).toBe('green');
    expect(await classify('ok 1 - halves', { symptom: 'halves' }, passing)).toMatchObject({
      colour: 'neither',
      what: 'passed, yet printed the symptom',
    });
  });

  test.each([{}, { halves: 'skipped' }])('shows nothing if the runner picked no test: %j', async (outcomes) => {
    expect(await classify('', {}, { exitCode: 0, results: resultsOf(outcomes) })).toMatchObject({
      colour: 'neither',
      what: expect.stringContaining('ran no test'),
    });
  });
});

test.each([
  ['passes with the fix is fixed', { halves: 'passed' }, { tests: ['halves'] }],
  ['is skipped with the fix is not', { halves: 'skipped' }, { why: expect.stringContaining('is skipped with it') }],
  ['is gone with the fix is not', {}, { why: expect.stringContaining('not seen to pass') }],
])('beside one that passes, a failing test that %s', (_, withFix, expected) => {
  const red = resultsOf({ other: 'passed', halves: 'failed' });
  expect(fixedTests(red, resultsOf({ other: 'passed', ...withFix }))).toEqual(expected);
});
