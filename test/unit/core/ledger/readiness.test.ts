import { expect, test } from 'vitest';
import { CiState } from '../../../../src/core/ci/record.ts';
import { Config } from '../../../../src/core/config/config.ts';
import { atBasis } from '../../../../src/core/ledger/basis.ts';
import { newWork } from '../../../../src/core/ledger/ledger.ts';
import { readiness } from '../../../../src/core/ledger/readiness.ts';
import { finding } from '../../../support/scene/project.ts';

const [HEAD, BASE, OTHER] = ['a', 'b', 'c'].map((digit) => digit.repeat(40));
const BASIS = { head: HEAD, base: 'main', mergeBase: BASE };
const config = Config.parse({});

const checked = (status, more = {}) => ({ validation: { ...BASIS, checks: [{ name: 'test', status }], ...more } });
const reviewed = (more = {}) => ({ review: { head: HEAD, gaps: [], findings: [], stale: false, ...more } });
const workWith = (more = {}) => ({
  ...newWork({ requester: 'octo', base: 'main', budget: 15 }),
  ...BASIS,
  pull: { ours: true },
  ...checked('passed'),
  ...reviewed(),
  ...more,
});
const INCONCLUSIVE = checked('inconclusive');
const FAILED = checked('failed', { failure: { message: 'The change fails `test`.' } });

test.each([
  ['all is there', {}, 'green', 'yes'],
  ['the CI gate is off', {}, undefined, 'yes'],
  ['no workflow applies', {}, 'filtered', 'yes'],
  ['an old failure was excused', checked('failing-before'), undefined, 'yes'],
  ['CI is running', {}, 'pending', 'not-known'],
  ['CI is red', {}, 'red', 'no'],
  ['no checks ran', { validation: null }, 'green', 'not-known'],
  ['the checks have no merge base', checked('passed', { mergeBase: undefined }), 'green', 'not-known'],
  ['the checks are of unpublished commits', checked('passed', { head: OTHER }), 'green', 'not-known'],
  ['no checks ran on somebody else’s', { validation: null, pull: { ours: false } }, 'green', 'yes'],
  ['a check fails, whatever a person says', { ...FAILED, markedReady: 'current' }, 'green', 'no'],
  ['inconclusive, and a person marked it ready', { ...INCONCLUSIVE, markedReady: 'current' }, undefined, 'yes'],
  [
    'inconclusive, marked ready for an earlier head',
    { ...INCONCLUSIVE, markedReady: 'earlier' },
    undefined,
    'not-known',
  ],
  ['inconclusive, and CI is older than the base', { ...INCONCLUSIVE, ciPredatesBase: true }, 'green', 'not-known'],
  ['the review is incomplete', reviewed({ gaps: ['x'] }), 'green', 'not-known'],
  [
    'a no outranks a not known',
    { validation: null, ...reviewed({ findings: [finding({ weight: 'must-fix' })] }) },
    'green',
    'no',
  ],
])('%s', (_name, more, ci, expected) => {
  expect(readiness(workWith(more), ci, config).is).toBe(expected);
});

test('of all states of CI, only green settles an inconclusive check', () => {
  const settling = [undefined, ...CiState.options].filter(
    (ci) => readiness(workWith(INCONCLUSIVE), ci, config).is === 'yes',
  );
  expect(settling).toEqual(['green']);
});

test.each([{ head: OTHER }, { base: 'release' }, { mergeBase: OTHER }])('nothing is left after %o', (change) => {
  const work = workWith({ ci: { state: 'green' }, markedReady: 'current' });
  expect(atBasis(work, BASIS, config, 0)).toEqual(work);
  const moved = atBasis(work, { ...BASIS, ...change }, config, 0);
  for (const after of [moved, atBasis(moved, BASIS, config, 0)]) {
    expect(after).toMatchObject({ validation: null, ci: { state: null }, markedReady: 'earlier' });
    const checkedAgain = { ...after, validation: { ...work.validation, ...after, checks: [] } };
    expect(readiness(checkedAgain, 'green', config)).toMatchObject({
      why: expect.stringContaining('no complete review'),
    });
  }
});
