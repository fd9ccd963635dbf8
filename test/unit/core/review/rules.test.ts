import { expect, test } from 'vitest';
import { parseConfig } from '../../../../src/core/config/config-file.ts';
import { withIndependentJudge } from '../../../../src/core/config/role-models.ts';
import type { Panel } from '../../../../src/core/results/index.ts';
import { applyRulings, type Candidate, type JudgedFinding, type Ruling } from '../../../../src/core/review/findings.ts';
import { parseLens } from '../../../../src/core/review/lens-file.ts';
import { missingLensGaps } from '../../../../src/core/review/panel.ts';
import { whyReviewCheckFails } from '../../../../src/core/review/review-check.ts';
import { suggestionLastLine } from '../../../../src/core/review/suggestion.ts';
import { issuesClosedBy } from '../../../../src/forge/github/closing-words.ts';
import { reviewText } from '../../../../src/render/review.ts';
import { reviewSarif } from '../../../../src/render/review-data.ts';
import { selectLenses } from '../../../../src/stages/review/select-lenses.ts';
import { expectValidSarif } from '../../../support/sarif.ts';
import { finding, ruling } from '../../../support/scene/project.ts';

test.each([
  ['Look.\n\n---\nMore.', [], 'Look.\n\n---\nMore.'],
  ['---\n---\nLook.', [], 'Look.'],
  ['\ufeff---\r\npaths: db, "x"/*.{a,b}\r\n---\r\nLook.', ['db', '"x"/*.{a,b}'], 'Look.'],
  ['---\ndescription: SQL\npaths:\n  - "**/*.sql"\n---\nLook.', ['**/*.sql'], 'Look.'],
])('a lens file is read: %j', (content, paths, text) => {
  expect(parseLens('SQL.md', content)).toEqual({ name: 'sql', paths, text });
});

test.each([
  ['my lens.md', 'Look.', 'is named by'],
  ['a.md', '---\npaths: db\n---\n', 'does not say what to look for'],
  ['a.md', '---\npaths: db\nLook.', 'no closing'],
  ['a.md', '---\npath: db\n---\nLook.', '"path" is not a setting'],
  ['a.md', '---\npaths: *.sql\n---\nLook.', 'in quotes'],
  ['a.md', '---\npaths:\n---\nLook.', 'must list paths'],
  ['a.md', '---\npaths: ["!db"]\n---\nLook.', 'must list paths'],
  ['a.md', 'x'.repeat(20_001), 'longer than'],
])('a broken lens file is refused by name (%#)', (file, content, cause) => {
  expect(() => parseLens(file, content)).toThrow(new RegExp(`lenses/${file}: .*${cause}`));
});

test("the panel is the configured lenses and the repository's own, unless some are picked", () => {
  const own = [{ name: 'sql', text: 'Look.', paths: [] }];
  const panel = (review: string, lenses?: string[]) =>
    selectLenses({ lenses }, parseConfig(`review: ${review}`, 'f'), own);
  expect(panel('[scope, security]')).toEqual(['security', 'sql', 'scope']);
  expect(panel('sql.md')).toEqual(['sql']);
  expect(panel('none', ['Performance'])).toEqual(['performance']);
  expect(() => panel('none')).toThrow('turned off');
  expect(() => panel('gone.md')).toThrow('no lens "gone"');
});

test('neither one leg nor some of the expected lenses counts as the whole review', () => {
  const panel = { order: {}, lenses: [{ lens: 'scope' }], idle: ['sql'] } as Panel;
  expect(missingLensGaps(panel, ['scope', 'sql.md', 'security'])).toEqual(['The security lens did not run.']);
  expect(missingLensGaps({ ...panel, order: { ...panel.order, only: 'scope' } })).toHaveLength(1);
});

test('the judge avoids a model that reviewed, or is undefined if it has no other', () => {
  expect(withIndependentJudge(parseConfig('', 'file'), ['claude-opus-5-6'])).toEqual({});
  expect(withIndependentJudge(parseConfig('', 'file'), ['claude-opus-4-8'])).toEqual({
    judge: { model: 'claude-fable-5-2' },
  });
  expect(
    withIndependentJudge(parseConfig('models: { judge: claude-opus-5 }', 'file'), ['claude-opus-5-20260101']),
  ).toBeUndefined();
});

test('closing keywords count where GitHub acts on them', () => {
  const text =
    'Fixes #1, part of #2, `closes #3`, **Resolves:** o/r#4\n\nfixes https://github.com/o/r/issues/5\n\n## Fixed\n\n#6';
  expect(issuesClosedBy(text).map(({ number }) => number)).toEqual([1, 4, 5]);
});

const CONTENT = 'if (a) {\n  b(1);\n  c();\n}\n  b(1);\n';

