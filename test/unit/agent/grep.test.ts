import { expect, test } from 'vitest';
import { toolsOn } from './tools-on.ts';

test('a file with many matches hides no other, and files can be listed, capped or left out', async () => {
  const { use } = await toolsOn({
    'a/data.json': 'needle\n'.repeat(20_000),
    'src/a:1.js': 'before\nneedle\nafter\n\n\n\nneedle\n',
    'src/deep/test/b.js': 'needle\n',
    'z.md': 'needle\n',
  });
  const grep = (more: object) => use('grep', { pattern: 'needle', ...more });
  expect(await grep({})).toMatch(
    /\n\[19\d{3} more matches in a\/data\.json]\nsrc\/a:1\.js:2:needle\n.*z\.md:1:needle$/s,
  );
  expect(await grep({ filesOnly: true })).toBe('a/data.json (20000)\nsrc/a:1.js (2)\nsrc/deep/test/b.js (1)\nz.md (1)');
  expect(await grep({ filesOnly: true, exclude: ['*.{json,md}', 'test/'] })).toBe('src/a:1.js (2)');
  expect(await grep({ path: 'src', exclude: ['src/deep'], perFile: 1, context: 1 })).toBe(
    'src/a:1.js-1-before\nsrc/a:1.js:2:needle\nsrc/a:1.js-3-after\n[1 more matches in src/a:1.js]',
  );
});

test('more files than fit are counted', async () => {
  const { use, write } = await toolsOn({ a: '' });
  write(Object.fromEntries(Array.from({ length: 400 }, (_, index) => [`f${index}`, 'needle\n'])));
  expect(await use('grep', { pattern: 'needle' })).toMatch(/needle\n\[cut off, with 100 more files to come; .*]$/);
});

test('a pattern for several lines is refused in words, and a number out of range is clamped', async () => {
  const { use } = await toolsOn({ a: `one\ntwo "\\n"\n${'more\n'.repeat(50)}` });
  for (const pattern of ['one\ntwo', 'one\\ntwo', 'one\\r?\\n\\s*two|more', 'one\\Rtwo'])
    expect(await use('grep', { pattern }), pattern).toMatch(/^refused: .*one line at a time/);
  for (const pattern of ['one[\\s\\S]*two', '(?s)one.*two'])
    expect(await use('grep', { pattern }), pattern).toContain('one line at a time');
  for (const pattern of ['"\\\\n"', 'two[^\\n]*']) expect(await use('grep', { pattern })).toBe('a:2:two "\\n"');
  expect(await use('grep', { pattern: 'one', context: 100 })).toMatch(/\na-21-more$/);
  expect(await use('read', { path: 'a', from: 0, lines: 1 })).toMatch(/^1\tone\n/);
});

test('text is found in a file whose diff is hidden, before a Windows line ending, and in a folder with brackets', async () => {
  const { use } = await toolsOn({
    '.gitattributes': '*.lock -diff\n*.dat binary\n',
    'yarn.lock': 'left-pad@1\n',
    'real.dat': 'left-pad\0',
    'win.c': 'int a;\r\nint b; int c;\r\n',
    'app/[id]/page.tsx': 'params\n',
  });
  expect(await use('grep', { pattern: 'left-pad' })).toBe('yarn.lock:1:left-pad@1');
  expect(await use('grep', { pattern: 'left-pad', exclude: ['*.lock'] })).toBe('No match.');
  expect(await use('grep', { pattern: '[ab];$' })).toBe('win.c:1:int a;');
  expect(await use('grep', { pattern: 'a;\\s+int' })).toMatch(/^No match within a line/);
  expect(await use('grep', { pattern: 'params', path: 'app/[id]/*.tsx' })).toBe('app/[id]/page.tsx:1:params');
});

test('a committed file is searched even if it is ignored, and other ignored files are not', async () => {
  const { use, write } = await toolsOn({ 'src/a.js': 'needle\n', 'lib/b.js': 'needle\n', 'c.lock': 'needle\n' });
  write({ '.gitignore': 'lib/\n*.lock\n', '.gitattributes': '*.lock -diff\n', 'lib/built.js': 'needle\n' });
  const grep = (more: object) => use('grep', { pattern: 'needle', filesOnly: true, ...more });
  expect(await grep({})).toBe('src/a.js (1)\nlib/b.js (1)\nc.lock (1)');
  expect(await grep({ path: 'lib' })).toBe('lib/b.js (1)');
  expect(await grep({ exclude: ['lib', '*.lock'] })).toBe('src/a.js (1)');
});

test('a search that finds nothing names the submodules that it left out', async () => {
  const { use, git } = await toolsOn({ 'src/a.c': 'main\n' });
  git('update-index', '--add', '--cacheinfo', `160000,${'1'.repeat(40)},vendor/lib`);
  for (const path of [undefined, '.', '*.c', 'vendor', 'vendor/lib/lib.c'])
    expect(await use('grep', { pattern: 'parse', path }), path).toContain('Submodules are not searched: vendor/lib.');
  expect(await use('grep', { pattern: 'parse', path: 'src' })).toBe('No match.');
});
