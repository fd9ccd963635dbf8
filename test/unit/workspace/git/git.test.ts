import { expect, test } from 'vitest';
import { Git, type StartGit } from '../../../../src/workspace/git/git.ts';
import { GIT_ONLY, newRepository } from '../clone.ts';

test('`listWhere` joins an entry that comes in several pieces', async () => {
  const inPieces: StartGit = async (_args, _cwd, { onOutput }) => {
    for (const piece of ['a.js\0b.', 't', 's\0', 'c.ts\0']) onOutput?.(piece);
    return { exitCode: 0, stdout: '', stderr: '' };
  };
  expect(await new Git('.', {}, inPieces).listWhere([], (path) => path.endsWith('.ts'))).toEqual(['b.ts', 'c.ts']);
});

test('`listWhere` filters what git lists, and throws when git fails', async () => {
  const git = new Git(newRepository({ 'a.js': '', 'é.ts': '' }).root, GIT_ONLY);
  expect(await git.listWhere(['ls-files', '-z'], (path) => path.endsWith('.ts'))).toEqual(['é.ts']);
  await expect(git.listWhere(['ls-tree', '-z', 'absent'], () => true)).rejects.toThrow('git ls-tree failed');
});
