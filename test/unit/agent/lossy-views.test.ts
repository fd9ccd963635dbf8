import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { FILES, latin1 } from '../../support/lossy-files.ts';
import type { Files } from '../workspace/clone.ts';
import { toolsOn } from './tools-on.ts';

const numbered = (count: number) => Array.from({ length: count }, (_, index) => `row ${index + 1}\n`).join('');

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
  test('refuses to drop a committed secret, which was not shown', async () => {
    const before = FILES['a private key']('size = 1');
    const { use, bytes } = await on({ file: before });
    expect(await use('write', { path: 'file', content: 'size = 2\n' })).toContain(
      'line 2, which has text that is hidden',
    );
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

  test('replaces a binary file only after it has been deleted', async () => {
    const { use } = await on({ file: Buffer.from('size = 1\n', 'utf16le') });
    expect(await use('write', { path: 'file', content: 'new\n' })).toContain('delete it with the shell first');
    expect(await use('edit', { path: 'file', old: '1', new: '22' })).toContain('is binary');
    await use('shell', { command: 'rm file' });
    expect(await use('write', { path: 'file', content: 'new\n' })).toBe('Written.');
  });
});

test('edit refuses a match in what was not shown, and leaves the file as it was', async () => {
  const before = FILES['a password']('size = 1');
  const { use, bytes } = await on({ file: before });
  expect(await use('edit', { path: 'file', old: 'e', new: 'E', all: true })).toContain('hidden from you');
  expect(bytes('file')).toEqual(before);
});

describe('commit', () => {
  test.each([
    ['Latin-1', '# café\nsize = 2\n# crème\n', 'is now in UTF-8'],
    ['mixed line endings', 'a\n\nb\n\nsize = 2\nc\nd\n', 'other line endings'],
  ])('refuses damage from the shell to a file with %s, unless it is intended', async (name, damaged, cause) => {
    const { write, commit, git } = await on({ file: FILES[name]('size = 1') });
    write({ file: damaged });
    expect(await commit()).toContain(cause);
    expect(git('rev-list', '--count', 'HEAD')).toBe('1');
    expect(await commit({ intended: ['./file'] })).toContain('Committed');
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

  test("takes line endings that the repository's attributes convert", async () => {
    const { write, commit } = await on({ file: 'a\r\nb\r\n' });
    write({ '.gitattributes': 'file text\n', file: 'a\r\nc\r\n' });
    expect(await commit()).toContain('Committed');
  });
});
