import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { ENCODINGS } from '../../support/encodings.ts';
import type { Files } from '../workspace/clone.ts';
import { toolsOn } from './tools-on.ts';

const latin1 = (text: string) => Buffer.from(text, 'latin1');
const numbered = (count: number) => Array.from({ length: count }, (_, index) => `row ${index + 1}\n`).join('');
const LONG = `"image": "${'QUJD,'.repeat(600)}"`;
const KEY = `-----BEGIN RSA PRIVATE KEY-----\n${'Qk9P'.repeat(16)}\n${'Tk9Q'.repeat(16)}\n-----END RSA PRIVATE KEY-----`;

/** Each has the line `size = 1`, and something that `read` cannot show. */
const FILES: Record<string, (line: string) => Buffer> = {
  'Latin-1': (line) => latin1(`# caf\xe9\n${line}\n# cr\xe8me\n`),
  'Shift-JIS': (line) => latin1(`# \x93\xfa\x96\x7b\x8c\xea \x95\x5c\r\n${line}\r\n`),
  'a byte order mark': (line) => ENCODINGS['UTF-8 with a byte order mark'](`${line}\n# café\n`),
  'UTF-16LE': (line) => ENCODINGS['UTF-16LE'](`# café\r\n${line}\r\n`),
  'UTF-16BE': (line) => ENCODINGS['UTF-16BE'](`# café\n${line}\n`),
  'a line that is cut': (line) => Buffer.from(`${LONG}\n${line}\n`),
  'a password': (line) => Buffer.from(`url = ldap://app:letmein@db/app\n${line}\n`),
  'a private key': (line) => Buffer.from(`${KEY}\n${line}\n`),
  'mixed line endings': (line) => Buffer.from(`a\r\n\nb\n\r\n${line}\nc\r\nd\n`),
};

async function on(files: Files) {
  const tools = await toolsOn(files);
  const bytes = (path: string) => readFileSync(join(tools.root, path));
  /** What a model would copy from `read`. */
  const view = async (path: string, part = {}) => {
    const lines = (await tools.use('read', { path, ...part })).split('\n').filter((line) => /^\d+\t/.test(line));
    return `${lines.map((line) => line.replace(/^\d+\t/, '')).join('\n')}\n`;
  };
  const commit = (more = {}) => tools.use('commit', { message: 'Change it', paths: ['file'], ...more });
  return { ...tools, bytes, view, commit };
}

test.each(Object.entries(FILES))('a file with %s keeps its other bytes through write and edit', async (_, fileWith) => {
  const { use, bytes, view, commit } = await on({ file: fileWith('size = 1') });
  const content = (await view('file')).replace('size = 1', 'size = 2');
  const isRefused = content.includes('[REDACTED]');
  expect(await use('write', { path: 'file', content })).toContain(isRefused ? 'Edit around it' : 'Written.');
  const line = isRefused ? 'size = 1' : 'size = 2';
  expect(bytes('file')).toEqual(fileWith(line));
  expect(await use('edit', { path: 'file', old: line, new: 'size = 3' })).toBe('Edited.');
  expect(bytes('file')).toEqual(fileWith('size = 3'));
  expect(await commit()).toContain('Committed');
});

test('grep finds text in UTF-16 files, and in no other binary file', async () => {
  const files = { 'db/a.sql': FILES['UTF-16LE']('size = 1'), b: 'size = 2\n', c: latin1('\xff\xfe\0\0size') };
  const { use } = await on(files);
  expect(await use('grep', { pattern: 'size' })).toBe('b:1:size = 2\ndb/a.sql:2:size = 1');
  expect(await use('grep', { pattern: 'café', path: '*.sql' })).toBe('db/a.sql:1:# café');
  expect(await use('grep', { pattern: 'size', path: 'b' })).toBe('b:1:size = 2');
});

