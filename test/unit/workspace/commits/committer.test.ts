import { rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { CommitRefused, type CommitRules, Committer } from '../../../../src/workspace/commits/committer.ts';
import type { StartGit } from '../../../../src/workspace/git/git.ts';
import { borrowCheckout } from '../../../../src/workspace/tree/tree.ts';
import { launchGit } from '../../../support/launcher.ts';
import { type Files, newRepository, workspaceOn } from '../clone.ts';

async function committerOn(files: Files, rules: Partial<CommitRules> = {}) {
  const checkout = newRepository(files);
  const calls: string[][] = [];
  const startGit: StartGit = (args, ...rest) => {
    calls.push(args);
    return launchGit(args, ...rest);
  };
  const tree = await borrowCheckout(workspaceOn(checkout, { startGit }).repository.git, 'HEAD');
  const committer = new Committer(tree, { planned: [], subject: (subject) => subject, signOff: false, ...rules });
  return {
    ...checkout,
    calls,
    committer,
    committed: () => checkout.git('show', '--name-status', '--format=').split('\n'),
  };
}

test('a commit holds the named files and no others, even staged ones', async () => {
  const { root, git, write, committer, committed } = await committerOn({ a: '1', b: '1', gone: '1' });
  write({ a: '2', b: '2', '*': 'not a glob', staged: '1' });
  git('add', 'staged');
  rmSync(join(root, 'gone'));
  await committer.commit('Change a', [join(root, 'a'), './gone', '*']);
  expect(committed()).toEqual(['A\t*', 'M\ta', 'D\tgone']);
  expect(await committer.listUncommitted()).toEqual(['b', 'staged']);
});

test('one path that may not be committed refuses the whole commit, with the reason', async () => {
  const files = { a: '1', 'src/b': '1', 'lib/c': '1', '.gitignore': '.env\n', '.gitattributes': '*.psd filter=lfs\n' };
  const { root, git, write, committer } = await committerOn(files);
  const before = git('rev-parse', 'HEAD');
  write({
    a: '2',
    '.env': '',
    'a.orig': '',
    'repro.js': '',
    'x.psd': '',
    '.github/workflows/ci.yml': '',
    'src/c': '2',
  });
  rmSync(join(root, 'lib'), { recursive: true });
  symlinkSync('src', join(root, 'lib'));
  const refusals = {
    '.': 'is a folder',
    src: 'is a folder',
    '.env': 'is ignored',
    'a.orig': 'looks like a scratch file',
    'repro.js': 'looks like a scratch file',
    'x.psd': 'Git LFS',
    '.github/workflows/ci.yml': 'is protected',
    '.git/config': 'is not in the checkout',
    '../other': 'is not in the checkout',
    'lib/b': 'behind a link',
    'lib/c': 'git refused',
    absent: 'does not exist',
  };
  for (const [path, why] of Object.entries(refusals)) {
    const refusal = await committer.commit('Change', ['a', path]).catch((error) => error);
    expect(refusal, path).toBeInstanceOf(CommitRefused);
    expect(refusal.message).toContain(why);
  }
  await expect(committer.commit('Change', ['src/b'])).rejects.toThrow('no changes');
  expect(git('rev-parse', 'HEAD')).toBe(before);
});

test('git is run no more often for a hundred files than for two, and those that may not be committed can be skipped', async () => {
  const { write, calls, committer, committed } = await committerOn({ a: '1', '.gitignore': '.env\n' });
  async function callsFor(count: number): Promise<number> {
    const added = Array.from({ length: count - 1 }, (_, index) => [`${count}/file${index}`, '1']);
    const files = Object.fromEntries([['a', `${count}`], ['.env', ''], ...added]);
    write(files);
    calls.length = 0;
    await committer.commitAllowed('Change', Object.keys(files));
    expect(committed()).toHaveLength(count);
    return calls.length;
  }
  expect(await callsFor(100)).toBe(await callsFor(2));
});

test('a file that looks like scratch is allowed if the plan names it', async () => {
  const { write, committer, committed } = await committerOn({ a: '1' }, { planned: ['debug.js'] });
  write({ 'debug.js': '' });
  await committer.commit('Add', ['debug.js']);
  expect(committed()).toEqual(['A\tdebug.js']);
});

test('no hook runs, and the message can neither close an issue nor skip CI', async () => {
  const { git, write, committer } = await committerOn({ a: '1' });
  const hooks = ['pre-commit', 'prepare-commit-msg', 'commit-msg', 'post-commit', 'reference-transaction'];
  write(Object.fromEntries(hooks.map((hook) => [`.git/hooks/${hook}`, '#!/bin/sh\ntouch hooked; exit 1\n'])), 0o755);
  write({ a: '2' });
  await committer.commit('#1 is fixed [skip ci]\nFixes #2, closes octo/other#3', ['a']);
  expect(await committer.listUncommitted()).toEqual([]);
  expect(git('log', '-1', '--format=%s')).toMatch(/^#\u200b1 is fixed/);
  expect(git('log', '-1', '--format=%b')).toContain('other#3');
  expect(git('log', '-1', '--format=%B')).not.toMatch(/fixes #2|closes octo|\[skip ci]/i);
});

test('a fixture may look like a scratch file, and a virtual environment that is not ignored is no oversight', async () => {
  const { write, committer, committed } = await committerOn({ a: '1' });
  const fixtures = ['pkg/testdata/truncated.log', 'src/test/resources/a.tmp', 'tests/cases/logs/patch.orig'];
  const scratch = ['run.log', 'tests/out.log', 'testdata/.a.swp', '.venv/lib/a.py'];
  const installed = ['env/pyvenv.cfg', 'env/lib/a.py', 'src/__pycache__/a.pyc'];
  write(Object.fromEntries([...fixtures, ...scratch, ...installed].map((path) => [path, '1'])));
  for (const path of scratch) await expect(committer.commit('Add', [path])).rejects.toThrow('scratch file');
  await committer.commit('Add fixtures', fixtures);
  expect(committed()).toEqual(fixtures.map((path) => `A\t${path}`));
  expect(await committer.listUncommitted()).toEqual(['run.log', 'testdata/.a.swp', 'tests/out.log']);
});
