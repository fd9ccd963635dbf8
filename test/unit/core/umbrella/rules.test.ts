import { expect, test } from 'vitest';
import { parseCommand } from '../../../../src/core/ledger/command.ts';
import { issueDigest } from '../../../../src/core/plan/plan.ts';
import { closingReferences, itemsByPriority } from '../../../../src/core/umbrella/schema.ts';
import { githubConventions } from '../../../../src/forge/github/conventions.ts';
import { issueOfItem } from '../../../../src/text/issue/item-reference.ts';

const order = (labels: string[], priorities: string[] = []) =>
  itemsByPriority(
    labels.map((label) => ({
      key: label,
      title: label,
      number: null,
      done: false,
      held: null,
      labels: ['bug', label],
    })),
    priorities,
  ).map(({ key }) => key);

test.each([
  [['ui', 'P2', 'p0', 'P1: important'], [], ['p0', 'P1: important', 'P2', 'ui']],
  [
    ['priority: low', 'ui', 'High Priority', 'priority/critical-urgent'],
    [],
    ['priority/critical-urgent', 'High Priority', 'ui', 'priority: low'],
  ],
  [['P-medium', 'prio:1', 'python3', '2.0', 'high-dpi'], [], ['prio:1', 'P-medium', 'python3', '2.0', 'high-dpi']],
  [
    ['P0', 'bald', 'Sofort'],
    ['sofort', 'bald'],
    ['Sofort', 'bald', 'P0'],
  ],
])('%j is taken by priority, and then in order', (labels, priorities, expected) => {
  expect(order(labels, priorities)).toEqual(expected);
});

test.each([
  [{}, 'Fixes #1'],
  [{ partial: true }, 'Part of #1'],
  [{ parent: 'octo/plans#4' }, 'Fixes #1, Part of octo/plans#4'],
  [{ item: { number: 2 } }, 'Fixes #2, Part of #1'],
  [{ item: { number: 2 }, partial: true }, 'Part of #2, Part of #1'],
  [{ item: { number: null } }, 'Part of #1'],
])('the closing references for %j', (scope, expectedText) => {
  expect(closingReferences({ issue: 1, item: null, partial: false, parent: null, ...scope }).join(', ')).toBe(
    expectedText,
  );
});

test.each([
  ['#12', { number: 12, alone: true }],
  ['#12: Crash on start', { number: 12, alone: false }],
  ['Crash on start (#12)', { number: 12 }],
  ['Crash on start - up/lib#12', { number: 12, repository: 'up/lib' }],
  ['https://github.com/octo/demo/issues/12', { number: 12, repository: 'octo/demo' }],
  ['Crash on start since #12', undefined],
  ['#12abcd is the wrong blue', undefined],
  ['https://example.com/octo/demo/issues/12', undefined],
])('the issue that the item "%s" stands for', (text, expected) => {
  expect(issueOfItem(text, githubConventions('github.com').syntax)).toEqual(
    expected && expect.objectContaining(expected),
  );
});

test('a command may name the item', () => {
  expect(parseCommand('/fix-issue item=#7')).toEqual({ verb: 'continue', item: '#7', words: '' });
  expect(parseCommand('/fix-issue plan budget=5 item=ALL Be brief.')).toMatchObject({
    item: 'all',
    words: 'Be brief.',
  });
  expect(parseCommand('/fix-issue fix item: the header')).toEqual({ verb: 'fix', words: 'item: the header' });
  expect(parseCommand('/fix-issue plan item=last')?.mistake).toContain('The item must be');
});

test("ticking an umbrella's box keeps a plan for one item, and any other edit voids it", () => {
  const digest = (list: string, body = '') => issueDigest({ title: 'A', body, umbrella: { title: 'All', body: list } });
  expect(digest('- [x] B')).toBe(digest('- [ ] B'));
  expect(new Set([digest('- [ ] B'), digest('- [ ] C'), digest('- [ ] B', 'more')]).size).toBe(3);
});
