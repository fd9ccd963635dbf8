import { expect, test } from 'vitest';
import { withPullSign } from '../../../src/core/config/patterns.ts';
import { issueOfItem } from '../../../src/text/issue/item-reference.ts';
import { formatReference, type ReferenceSyntax, referencesIn } from '../../../src/text/issue/references.ts';

/** A forge below a path, with nested groups, that counts pull requests apart. */
const NESTED: ReferenceSyntax = {
  host: 'example.test:8443',
  root: '/code',
  repository: String.raw`[\w.-]{1,255}(?:/[\w.-]{1,255}){1,20}`,
  pullSign: '!',
  urlPaths: { issue: '-/(?:issues|work_items)', pull: '-/merge_requests' },
};
const SITE = 'https://example.test:8443/code';

test.each([
  ['#7', '#7'],
  ['!7', '!7'],
  ['acme/team/lib!7', 'acme/team/lib!7'],
  ['Acme/Team/Demo#7', '#7'],
  [`${SITE}/acme/team/lib/-/work_items/7`, 'acme/team/lib#7'],
  [`${SITE}/acme/team/demo/-/merge_requests/7`, '!7'],
  ['https://other.test/code/acme/demo/-/issues/7', undefined],
  ['gh-7', undefined],
])('%s refers to %s, in a text and as an item', (written, expected) => {
  const found = [referencesIn(`See ${written} too.`, NESTED).issues[0], issueOfItem(`Crash (${written})`, NESTED)];
  const named = found.map((reference) => reference && formatReference(NESTED, reference, 'acme/team/demo'));
  expect(named).toEqual([expected, expected]);
});

test("a commit for a pull request does not name the issue that has the pull request's number", () => {
  expect(withPullSign('{subject} (closes #{number})', '!')).toBe('{subject} (closes !{number})');
});
