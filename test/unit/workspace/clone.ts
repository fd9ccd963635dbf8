// Helpers that give one test a real repository and a workspace on it.
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { onTestFinished } from 'vitest';
import { Workspace, type WorkspaceOptions } from '../../../src/workspace/workspace.ts';
import { launchSync } from '../../support/launcher.ts';

export const PRODUCT = fileURLToPath(new URL('../../..', import.meta.url));

/** An environment without the developer's own git settings. */
export const GIT_ONLY = { PATH: process.env.PATH, GIT_CONFIG_GLOBAL: '/dev/null', GIT_CONFIG_NOSYSTEM: '1' };

export type Files = Record<string, string | Buffer>;

export function temporaryFolder(): string {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'fix-issue-test-')));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true, maxRetries: 3 }));
  return folder;
}

export function checkoutAt(root: string) {
  const git = (...args: string[]) => {
    const { exitCode, stdout, stderr } = launchSync(['git', ...args], { cwd: root, env: GIT_ONLY });
    if (exitCode !== 0) throw new Error(`git ${args.join(' ')} failed: ${stderr}`);
    return stdout.toString().trimEnd();
  };
  const write = (files: Files, mode?: number) => {
    for (const [path, content] of Object.entries(files)) {
      mkdirSync(dirname(join(root, path)), { recursive: true });
      writeFileSync(join(root, path), content, { mode });
    }
  };
  return {
    root,
    git,
    write,
    read: (path: string) => readFileSync(join(root, path), 'utf8'),
    commit(files: Files) {
      write(files);
      git('add', '--all');
      git('commit', '--quiet', '--message', 'A change');
      return git('rev-parse', 'HEAD');
    },
    /** Everything that a user would notice in their checkout. */
    state: () => ({
      head: git('rev-parse', 'HEAD', '--symbolic-full-name', 'HEAD'),
      status: git('status', '--porcelain', '--ignored', '--untracked-files=all'),
      staged: git('diff', '--cached'),
      edits: git('diff'),
      worktrees: git('worktree', 'list', '--porcelain'),
      stash: git('stash', 'list'),
    }),
  };
}
export type Checkout = ReturnType<typeof checkoutAt>;

export function newRepository(files: Files): Checkout {
  const checkout = checkoutAt(temporaryFolder());
  checkout.git('init', '--quiet', '--initial-branch=main', '--template=');
  const user = '[user]\nname = Ada\nemail = ada@example.com\n[maintenance]\nauto = false\n';
  writeFileSync(join(checkout.root, '.git/config'), user, { flag: 'a' });
  checkout.commit(files);
  return checkout;
}

export function cloneOf({ root }: Checkout, ...flags: string[]): Checkout {
  const clone = checkoutAt(temporaryFolder());
  clone.git('clone', '--quiet', '--template=', ...flags, `file://${root}`, '.');
  return clone;
}

export function workspaceOn({ root }: Checkout, options: Partial<WorkspaceOptions> = {}): Workspace {
  return new Workspace({
    clone: root,
    folder: temporaryFolder(),
    product: PRODUCT,
    remote: { url: '.' },
    identity: { name: 'Bot', email: 'bot@example.com' },
    inPlace: false,
    hosted: false,
    environment: GIT_ONLY,
    ...options,
  });
}
