import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { IgnoredFilesBackup } from '../../../../src/workspace/tree/ignored-backup.ts';
import { newRepository, workspaceOn } from '../clone.ts';

test("changed ignored files in a job's checkout are put back", async () => {
  const checkout = newRepository({ '.gitignore': 'deps\n', 'a.txt': 'a\n' });
  checkout.write({ 'deps/lib.js': 'original\n' });
  const workspace = workspaceOn(checkout, { inPlace: true });

  await workspace.withTree(checkout.git('rev-parse', 'HEAD'), async (tree) => {
    const backup = await IgnoredFilesBackup.create(tree, workspace.folder);
    expect(await backup.restore()).toEqual([]);
    checkout.write({ 'deps/lib.js': 'debugged\n', 'deps/new.js': '' });
    expect(await backup.restore()).toEqual(['the ignored deps/ was put back']);
    expect(await backup.restore()).toEqual([]);
  });
  expect(checkout.read('deps/lib.js')).toBe('original\n');
  expect(existsSync(join(checkout.root, 'deps/new.js'))).toBe(false);
});

test('a stash and a bisect that the user makes meanwhile, on a detached HEAD, are left alone', async () => {
  const checkout = newRepository({ 'a.txt': 'a\n' });
  checkout.git('checkout', '--quiet', '--detach');
  const workspace = workspaceOn(checkout);

  await workspace.withTree(checkout.git('rev-parse', 'HEAD'), async (tree) => {
    const backup = await IgnoredFilesBackup.create(tree, workspace.folder);
    checkout.write({ 'a.txt': 'mine\n' });
    checkout.git('stash', '--quiet');
    checkout.git('bisect', 'start');
    expect(await backup.restore()).toEqual([]);
  });
  expect(checkout.git('show', 'stash:a.txt')).toBe('mine');
  expect(checkout.git('bisect', 'log')).toContain('git bisect start');
});