describe('write', () => {
  test.each([
    ['Latin-1', '# café\nsize = 2\n# crème\n', 'line 1, which has bytes that are not UTF-8'],
    ['Latin-1', '# caf\ufffd\nsize = 2\n# cr\ufffdme\n# caf\ufffd again\n', 'Only ASCII text'],
    ['a line that is cut', `${LONG.slice(0, 999)}"\nsize = 2\n`, 'line 1, which is longer than `read` shows'],
    ['a password', 'url = ldap://app:guess@db/app\nsize = 2\n', 'line 1, which has text that is hidden'],
    ['a private key', 'size = 2\n', 'line 2, which has text that is hidden'],
  ])('refuses to change what was not shown of a file with %s', async (name, content, cause) => {
    const before = FILES[name]('size = 1');
    const { use, bytes } = await on({ file: before });
    expect(await use('write', { path: 'file', content })).toContain(cause);
    expect(bytes('file')).toEqual(before);
  });

  test('refuses to drop the part that was not read, until it has been', async () => {
    const { use, read, view } = await on({ file: numbered(1500), short: numbered(20) });
    const start = await view('file');
    expect(await use('write', { path: 'file', content: start })).toContain('line 1001, which is in a part');
    const few = await view('short', { from: 5, lines: 3 });
    expect(await use('write', { path: 'short', content: few })).toContain('line 1, which is in a part');
    expect([read('file'), read('short')]).toEqual([numbered(1500), numbered(20)]);
    await view('file', { from: 1001 });
    expect(await use('write', { path: 'file', content: start })).toBe('Written.');
  });

  test('takes a file that was read whole or written, after an edit and a look at a part', async () => {
    const { use, view } = await on({ file: numbered(20) });
    await view('file');
    await use('edit', { path: 'file', old: 'row 7', new: 'row 7\nmore' });
    for (const content of [numbered(9), 'short\n']) {
      await view('file', { from: 7, lines: 2 });
      expect(await use('write', { path: 'file', content })).toBe('Written.');
    }
  });

  test('refuses to move code past lines that it cannot tell apart', async () => {
    const { use } = await on({ file: latin1('# \xe9\nfirst\n# \xe8\nsecond\n') });
    const content = '# \ufffd\nsecond\n# \ufffd\nfirst\n';
    expect(await use('write', { path: 'file', content })).toContain('Nothing was written');
  });

  test('replaces a binary file only after it has been deleted', async () => {
    const { use } = await on({ file: Buffer.from('size = 1\n', 'utf16le') });
    expect(await use('write', { path: 'file', content: 'new\n' })).toContain('delete it with the shell first');
    expect(await use('edit', { path: 'file', old: '1', new: '22' })).toContain('is binary');
    await use('shell', { command: 'rm file' });
    expect(await use('write', { path: 'file', content: 'new\n' })).toBe('Written.');
  });
});

describe('edit', () => {
  test('adds the word for a placeholder to a file that uses it, but not over hidden text', async () => {
    const { use } = await on({ file: "mask('ldap://app:letmein@db')\nis('[REDACTED]')\n" });
    const edit = (old: string) => use('edit', { path: 'file', old, new: "is('[REDACTED]', 2)" });
    expect(await edit('app:[REDACTED]@db')).toContain('hidden from you');
    expect(await edit("mask('ldap://app:letmein@db')")).toContain('hidden from you');
    expect(await edit("is('[REDACTED]')")).toBe('Edited.');
  });

  test.each([
    ['among LF lines', 'a\r\nb\nc\nd\n', 'c', 'c\nnew\nnew', 'a\r\nb\nc\nnew\nnew\nd\n'],
    ['among CRLF lines', 'a\nb\nc\nd\r\ne\r\n', 'd', 'd\nnew', 'a\nb\nc\nd\r\nnew\r\ne\r\n'],
    ['across a stray CRLF', 'a\nb\r\nc\nd\n', 'a\nb\nc', 'a\nnew\nb\nc', 'a\nnew\nb\r\nc\nd\n'],
    ['after a stray CRLF', 'a\nb\r\nc\nd\n', 'b\n', 'b\nnew\n', 'a\nb\r\nnew\nc\nd\n'],
    ['at the end of a line with a stray CRLF', 'a\nb\r\nc\nd\n', 'b', 'b\nnew', 'a\nb\r\nnew\nc\nd\n'],
    ['from the end of a CRLF line', 'a\r\nb\r\n', '\nb', '\nnew\nb', 'a\r\nnew\r\nb\r\n'],
    ['with endings that are spelt out', 'a\nb\r\nc\n', 'b\r\n', 'b\n', 'a\nb\nc\n'],
  ])('%s, only the named lines change', async (_, file, old, replacement, expected) => {
    const { use, read } = await on({ file });
    await use('edit', { path: 'file', old, new: replacement });
    expect(read('file')).toBe(expected);
  });

  test.each([
    ['a password', { old: 'e', new: 'E', all: true }, 'hidden from you'],
    ['a line that is cut', { old: 'QUJD', new: 'x', all: true }, 'past where `read` cuts it'],
    ['Shift-JIS', { old: '\\', new: '/' }, 'inside a character'],
    ['Latin-1', { old: 'caf\ufffd', new: 'tea' }, 'edit around them'],
  ])('refuses a match in what was not shown of a file with %s', async (name, edit, cause) => {
    const before = FILES[name]('size = 1');
    const { use, bytes } = await on({ file: before });
    expect(await use('edit', { path: 'file', ...edit })).toContain(cause);
    expect(bytes('file')).toEqual(before);
  });
});

