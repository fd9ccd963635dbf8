import { expect, test } from 'vitest';
import { applyRulings, locateQuote, problemInRulings } from '../../../../src/core/review/findings.ts';
import { finding, ruling } from '../../../support/scene/project.ts';

const candidate = (id: string, more: object = {}) => ({ ...finding(), id, lens: 'correctness', inDiff: true, ...more });

test.each([
  ['CONFIRMED', 'CRITICAL', 10, 85, 'must-fix'],
  ['CONFIRMED', 'HIGH', 100, 100, 'must-fix'],
  ['CONFIRMED', 'MEDIUM', 90, 90, 'should-fix'],
  ['CONFIRMED', 'LOW', 90, 90, 'nit'],
  ['PLAUSIBLE', 'CRITICAL', 99, 79, 'unconfirmed'],
  ['PLAUSIBLE', 'LOW', 30, 30, 'unconfirmed'],
])('%s %s at %i counts as %i, %s', (verdict, severity, said, confidence, weight) => {
  const rulings = [ruling('a', verdict, { severity, confidence: said })];
  expect(applyRulings([candidate('a')], rulings)).toMatchObject([{ severity, confidence, weight }]);
});

test('only confirmed and plausible findings are kept, the worst first', () => {
  const rulings = [
    ruling('a', 'PLAUSIBLE'),
    ruling('b', 'REFUTED'),
    ruling('c', 'CONFIRMED', { severity: 'LOW' }),
    ruling('d', 'DUPLICATE', { duplicateOf: 'e' }),
    ruling('e', 'CONFIRMED'),
    ruling('f', 'CONFIRMED', { severity: 'CRITICAL' }),
  ];
  const candidates = rulings.map(({ id }) => candidate(id));
  expect(problemInRulings(candidates, rulings)).toBeUndefined();
  expect(applyRulings(candidates, rulings).map(({ id }) => id)).toEqual(['f', 'e', 'c', 'a']);
});

const duplicate = (id: string, of: string | null) => ruling(id, 'DUPLICATE', { duplicateOf: of });

test.each([
  [[ruling('old')], 'exactly one ruling'],
  [[ruling('old'), ruling('old')], 'exactly one ruling'],
  [[ruling('old'), ruling('new'), ruling('invented')], 'exactly one ruling'],
  [[ruling('old'), ruling('new', 'RESOLVED')], 'cannot be RESOLVED'],
  [[duplicate('old', 'new'), ruling('new')], 'from an earlier round'],
  [[ruling('old'), duplicate('new', 'new')], 'not itself a duplicate'],
  [[ruling('old'), duplicate('new', null)], 'not itself a duplicate'],
  [[ruling('old', 'RESOLVED'), duplicate('new', 'old')], 'cannot repeat one that is RESOLVED'],
])('rulings that would lose a finding are handed back (%#)', (rulings, message) => {
  expect(problemInRulings([candidate('old', { tried: [] }), candidate('new')], rulings)).toContain(message);
});

test.each([
  ['return 1;', 1, 3],
  ['return 1;', 9, 6],
  ['if (a) {\n return 1;', 6, 2],
  ['if(a){return 1;}', 1, 2],
  ['return 2;', 3, undefined],
  [' \n', 1, undefined],
])('the quotation %j, claimed at line %i, is at %s', (quote, claimed, line) => {
  expect(locateQuote('\r\nif (a) {\r\n\treturn 1;\r\n}\r\n\r\nreturn 1;', quote, claimed)).toBe(line);
});
