import { expect, test } from 'vitest';
import { explainMessageCheck } from '../../../../src/core/ci/message-checks.ts';
import { fillPattern, pattern } from '../../../../src/core/config/patterns.ts';

test.each([
  ['pull-request-title-check', '', 'patterns.title'],
  ['Semantic Pull Request', '', 'patterns.title'],
  ['main', 'No release type found in pull request title "Fix it"', 'patterns.title'],
  ['commitlint', '', 'patterns.commit'],
  ['check', 'type may not be empty [type-empty]', 'patterns.commit'],
  ['test (commitlint)', '', undefined],
  ['semantic analysis', '', undefined],
  ['lint', 'title is not defined', undefined],
])('the failed check %s', (name, output, setting) => {
  expect(explainMessageCheck(name, output)?.match(/patterns\.\w+/)?.[0]).toBe(setting);
});

test('a title or subject can begin in lower case', () => {
  const schema = pattern(['title', 'type'], 'title');
  const template = schema.parse('{type}: {title:lower}');
  expect(fillPattern(template, { type: 'fix', title: 'Count NaN once' })).toBe('fix: count NaN once');
  expect(schema.safeParse('{type:lower}: {title}').success).toBe(false);
});