test.each([
  ['one line', {}, 2],
  ['two lines', { quote: 'b(1);\n  c();' }, 3],
  ['part of a line', { quote: 'b(1)' }, undefined],
  ['beyond the hunk', { quote: 'b(1);\n  c();\n}' }, undefined],
  ['a line that occurs twice, misnumbered', { line: 4 }, undefined],
  ['no change', { suggestion: '  b(1);\n' }, undefined],
  ['nothing', { suggestion: ' ' }, undefined],
  ['lost indentation', { suggestion: 'b(2);' }, undefined],
  ['a long one', { suggestion: '  b();\n'.repeat(13) }, undefined],
  ['a fence', { suggestion: '  b();\n```' }, undefined],
  ['text that escaping alters', { suggestion: '  // fixes #1' }, undefined],
  ['a redacted secret', { suggestion: '  b("[REDACTED]");' }, undefined],
  ['an invisible character', { suggestion: '  b\u200b(2);' }, undefined],
])('a suggestion is offered only where it is safe: %s', (_name, more, last) => {
  const suggested = { quote: 'b(1);', suggestion: '  b(2);', line: 2, ...more };
  expect(suggestionLastLine(suggested, { content: CONTENT, line: 2, lastShown: 3 })).toBe(last);
});

const candidate = (id: string, more: object = {}) =>
  ({ ...finding(), id, lens: id.replace(/\d/, ''), inDiff: true, ...more }) as Candidate;

test('a confirmed finding on scope must be fixed, even when another lens describes it better', () => {
  const rulings = [
    ruling('scope1', 'CONFIRMED', { severity: 'LOW' }),
    ruling('scope2', 'DUPLICATE', { duplicateOf: 'coverage1' }),
    ruling('scope3', 'PLAUSIBLE'),
    ruling('coverage1', 'CONFIRMED', { severity: 'LOW' }),
    ruling('coverage2', 'CONFIRMED', { severity: 'LOW' }),
  ] as Ruling[];
  const judged = applyRulings(
    rulings.map(({ id }) => candidate(id)),
    rulings,
  );
  expect(judged.map(({ id, weight }) => `${id} ${weight}`)).toEqual([
    'scope1 must-fix',
    'coverage1 must-fix',
    'coverage2 nit',
    'scope3 unconfirmed',
  ]);
});

const judged = (weight: string, more: object = {}) =>
  ({
    ...candidate('correctness1', more),
    severity: 'LOW',
    verdict: 'CONFIRMED',
    evidence: 'Seen.',
    weight,
  }) as JudgedFinding;
const reviewOf = (findings: JudgedFinding[], gaps: string[] = []) => ({
  ...{ head: 'a'.repeat(40), round: 1, closed: [], dropped: 0, lenses: ['coverage'] },
  ...{ findings, gaps },
});

test.each([
  ['none', ['must-fix'], ['A gap.'], false],
  ['must-fix', ['should-fix', 'unconfirmed'], [], false],
  ['must-fix', ['must-fix'], [], true],
  ['must-fix', [], ['A gap.'], true],
  ['should-fix', ['nit'], [], false],
  ['nit', ['should-fix'], [], true],
] as const)('fail-on %s with %j and %j fails: %s', (level, weights, gaps, fails) => {
  const findings = weights.map((weight) => judged(weight));
  expect(whyReviewCheckFails(reviewOf(findings, [...gaps]), level) !== undefined).toBe(fails);
});

test('each weight has a section of its own, with the evidence folded', () => {
  const findings = ['must-fix', 'should-fix', 'nit'].map((weight) => judged(weight, { title: `A ${weight}` }));
  const text = reviewText(reviewOf(findings), findings.slice(0, 1));
  expect(text).toMatch(/#### Must fix\n\n- A must-fix.*\n\n#### Should fix\n\n##### A should-fix/);
  expect(text).toMatch(/#### Nits\n\n##### A nit.*<details>.*Seen\..*<\/details>/s);
  expect(text).toMatch(/<summary>Evidence: the judge confirms it<.*Severity: low\. Confidence: \d+ of 100/s);
});

test('SARIF holds to its schema with odd paths and titles, and says when the review was incomplete', () => {
  const odd = { file: 'a b/#1%é.js', title: 'A {0} and [link](x)', suggestion: 'x\ny\n', lastLine: 2 };
  const log = reviewSarif(reviewOf([judged('must-fix', odd), judged('unconfirmed')], ['A gap.']));
  expectValidSarif(log);
  expect(() => expectValidSarif({ ...log, version: '2' })).toThrow();
  const replacements = [{ deletedRegion: { startLine: 1, endLine: 2 }, insertedContent: { text: 'x\ny' } }];
  const first = {
    level: 'error',
    message: { text: expect.stringContaining('A {{0}} and [link] (x)') },
    fixes: [{ artifactChanges: [{ artifactLocation: { uri: 'a%20b/%231%25%C3%A9.js' }, replacements }] }],
  };
  expect(log).toMatchObject({
    runs: [{ invocations: [{ executionSuccessful: false }], results: [first, { level: 'note' }] }],
  });
});