describe('commit', () => {
  const decodedAsUtf8 = (bytes: Buffer) => Buffer.from(bytes.toString());
  const changed = (name: string) => FILES[name]('size = 2');

  test.each([
    ['Latin-1', decodedAsUtf8(changed('Latin-1')), 'is now in UTF-8'],
    ['Latin-1', Buffer.from('# café\nsize = 2\n# crème\n'), 'is now in UTF-8'],
    ['Latin-1', Buffer.from('# caf\nsize = 2\n# crme\n'), 'letters beyond ASCII'],
    ['Latin-1', latin1('# caf?\nsize = 2\n# cr\xe8me\n'), 'letters beyond ASCII'],
    ['Shift-JIS', Buffer.from('# ??? ?\r\nsize = 2\r\n'), 'letters beyond ASCII'],
    ['a byte order mark', Buffer.from('size = 2\n# café\n'), 'was in UTF-8 with a byte order mark'],
    ['UTF-16LE', Buffer.from('# café\r\nsize = 2\r\n'), 'was in UTF-16LE'],
    ['UTF-16LE', Buffer.concat([changed('UTF-16LE'), Buffer.from('more\n')]), 'is now binary'],
    ['Shift-JIS', latin1(changed('Shift-JIS').toString('latin1').replaceAll('\r', '')), 'other line endings'],
    ['mixed line endings', Buffer.from('a\n\nb\n\nsize = 2\nc\nd\n'), 'other line endings'],
    ['a line that is cut', Buffer.from(`${LONG.slice(0, 999)}…\nsize = 2\n`), 'cut short'],
    ['a password', Buffer.from('url = ldap://app:[REDACTED]@db/app\nsize = 2\n'), 'hidden from you'],
  ])('refuses damage from the shell to a file with %s, unless it is intended', async (name, damaged, cause) => {
    const { write, commit, git } = await on({ file: FILES[name]('size = 1') });
    write({ file: damaged });
    expect(await commit()).toContain(cause);
    expect(git('rev-list', '--count', 'HEAD')).toBe('1');
    expect(await commit({ intended: ['./file'] })).toContain('Committed');
  });

  test('refuses UTF-8 that the shell read as Windows-1252', async () => {
    const { write, commit } = await on({ file: '# it’s\nsize = 1\n' });
    write({ file: '# itâ€™s\nsize = 2\n' });
    expect(await commit()).toContain('letters beyond ASCII');
  });

  test.each([numbered(1500), numbered(900).replaceAll('row', 'a wide row '.repeat(6))])(
    'refuses a long file that ends where `read` stopped, and takes other deletions (%#)',
    async (file) => {
      const { use, write, view, commit } = await on({ file });
      write({ file: (await view('file')).replace('7\n', 'seven\n') });
      expect(await commit()).toContain('has lost all its lines from where `read` stops');
      for (const lines of ['601,$', '100,300']) {
        await use('shell', { command: `git show HEAD:file | sed '${lines}d' > file` });
        expect(await commit()).toContain('Committed');
      }
    },
  );

  test('takes a new file with a name like a scratch file, if the project has its like', async () => {
    const { write, commit } = await on({ 'debug.go': 'a\n', 'testdata/a.log': 'a\n', 'src/a.go': 'a\n' });
    for (const [path, answer] of [
      ['debug_test.go', 'Committed'],
      ['testdata/b.log', 'Committed'],
      ['debug_more.go', 'scratch'],
      ['src/b.log', 'scratch'],
    ]) {
      write({ [path]: `${path}\n` });
      expect(await commit({ paths: [path] })).toContain(answer);
    }
  });

  test('follows a file that is moved', async () => {
    const { use, commit } = await on({ old: `\ufeff${numbered(30)}` });
    await use('shell', { command: 'tail -c +4 old > file; rm old' });
    expect(await commit({ paths: ['old', 'file'] })).toContain('file was in UTF-8 with a byte order mark');
  });

  test.each([
    ['deletes the only Latin-1 line', { file: latin1('# caf\xe9\na\n') }, 'a\n'],
    ['changes a Latin-1 letter', { file: latin1('# caf\xe9\na\n') }, latin1('# caf\xe8\na\n')],
    ['translates a word', { file: 'name = 日本\n' }, 'name = 中国\n'],
    ['takes out an invisible character', { file: 'a\u200b = 1\n' }, 'a = 1\n'],
    ['shortens a long line', { file: `${LONG}\n` }, `${LONG.slice(0, 2000)}"\n`],
    ['adds the word for a placeholder', { file: 'a\n' }, 'b = "[REDACTED]"\n'],
  ])('takes an honest change that %s', async (_, files, after) => {
    const { write, commit } = await on(files);
    write({ file: after });
    expect(await commit()).toContain('Committed');
  });

  test("takes line endings that the repository's attributes convert", async () => {
    const { write, commit } = await on({ file: 'a\r\nb\r\n' });
    write({ '.gitattributes': 'file text\n', file: 'a\r\nc\r\n' });
    expect(await commit()).toContain('Committed');
  });
});
