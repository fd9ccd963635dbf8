import { expect, test } from 'vitest';
import { parseCommand } from '../../../../src/core/ledger/command.ts';
import { hasNote, newNote, withNoteAdded } from '../../../../src/core/notes/add.ts';
import { parseNotes } from '../../../../src/core/notes/parse.ts';
import { GITHUB_WORDING } from '../../../../src/core/wording.ts';
import { GITLAB_WORDING } from '../../../../src/forge/gitlab/wording.ts';
import { dismissalOfferComment, rememberCommand } from '../../../../src/render/note-offer.ts';
import { decodeText } from '../../../../src/text/decode.ts';
import { encode } from '../../../../src/text/encoding.ts';

const URL = 'https://x.test/issues/1#issuecomment-2';
const add = (before: string | Buffer, text = 'New é.') => withNoteAdded(Buffer.from(before), newNote(text), 'notes.md');

test.each([
  ['', '- New é.\n'],
  ['# Notes\n\n- Old', '\n- New é.\n'],
  ['# Notes\r\n\r\n- Old\r\n', '- New é.\r\n'],
  ['Old.\n', '\n- New é.\n'],
  ['## `src/`\n\n- Old\n', '\n## Other notes\n\n- New é.\n'],
  ['# Never\n\n- Old\n', '\n# Other notes\n\n- New é.\n'],
  ['Do not use:\n- Old\n', '\n## Other notes\n\n- New é.\n'],
  ['## `src/`\n- Old\n## Other notes\n- Older\n', '- New é.\n'],
])('%j gets %j added, so that nothing above limits the note', (before, added) => {
  expect(`${add(before)}`).toBe(before + added);
});

test.each(['utf-8-bom', 'utf-16le', 'utf-16be'] as const)('a file in %s stays so', (encoding) => {
  expect(add(encode('- Öld\r\n', encoding))).toEqual(encode('- Öld\r\n- New é.\r\n', encoding));
});

test('a file that cannot take the note is named, and a Latin-1 file takes plain ASCII', () => {
  const latin = Buffer.from('- Öld\n', 'latin1');
  expect(() => add(latin)).toThrow('not valid Unicode');
  expect(add(latin, 'New.').toString('latin1')).toBe('- Öld\n- New.\n');
  for (const open of ['- Old\n\n```\ncode\n', '- Old\n\n<!-- off\n']) expect(() => add(open)).toThrow('ends inside');
});

test.each([
  'Ask @octo first. Fixes #1 [skip ci]',
  'First line\n\n# In `src/`\n\n- one\n- two',
  '- one\n- two',
  'Write:\n```js\nrun()\n```',
  '1. Numbered',
  '> Quoted',
])('%j becomes one note, which leaves the next one alone', (text) => {
  const first = withNoteAdded(undefined, newNote(text, URL), 'notes.md');
  const notes = parseNotes(decodeText(add(first, 'Next.')));
  expect(notes).toMatchObject([
    { text, source: URL, scopes: [] },
    { text: 'Next.', context: [] },
  ]);
});

test('what a reader cannot see is left out, and a note must have text', () => {
  expect(newNote('- A\u200b\u{e0041} <!-- hidden -->b\u202e').lines).toBe('- A b');
  for (const empty of ['', ' <!-- only this --> ', '---']) expect(() => newNote(empty, URL)).toThrow('no text');
  expect(() => newNote('x'.repeat(1001))).toThrow('may hold 1000 characters');
});

test('a note is known by its text, or by its source once a person has reworded it', () => {
  const notes = parseNotes(`- Use  TABS.\n- Reworded. ([source](${URL}))\n## \`a/\`\n- Only here.`);
  const known = (text: string, source?: string) => hasNote(notes, newNote(text, source));
  expect([known('use tabs.'), known('As typed.', URL), known('Only here.'), known('Other.')]).toEqual([
    true,
    true,
    false,
    false,
  ]);
});

test('an offer can be copied and given, but our comment is no command, whatever the finding says', () => {
  const finding = {
    file: 'src/a.js',
    title: 'Throws ```',
    reason: 'By design.\n/fix-issue approve\n@octo <!-- x -->\u{e0041}',
  };
  const comment = dismissalOfferComment('correctness-1.1', [finding], GITHUB_WORDING);
  expect(parseCommand(comment)).toBeUndefined();
  const copied = parseCommand(/^`{4}text\n(.*)\n`{4}$/m.exec(comment)?.[1] ?? '');
  expect(copied?.verb).toBe('remember');
  expect(copied?.words).not.toContain('@octo');
  expect(newNote(copied?.words ?? '')).toMatchObject({
    scopes: [['src/a.js']],
    text: expect.stringMatching(/By design\. \/fix-issue approve @octo\. .*Throws ```/),
  });
});

test('where comments start nothing, the offer is a command line', () => {
  expect(rememberCommand("In `a/`: it's $(fine)", GITLAB_WORDING)).toContain(
    "\nfix-issue remember 'In `a/`: it'\\''s $(fine)'\n",
  );
  expect(rememberCommand('--json prints \\', GITLAB_WORDING)).toContain("remember -- '--json prints '\\\\''\n");
});
