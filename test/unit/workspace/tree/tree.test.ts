import { existsSync, rmSync, utimesSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { checkoutAt, cloneOf, newRepository, workspaceOn } from '../clone.ts';

describe.each([
  { kind: 'a borrowed checkout', inPlace: true },
  { kind: 'a worktree', inPlace: false },
])('$kind', ({ inPlace }) => {
  test('holds just the commit, and leaves the checkout as it was when the work fails', async () => {
    const checkout = newRepository({ a: 'first', '.gitignore': 'deps/\nout/\n' });
    const first = checkout.git('rev-parse', 'HEAD');
    checkout.commit({ a: 'second', b: 'second' });
    checkout.write({ b: 'edited by a setup step', 'deps/installed': '', untracked: '' });
    const before = checkout.state();

    const working = workspaceOn(checkout, { inPlace }).withTree(first, async ({ root }) => {
      const tree = checkoutAt(root);
      expect([tree.read('a'), existsSync(`${root}/b`), existsSync(`${root}/deps`)]).toEqual(['first', false, inPlace]);
      tree.write({ a: 'spoilt', 'out/built': '', 'new/file': '' });
      throw new Error('The work failed');
    });
    await expect(working).rejects.toThrow('The work failed');
    expect(checkout.state()).toEqual(before);
  });
});

test('a checkout can be borrowed after a setup step has written a file again as it was', async () => {
  const checkout = newRepository({ 'package-lock.json': '{}' });
  utimesSync(`${checkout.root}/package-lock.json`, 1e9, 1e9);
  const head = checkout.git('rev-parse', 'HEAD');
  expect(await workspaceOn(checkout, { inPlace: true }).withTree(head, (tree) => tree.head())).toBe(head);
});

test("a checkout is given back although its line endings make a file look edited, with a setup's real edits", async () => {
  const checkout = newRepository({ 'gradlew.bat': 'one\r\n', edited: 'one', deleted: 'one' });
  checkout.write({ '.gitattributes': '*.bat text eol=crlf\n', edited: 'two', staged: 'new' });
  checkout.git('add', '.gitattributes');
  checkout.git('commit', '--quiet', '--message', 'Name the line endings');
  checkout.git('add', 'staged');
  rmSync(`${checkout.root}/deleted`);
  utimesSync(`${checkout.root}/gradlew.bat`, 1e9, 1e9);
  const before = checkout.state();
  expect(before.status).toContain('gradlew.bat');
  await workspaceOn(checkout, { inPlace: true }).withTree(checkout.git('rev-parse', 'HEAD'), async () => {});
  utimesSync(`${checkout.root}/gradlew.bat`, 1e9, 1e9);
  expect([checkout.state(), checkout.read('gradlew.bat')]).toEqual([before, 'one\r\n']);
});

test('to check out a temporary commit and restore the tree, git reads only the files that differ', async () => {
  const checkout = newRepository({ '.gitattributes': '*.txt filter=spy\n', 'edited.txt': 'one', 'same.txt': 'one' });
  // git trusts what it has recorded of a file only if that is older than the record.
  utimesSync(`${checkout.root}/same.txt`, 1e9, 1e9);
  checkout.git('update-index', '--refresh');
  const workspace = workspaceOn(checkout, { inPlace: true });
  const head = checkout.git('rev-parse', 'HEAD');
  await workspace.withTree(head, async (tree) => {
    checkout.git('config', 'filter.spy.clean', 'echo %f >> .git/read; cat');
    checkout.write({ 'edited.txt': 'two' });
    expect(await workspace.tempCommits.withCheckedOut(tree, head, [], async () => checkout.read('edited.txt'))).toBe(
      'one',
    );
    expect(checkout.read('edited.txt')).toBe('two');
    expect(new Set(checkout.read('.git/read').trim().split('\n'))).toEqual(new Set(['edited.txt']));
  });
});

test('a local push runs no hook, and leaves a branch that is checked out alone', async () => {
  const checkout = newRepository({ a: 'first' });
  const next = checkout.commit({ a: 'second' });
  checkout.git('reset', '--hard', 'HEAD^');
  checkout.git('config', 'receive.denyCurrentBranch', 'updateInstead');
  checkout.write({ '.git/hooks/pre-receive': '#!/bin/sh\nexit 1\n' }, 0o755);
  const { repository } = workspaceOn(checkout);
  await repository.push(next, 'fix');
  await expect(repository.push(next, 'main')).rejects.toThrow('`main` is checked out');
  expect([checkout.git('rev-parse', 'fix'), checkout.read('a')]).toEqual([next, 'first']);
});

describe('fetching', () => {
  function originAndClone(...flags: string[]) {
    const origin = newRepository({ a: '0' });
    origin.commit({ a: '1' });
    const clone = cloneOf(origin, ...flags);
    const [, , , tip] = ['2', '3', '4', '5'].map((a) => origin.commit({ a }));
    const { repository } = workspaceOn(clone, { remote: { url: `file://${origin.root}` } });
    return { origin, clone, repository, tip, history: () => Number(clone.git('rev-list', '--count', tip)) };
  }

  test('a shallow clone gets only the history asked for', async () => {
    const { repository, tip, history } = originAndClone('--depth=1');
    expect(await repository.fetchBranch('main')).toBe(tip);
    expect(history()).toBe(1);
    await repository.fetchCommit(tip, 3);
    expect(history()).toBe(3);
  });

  test('a full clone stays full, and gains no ref', async () => {
    const { clone, repository, tip, history } = originAndClone();
    const refs = clone.git('for-each-ref');
    await repository.fetchBranch('main');
    await repository.fetchCommit(tip, 3);
    expect([history(), clone.git('rev-parse', '--is-shallow-repository')]).toEqual([6, 'false']);
    expect(clone.git('for-each-ref')).toBe(refs);
    await expect(repository.fetchBranch('absent')).rejects.toMatchObject({ reason: 'usage' });
  });

  test("a push never replaces somebody's commits", async () => {
    const { origin, clone, repository, tip } = originAndClone();
    origin.git('branch', 'fix');
    clone.git('config', 'user.name', 'Bot');
    clone.git('config', 'user.email', 'bot@example.com');
    await expect(repository.push(clone.commit({ a: 'ours' }), 'fix')).rejects.toMatchObject({ reason: 'overtaken' });
    expect(origin.git('rev-parse', 'fix')).toBe(tip);
  });
});
