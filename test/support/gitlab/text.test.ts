import { expect, test } from 'vitest';
import { extractQuickActions, findClosingReferences, findMentions, marksAsDraft, skipsCi } from './text/index.ts';

const commandsIn = (text: string) => extractQuickActions(text).commands.map(({ name }) => name);

test.each([
  '/close',
  'Some text\n/CLOSE\nand more',
  '/\rclose',
  '/close now',
  '/close\t',
  '```\ncode\n```\n/close',
  '<details>\n\n/close\n\n</details>',
  '<!-- marker -->\n/close',
  '> a quote\n/close',
  'one ` backtick\n/close',
  '>>>\n```\n>>>\n/close',
  '---\n```\n---\n/close',
])('%j runs a quick action', (text) => {
  expect(commandsIn(text)).toEqual(['close']);
});

test.each([
  ' /close',
  'see /close',
  '/closed',
  '/fix-issue approve',
  '\\/close',
  '\u200b/close',
  'a\u2028/close',
  '```\n/close\n```',
  '~~~~\n```\n/close',
  '> /close',
  '`a\n/close\nb`',
  '<div>\n/close\n</div>',
  '<!--\n\n/close\n-->',
])('%j runs none, and is stored as it is', (text) => {
  expect(extractQuickActions(text)).toEqual({ text, commands: [] });
});

test('the stored text has no commands, carriage returns or white space at its end', () => {
  expect(extractQuickActions('One\r\n/label ~bug ~"a b"\r\nTwo\n\n/close\n\nThree \n')).toEqual({
    text: 'One\nTwo\n\nThree',
    commands: [
      { name: 'label', argument: '~bug ~"a b"' },
      { name: 'close', argument: '' },
    ],
  });
});

test.each([
  ['Implements #1', [1]],
  ['fixing: issue #1, #2 and #3', [1, 2, 3]],
  ['```\nCloses #1\n```', [1]],
  ['Resolves https://gitlab.example/a/b/-/work_items/1 a/b#2', [1, 2]],
  ['Closes https://example.com, ABC-1, #4', [4]],
  ['Closes GL-5 [issue:6]', [5, 6]],
  ['Closes !1', []],
  ['Closes\n#1', []],
  ['Prefixes #1', []],
  ['Fixes the crash in #1', []],
])('%j closes %j', (text, iids) => {
  expect(findClosingReferences(text).map(({ iid }) => iid)).toEqual(iids);
});

test.each([
  ['Thanks, @ann. And @all, @acme/tools!', ['ann', 'all', 'acme/tools']],
  ['> _@ann_', ['ann']],
  ['&#64;ann <b>@bob</b>', ['ann', 'bob']],
  ['<div>&#x40;ann</div>', ['ann']],
  ['[somebody](@ann)', ['ann']],
  ['`@ann` <code>@bob</code> <!-- @cy -->\n\n    @di', []],
  ['ann@example.com https://example.com/@bob @\u200bcy', []],
])('%j mentions %j', (text, names) => {
  expect(findMentions(text)).toEqual(names);
});

test('a commit message can skip CI, or make a draft', () => {
  expect(['a [skip ci]', 'a\n\n[CI_SKIP]', '[skip-ci]', 'skip ci'].map(skipsCi)).toEqual([true, true, true, false]);
  expect(['Draft: a', 'Undo a fixup! b', 'a\n\nDraft: b'].map(marksAsDraft)).toEqual([true, true, false]);
});
