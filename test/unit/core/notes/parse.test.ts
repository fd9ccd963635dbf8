import { expect, test } from 'vitest';
import { noteAsText, parseNotes } from '../../../../src/core/notes/parse.ts';
import { scopeMatcher, scopeOf, scopeWords } from '../../../../src/core/notes/scope.ts';
import { MAX_NOTES_LENGTH, selectNotes } from '../../../../src/core/notes/select.ts';

const texts = (file: string) => parseNotes(file).map(noteAsText);

test.each([
  ['bullets', '# Notes\n\n- One.\n* Two.\n'],
  ['a numbered list', '1. One.\n2) Two.'],
  ['paragraphs', 'One.\n\n---\n\nTwo.\n'],
  ['CRLF and a byte order mark', '\ufeff# Team notes\r\n\r\n- One.\r\n- Two.\r\n'],
  ['an underlined title', 'Notes\n=====\n- One.\n\n\n- Two.\n- \n'],
  ['comments', '<!-- How to write these -->\n- One.\n<!--\n- Off.\n-->\n- Two.<!-- or not -->'],
  ['no-break spaces', '-\u00a0One.\n-\u00a0Two.'],
  ['pasted bullets', '• One.\n• Two.'],
  ['bullets without a space', '-One.\n-Two.'],
  ['one that is struck out', '- One.\n- ~~Off.~~ ([source](https://x.test/1))\n- Two.'],
  ['links to sources', '- One. ([source](https://x.test/1#c-2))\n- Two.\n\n  ([source](https://x.test/3))\n'],
])('a file with %s has two notes', (_, file) => {
  expect(texts(file)).toEqual(['One.', 'Two.']);
});

test('a note keeps its further lines, its example, and the words that give it its sense', () => {
  const file =
    '## Never\n\n- Log\n  a token.\n  - Nor a key.\n\n## Style\n\nAvoid:\n- Lodash\n\nWrite:\n\n```js\na()\n```\n';
  expect(texts(file)).toEqual([
    '(Never) Log\na token.\n- Nor a key.',
    '(Style > Avoid:) Lodash',
    '(Style) Write:\n\n```js\na()\n```',
  ]);
});

test.each([
  ['In `src/legacy/`: callbacks are fine.', ['src/legacy/']],
  ['in `src/`, `lib/` is never imported.', ['src/']],
  ['In `src`: callbacks are fine.', ['src']],
  ['In `production`, never log.', []],
  ['`src/a.ts`, `src/b.ts` are the only files that may log.', []],
  ['In src/legacy/: callbacks are fine.', ['src/legacy/']],
  ['**In `a b/`, `*.sql` and `Makefile`:** fine.', ['a b/', '*.sql', 'Makefile']],
  ['Only for `**/*.{js,ts}` - fine.', ['**/*.{js,ts}']],
  ['Under **/*.{js,ts} or docs/: fine.', ['**/*.{js,ts}', 'docs/']],
  ['`src/db.ts`: fine.', ['src/db.ts']],
  ['In "src/a/" and “lib/”: fine.', ['src/a/', 'lib/']],
  ['In [`src/db.ts`](../../src/db.ts): fine.', ['src/db.ts']],
  ['In `src/db.ts:12`: fine.', ['src/db.ts']],
  ['In `src\\legacy\\`: fine.', ['src/legacy/']],
  ['docs/', ['docs/']],
  ['In parser.py: fine.', ['parser.py']],
  ['In .env, "package.json" and Makefile: fine.', ['.env', 'package.json', 'Makefile']],
  ['In src/ or parser.py:12: fine.', ['src/', 'parser.py']],
  ['For `parser.py`: fine.', ['parser.py']],
  ['src/db.ts: fine.', ['src/db.ts']],
  ['For `res.json`: set the status first.', []],
  ['In Node.js, never block.', []],
  ['In v2.0: fine.', []],
  ['parser.py is the only file that may log.', []],
  ['In general: fine.', []],
  ['In `parse()`: fine.', []],
  ['For `fetch`: pass a timeout.', []],
  ['CI/CD', []],
  ['In async/await code, never block.', []],
  ['`src/db.ts` is the only file that may open a connection.', []],
  ['Never import from `src/legacy/`: it is going away.', []],
  ['https://example.test/a: read it.', []],
])('%j is limited to %j', (text, paths) => {
  expect(scopeOf(text)).toEqual(paths);
});

test('a heading or a lead-in limits the notes below it, and no others', () => {
  const file = '## `src/`\n- A\n### Tests\n- In `*.test.js`: B\n## Others\n- C\n\nIn `docs/`:\n- D\n\nE\n';
  expect(parseNotes(file).map(({ scopes }) => scopes)).toEqual([
    [['src/']],
    [['src/'], ['*.test.js']],
    [],
    [['docs/']],
    [],
  ]);
  const applies = scopeMatcher([['src/'], ['*.test.js']]);
  expect(['src/a.test.js', 'src/a.js', 'lib/a.test.js'].map(applies)).toEqual([true, false, false]);
});

test('notes without bullets keep their own paths, on lines of their own or below their opening words', () => {
  const file = 'In `a/`: one, as\nin `b/`, is fine.\nIn `c/`: two.\n\nIn `d/`:\n\nThree.\n\nFour.\n';
  expect(parseNotes(file).map(({ scopes }) => scopes.flat())).toEqual([['a/'], ['c/'], ['d/'], []]);
});

test.each(['index.js', 'app/[id]/(admin)/page.tsx', 'odd`name.js'])(
  'an offer for %s applies to that file alone',
  (path) => {
    const applies = scopeMatcher([scopeOf(`${scopeWords(path)} fine.`)]);
    expect([applies(path), applies(`lib/${path}`)]).toEqual([true, false]);
  },
);

test('a role gets the notes for its files, and those for other files only if it may choose them', () => {
  const merged = parseNotes('- In `a/`: A\n- Everywhere\n- In `b/`: B\n');
  const ids = (selection: { paths: string[]; mayChangeOthers?: boolean }) =>
    selectNotes({ merged }, selection).notes.map(({ id }) => id);
  expect(ids({ paths: ['b/x.js'] })).toEqual(['note-2', 'note-3']);
  expect(ids({ paths: [], mayChangeOthers: true })).toEqual(['note-1', 'note-2', 'note-3']);
});

test('when room is short, the notes for the files in hand come first, and the rest are counted', () => {
  const long = 'x'.repeat(MAX_NOTES_LENGTH / 2);
  const merged = parseNotes(`- 1${long}\n- 2${long}\n- In \`a/\`: ${long}\n- Short\n`);
  const { notes, omitted } = selectNotes({ merged }, { paths: ['a/x.js'] });
  expect([notes.map(({ id }) => id), omitted]).toEqual([['note-3', 'note-4'], 2]);
});

test('a long run of spaces in a heading or a note is kept', () => {
  const text = `a${' '.repeat(150_000)}b`;
  expect(parseNotes(`## ${text} ##\n- ${text}`)).toMatchObject([{ text, context: [text] }]);
});
