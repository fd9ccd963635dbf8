import { mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { newRepository } from '../unit/workspace/clone.ts';
import { fixIssue } from './terminal.ts';

test("a note goes into the clone's file once, from any folder, and under .gitlab in a GitLab project", async () => {
  const { root } = newRepository({ '.gitlab-ci.yml': '', 'src/a.js': '' });
  const remember = () => fixIssue(['remember', 'In src/: callbacks are fine.', '--json'], { cwd: join(root, 'src') });
  const path = '.gitlab/fix-issue/notes.md';
  const first = await remember();
  expect([first.code, first.json()]).toEqual([0, { path, added: true, paths: ['src/'], error: null }]);
  expect((await remember()).json()).toMatchObject({ added: false });
  expect(readFileSync(join(root, path), 'utf8')).toBe('# Notes for fix-issue\n\n- In src/: callbacks are fine.\n');
});

test('an existing file keeps its name and encoding, and a link is not written through', async () => {
  const before = '\ufeff- Old\r\n';
  const { root } = newRepository({ '.github/fix-issue/NOTES.md': Buffer.from(before, 'utf16le') });
  const added = await fixIssue(['remember', 'In', 'gone/:', 'new'], { cwd: root });
  expect(added.stdout).toMatch(/No file matches\s+.?gone\//);
  expect(readFileSync(join(root, '.github/fix-issue/NOTES.md'), 'utf16le')).toBe(`${before}- In gone/: new\r\n`);

  const linked = newRepository({ 'README.md': 'Mine.\n' }).root;
  mkdirSync(join(linked, '.github/fix-issue'), { recursive: true });
  symlinkSync('../../README.md', join(linked, '.github/fix-issue/notes.md'));
  expect(await fixIssue(['remember', 'New.'], { cwd: linked })).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('is a link'),
  });
  expect(readFileSync(join(linked, 'README.md'), 'utf8')).toBe('Mine.\n');
});
