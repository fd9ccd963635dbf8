import { expect, test } from 'vitest';
import { parseNotes } from '../../../../src/core/notes/parse.ts';
import { problemWithNotes } from '../../../../src/core/notes/rule-out.ts';
import { selectNotes } from '../../../../src/core/notes/select.ts';
import type { Candidate, Ruling } from '../../../../src/core/review/findings.ts';
import { sortJudgedFindings } from '../../../../src/core/review/review-outcome.ts';
import { finding, ruling } from '../../../support/scene/project.ts';

const NOTE = 'In `mean.js`: NaN is intended.';
const { notes } = selectNotes(
  { merged: parseNotes(`- ${NOTE}\n- In \`lib/\`: anything goes.`), unmerged: parseNotes('- Nothing is a fault.') },
  { paths: [], mayChangeOthers: true },
);
const REPRODUCED = { ran: { run: 'x', shows: 'NaN', outcome: 'reproduced', output: 'NaN' } };
const FAILING_TEST = { ...REPRODUCED, test: { id: 'empty' } };

const candidate = (more: object = {}) =>
  ({ ...finding(), id: 'a', lens: 'correctness', inDiff: true, ...more }) as Candidate;
const accepting = (more: object = {}) => ruling('a', 'CONFIRMED', { acceptedBy: 'note-1', ...more }) as Ruling;
const sort = (candidates: Candidate[], rulings: Ruling[]) =>
  sortJudgedFindings(candidates, rulings, { dismissed: [], carried: new Set(), notes });

test.each([
  ['a new finding', {}, {}],
  ['an earlier one', { tried: [], scriptFailedOn: 'a'.repeat(40) }, {}],
  ['one whose repro fails', REPRODUCED, {}],
  ['a lesser security finding', { lens: 'security', severity: 'MEDIUM' }, { severity: 'MEDIUM' }],
  ['one that the judge refuted with it', {}, { verdict: 'REFUTED' }],
])('a note rules out %s', (_, found, ruled) => {
  expect(problemWithNotes([candidate(found)], [accepting(ruled)], notes)).toBeUndefined();
  expect(sort([candidate(found)], [accepting(ruled)])).toMatchObject({
    findings: [],
    closed: [],
    droppedFindings: [{ id: 'a', why: 'note', reason: NOTE }],
  });
});

test.each([
  ['critical', { severity: 'CRITICAL' }, {}],
  ['critical', {}, { severity: 'CRITICAL' }],
  ['test', FAILING_TEST, {}],
  ['security', { lens: 'security' }, {}],
  ['unmerged', {}, { acceptedBy: 'note-3' }],
])('a finding still blocks, and says why: %s, %j, %j', (obstacle, found, ruled) => {
  expect(sort([candidate(found)], [accepting(ruled)])).toMatchObject({
    findings: [{ weight: 'must-fix', despiteNote: { obstacle } }],
    droppedFindings: [],
  });
  expect(problemWithNotes([candidate(found)], [accepting({ ...ruled, verdict: 'REFUTED' })], notes)).toContain(
    'cannot refute',
  );
});

test('a duplicate cannot be ruled out through the finding that it repeats', () => {
  const rulings = [accepting(), ruling('b', 'DUPLICATE', { duplicateOf: 'a' }) as Ruling];
  const beside = (more: object) => [candidate(), candidate({ id: 'b', ...more })];
  expect(sort(beside({}), rulings).findings).toEqual([]);
  expect(sort(beside(FAILING_TEST), rulings).findings).toMatchObject([{ id: 'a' }]);
  expect(problemWithNotes(beside({ file: 'sum.js' }), rulings, notes)).toContain('does not hold for sum.js');
});

test.each([
  ['note-9', 'There is no note "note-9"'],
  ['note-2', 'note-2 does not hold for mean.js'],
])('%s is sent back to the judge, and rules out nothing', (acceptedBy, problem) => {
  expect(problemWithNotes([candidate()], [accepting({ acceptedBy })], notes)).toContain(problem);
  expect(sort([candidate()], [accepting({ acceptedBy })]).findings).toMatchObject([{ weight: 'must-fix' }]);
});
