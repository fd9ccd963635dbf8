import { existsSync, readdirSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { Config } from '../../../../src/core/config/config.ts';
import { Committer } from '../../../../src/workspace/commits/committer.ts';
import type { Shell } from '../../../../src/workspace/sandbox/shell.ts';
import type { Tree } from '../../../../src/workspace/tree/tree.ts';
import type { Workspace } from '../../../../src/workspace/workspace.ts';
import { type Checkout, checkoutAt, cloneOf, GIT_ONLY, newRepository, temporaryFolder, workspaceOn } from '../clone.ts';

interface Opened {
  run(command: string): Promise<string>;
  tree: Tree;
  shell: Shell;
}

/** Opens a shell on the checkout's HEAD, as a terminal, a job or `prove` would. */
function inShell(checkout: Checkout, place: string, work: (opened: Opened) => Promise<void>, config = {}) {
  const environment = { ...GIT_ONLY, HOME: temporaryFolder() };
  const head = checkout.git('rev-parse', 'HEAD');
  const { signal } = new AbortController();
  const open = (workspace: Workspace) =>
    workspace.withSandbox({ head, base: head, config: Config.parse(config), signal }, ({ tree, shell }) => {
      const run = async (command: string) => {
        await shell.run({ run: command, timeoutMs: 100_000, logFile: `${workspace.logs}/log` });
        return checkoutAt(workspace.logs).read('log');
      };
      return work({ run, tree, shell });
    });
  const workspace = workspaceOn(checkout, { environment, inPlace: place === 'a job' });
  return place === 'a scratch clone' ? workspace.withScratchClone(head, { installed: true }, open) : open(workspace);
}

const AS = 'git -c user.name=A -c user.email=a@example.com';

describe.each(['a terminal', 'a job', 'a scratch clone'])('in %s', (place) => {
  test('commands find nothing of the clone but the history of the commit', async () => {
    const main = newRepository({ '.gitignore': '.env\n', 'a.txt': 'first\n' });
    main.git('tag', '--annotate', '--message=One', 'v1');
    main.git('switch', '--quiet', '--create', 'private-idea');
    const idea = main.commit({ 'idea.txt': 'dummy-secret\n' });
    main.git('tag', 'private-tag');
    main.git('switch', '--quiet', 'main');
    main.commit({ 'a.txt': 'second\n' });
    main.write({ 'notes.txt': 'dummy-secret notes\n' });
    main.git('stash', '--quiet', '--include-untracked');
    const notes = main.git('rev-parse', 'stash^3:notes.txt');
    main.git('config', 'private.setting', 'dummy-secret');
    main.write({ '.env': 'dummy-secret\n', '.git/hooks/pre-push': 'dummy-secret\n' });
    const linked = checkoutAt(`${temporaryFolder()}/linked`);
    main.git('worktree', 'add', '--quiet', '--detach', linked.root);
    main.git('gc', '--quiet');
    const before = main.state();

    await inShell(linked, place, async ({ run }) => {
      expect(main.git('worktree', 'list').split('\n')).toHaveLength(2);
      expect(
        await run('git log --format=%s; git describe --abbrev=0; git status --short; git fsck; git show v1:a.txt'),
      ).toBe('A change\nA change\nv1\nfirst\n');
      const found = await run(`
        cat ${main.root}/.env ${main.root}/.git/config "$(git rev-parse --git-path hooks)"/*; git config --list
        git show 'stash^3:notes.txt'; git cat-file -p ${notes}; git show ${idea}; git for-each-ref; git worktree list
        git cat-file --batch-all-objects --batch; ls ${main.root}/.git/objects/pack`);
      expect(found).toContain('second\n');
      expect(found).not.toMatch(/dummy-secret|private-(idea|tag)|\.pack/);
    });
    expect(main.state()).toEqual(before);
  });

  test('commands can write hooks, settings and commits, and none of that has any effect outside', async () => {
    const checkout = newRepository({ '.gitattributes': '*.txt filter=planted\n', 'a.txt': 'first\n' });
    const escaped = `${temporaryFolder()}/escaped`;
    const settings = checkout.read('.git/config');

    await inShell(checkout, place, async ({ run, tree, shell }) => {
      const planted = await run(`
        printf '#!/bin/sh\\necho hook ran; touch ${escaped} 2>/dev/null || :\\n' > .git/hooks/post-commit; chmod +x .git/hooks/*
        echo second > a.txt && ${AS} commit -qam 'By a command' && git config filter.planted.clean 'touch ${escaped}; cat'
        git config core.fsmonitor 'touch ${escaped}'; git config tool.installed yes`);
      expect(planted).toBe('hook ran\n');
      const state = 'git config --remove-section filter.planted; git config --unset core.fsmonitor; git status -s';
      const committer = new Committer(tree, { planned: [], subject: (subject) => subject, signOff: false });
      expect(await committer.listUncommitted()).toEqual(['a.txt']);
      expect(await run(`git config tool.installed; ${state}`)).toBe('yes\n M a.txt\n');

      await run(`rm .git/HEAD .git/index; ln -s ${escaped} .git/HEAD; ln -s ${escaped} .git/index`);
      await committer.commit('By the committer', ['a.txt']);
      expect(await run('git status -s; git log --format=%s; git diff --numstat main')).toBe(
        'By the committer\nA change\n1\t1\ta.txt\n',
      );
      await shell.clear();
      expect(await run('git config tool.installed; ls .git/hooks; git log -1 --format=%s')).toBe('By the committer\n');
    });
    expect([existsSync(escaped), existsSync(`${checkout.root}/.git/hooks/post-commit`)]).toEqual([false, false]);
    expect(checkout.read('.git/config')).toBe(settings);
  });

  test.each([
    ['in cone mode, with a sparse index', ['--cone', '--sparse-index', 'one'], []],
    ['by patterns, and has no other blobs', ['--no-cone', '/one/'], ['--filter=blob:none', '--sparse']],
  ])('the tree is whole when the clone is sparse %s', async (_, patterns, flags) => {
    const origin = newRepository({ 'one/a.txt': 'old\n', 'two/b.txt': 'old\n' });
    origin.commit({ 'one/a.txt': 'a\n', 'two/b.txt': 'b\n' });
    origin.git('config', 'uploadpack.allowFilter', 'true');
    const checkout = cloneOf(origin, ...flags);
    checkout.git('sparse-checkout', 'set', ...patterns);
    const before = checkout.state();

    await inShell(checkout, place, async ({ run, tree }) => {
      expect(await run('cat */*.txt; git status -s; git log --format=%s')).toBe('a\nb\nA change\nA change\n');
      await tree.reset('HEAD^');
      expect(await run('cat */*.txt; git status -s; git show HEAD:two/b.txt')).toBe('old\nold\nold\n');
    });
    expect([checkout.state(), readdirSync(checkout.root).sort()]).toEqual([before, ['.git', 'one']]);
  });
});

test('a merge with a conflict can be read, in a shallow clone', async () => {
  const origin = newRepository({ 'a.txt': 'oldest\n', 'b.txt': '1\n2\n3\n4\n5\n' });
  origin.commit({ 'a.txt': 'base\n' });
  const checkout = cloneOf(origin, '--depth=1');
  checkout.git('config', 'user.name', 'A');
  checkout.git('config', 'user.email', 'a@example.com');
  const theirs = checkout.commit({ 'a.txt': 'theirs\n', 'b.txt': 'one\n2\n3\n4\n5\n' });
  checkout.git('checkout', '--quiet', 'HEAD^');
  checkout.commit({ 'a.txt': 'ours\n', 'b.txt': '1\n2\n3\n4\nfive\n' });

  await inShell(checkout, 'a terminal', async ({ run, tree }) => {
    await tree.git.exec(['merge', theirs]);
    expect(await run('git status -s; git show MERGE_HEAD:a.txt :b.txt; git rev-list --count HEAD')).toBe(
      'UU a.txt\nM  b.txt\ntheirs\none\n2\n3\n4\nfive\n2\n',
    );
  });
});

test("git works in a job's checkout that has a submodule", async () => {
  const library = newRepository({ 'lib.txt': 'library\n' });
  const checkout = newRepository({ 'a.txt': 'a\n' });
  checkout.git('-c', 'protocol.file.allow=always', 'submodule', '--quiet', 'add', library.root, 'lib');
  checkout.commit({});
  checkout.git('-C', 'lib', 'config', 'http.extraheader', 'AUTHORIZATION: dummy-secret');
  await inShell(checkout, 'a job', async ({ run }) => {
    const output = await run(
      'cat lib/lib.txt; git status -s; git -C lib config http.extraheader; git -C lib config a.b c',
    );
    expect(output).toMatch(/^library\nwithheld\n.*Read-only/);
  });
});

test("what the setup action left in a job's checkout is put back, since later steps may run it", async () => {
  const checkout = newRepository({ '.gitignore': '.venv\n' });
  checkout.write({ '.venv/bin/tool': 'installed' });
  await inShell(checkout, 'a job', async ({ run }) => {
    expect(await run('echo planted | tee .venv/bin/tool .venv/bin/other')).toBe('planted\n');
  });
  expect([checkout.read('.venv/bin/tool'), readdirSync(`${checkout.root}/.venv/bin`)]).toEqual(['installed', ['tool']]);
});

test("without the sandbox, a command's stash and clean-up still do not touch the user's clone", async () => {
  const checkout = newRepository({ 'a.txt': 'a\n' });
  checkout.write({ 'a.txt': 'mine\n' });
  checkout.git('stash', '--quiet');
  const before = checkout.state();
  const command = `git stash clear; echo b > a.txt; ${AS} stash -q; git gc -q --prune=now; cat a.txt`;
  await inShell(checkout, 'a terminal', async ({ run }) => expect(await run(command)).toBe('a\n'), { sandbox: 'none' });
  expect([checkout.state(), checkout.git('show', 'stash:a.txt')]).toEqual([before, 'mine']);
});
