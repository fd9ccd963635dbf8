// The oracles are the test double's, which share no code with the product.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { marker } from '../../../../src/core/ledger/markers.ts';
import { suggestionLastLine } from '../../../../src/core/review/suggestion.ts';
import { gitlabConventions } from '../../../../src/forge/gitlab/conventions.ts';
import { defuseDescription, defuseNote, defuseTitle, restoreNote } from '../../../../src/forge/gitlab/defuse.ts';
import { linksBlock } from '../../../../src/render/umbrella.ts';
import { codeBlock, commitText, plainLine, prose } from '../../../../src/text/escape.ts';
import {
  extractQuickActions,
  findClosingReferences,
  findMentions,
  marksAsDraft,
  QUICK_ACTIONS,
  skipsCi,
} from '../../../support/gitlab/text/index.ts';
import { SEEDED } from '../../text/hostile-text.ts';

const SITE = 'https://gitlab.example.com';
const oneOf = (...pieces: string[]) => fc.constantFrom(...pieces);
const joined = (...parts: fc.Arbitrary<string>[]) => fc.tuple(...parts).map((pieces) => pieces.join(''));

const command = joined(
  oneOf('\n', '\n\n', '\r\n', '\n\r'),
  oneOf('/', '/\r'),
  oneOf(...QUICK_ACTIONS, 'CLOSE', 'cloſe', 'mer\rge'),
  oneOf('\n', ' ~a\n', '\t\n', '\r', ''),
);
const mention = joined(
  oneOf(
    '@',
    '@',
    '\\@',
    '&#64;',
    '&#x40',
    '&commat;',
    '[a](@',
    '[a](%40',
    '[a](%4&#48;',
    '<a href="%40',
    'a@b.c@',
    '@\r',
  ),
  oneOf('all', 'acme/tools', '&#97;ll', '_x'),
  oneOf('', ' ', ')', '">'),
);
const closing = joined(
  oneOf('Fixes', 'fixing', 'CLOSED', 'Closing', 'resolve', 'Resolving', 'Implements', 'implementing'),
  oneOf(' ', ': ', '   '),
  oneOf('', '', 'issue ', 'issues ', 'ABC-1, ', 'https://a.test/b and ', 'https://a.test, issue '),
  oneOf(
    '#2',
    'demo#2',
    'a/b/c#2',
    'GL-2',
    '[issue:2]',
    '[work_item:a/b/2]',
    `${SITE}/a/b/-/work_items/2`,
    `${SITE}/a/b/-/issues/incident/2`,
  ),
);
const markup = oneOf(
  ...[
    '\n',
    '\n',
    '\n\n',
    ' ',
    '    ',
    '`',
    '``',
    '\n```\n',
    '\n````\n',
    '\n~~~\n',
    '\n>>>\n',
    '---\n',
    '\n> ',
    '\n- ',
    '|',
    '\n|-|\n',
  ],
  ...[
    '<details>\n',
    '</details>',
    '<code>',
    '<!--',
    '-->',
    '<',
    '>',
    '<https://a.test/',
    '*',
    '_',
    '$',
    '\\',
    '[',
    ']',
    '(',
    'a',
    '\u2060',
    '\u200b',
  ],
  ...['Draft:', '[draft]', '(Draft) ', 'fixup! ', 'squash!', '[skip ci]', '[CI_skip]'],
);
const hostile = fc
  .array(fc.oneof(command, mention, closing, markup, markup, markup), { maxLength: 14, size: 'max' })
  .map((pieces) => pieces.join(''));
const check = (holds: (text: string) => void) =>
  fc.assert(
    fc.property(hostile, (text) => void holds(text)),
    SEEDED,
  );

const actionsIn = (text: string) => [...extractQuickActions(text).commands, ...findMentions(text)];
const closedBy = (text: string) => findClosingReferences(text).map(({ iid }) => iid);

test('the texts are hostile: each oracle finds something in many of them', () => {
  const texts = fc.sample(hostile, { ...SEEDED, numRuns: 200 });
  const oracles = [(text: string) => extractQuickActions(text).commands, findMentions, closedBy];
  for (const find of oracles) expect(texts.filter((text) => find(text).length > 0).length).toBeGreaterThan(30);
});

test('a note runs nothing and notifies nobody, and one of ours is read back as it was written', () =>
  check((text) => {
    expect(actionsIn(defuseNote(text))).toEqual([]);
    const ours = `${marker('plan')}\n${text}`;
    const { text: stored, commands } = extractQuickActions(defuseNote(ours));
    expect([...commands, ...findMentions(stored)]).toEqual([]);
    expect(restoreNote(stored)).toBe(ours.replace(/\r\n?/g, '\n').trimEnd());
  }));

test('only the mention that opens a call notifies', () =>
  check((text) => expect(findMentions(defuseNote(`${marker('call')}\n@owner Look.\n\n${text}`))).toEqual(['owner'])));

test('a description closes only what our block names, and defusing it again changes nothing', () =>
  check((text) => {
    const stored = defuseDescription(`${text}\n\n${linksBlock({ issue: 1 })}\n\n${text}`);
    expect([actionsIn(stored), closedBy(stored)]).toEqual([[], [1]]);
    expect(defuseDescription(stored, stored)).toBe(stored);
  }));

test('a title and a commit message close nothing, notify nobody, skip no pipeline and make no draft', () =>
  check((text) => {
    for (const line of [defuseTitle(text), commitText(text), `fix: ${plainLine(text)}`])
      expect([closedBy(line), findMentions(line.replace(/[&%]/g, ' ')), skipsCi(line)]).toEqual([[], [], false]);
    expect(marksAsDraft(commitText(text))).toBe(false);
  }));

test('a suggestion that is offered keeps its code exact', () =>
  check((text) => {
    const code = `@Override\n${text}`.trimEnd();
    const isOffered = (suggestion: string) =>
      suggestionLastLine({ quote: 'x', line: 1, suggestion }, { content: 'x', line: 1, lastShown: 1 });
    const suggestion = isOffered(code) ? code : '@Override // &#64; %40';
    const body = `${marker('finding')}\n${prose(text)}\n\n${codeBlock(suggestion, 'suggestion:-0+0')}`;
    expect(defuseNote(body)).toContain(`\`\`\`suggestion:-0+0\n${suggestion}\n\`\`\``);
  }));

test('ordinary text is left as it is', () => {
  const text =
    'Run `npm i @scope/a`, as me@example.com says at <https://a.test/@scope/a>.\n\n/usr/bin/env and /fix-issue\n\nFix the issue in #2.';
  expect([defuseNote(text), defuseDescription(text)]).toEqual([text, text]);
  for (const subject of ['Fix UTF-8 decoding', 'Implement issue templates', 'Draft the guide'])
    expect(commitText(subject)).toBe(subject);
});

test("the issues that a description closes are read as GitLab's pattern does", () => {
  const { issuesClosedBy } = gitlabConventions(SITE, 'acme/tools/demo').syntax;
  const text = `\`Implements: issues #1, lib#2 and a/b/c#3\`. Fixing ABC-1, GL-4 [issue:5] ${SITE}/a/b/-/work_items/6. See #7, fixes !8, closes https://a.test/a/b/-/issues/9`;
  expect(issuesClosedBy(text).map(({ repository = '', number }) => `${repository}#${number}`)).toEqual([
    '#1',
    'acme/tools/lib#2',
    'a/b/c#3',
    '#4',
    '#5',
    'a/b#6',
  ]);
});
