import { readdir, realpath } from 'node:fs/promises';
import { join } from 'node:path';
import { Stop } from '../../core/stop.js';
import { withoutFilters } from '../git/filters.js';
import type { Git } from '../git/git.js';
import type { PrivateRepository } from '../git/private-repository.js';
import { removeFolder } from '../sandbox/folders.js';

/** A folder with one commit checked out, in which a stage reads or works. */
export interface Tree {
  root: string;
  /** Always run git on the tree through this, since `root/.git` may be the commands' throwaway copy. */
  git: Git;
  /** The folder with the tree's HEAD and index. */
  gitDir: string;
  /** The folder with its objects and settings. */
  commonDir: string;
  /** Untracked files and folders that existed before the tree was opened. A reset keeps them. */
  preexisting: string[];
  head(): Promise<string>;
  /** Checks out a commit, and removes every untracked file that is not preexisting. */
  reset(commit: string): Promise<void>;
  /**
   * Call this before a `reset` that must be as good as a new checkout. It also removes what git does not see, such as a
   * nested `.git`. It does nothing in a job's own checkout, whose files are not all ours.
   */
  wipe(): Promise<void>;
  close(): Promise<void>;
}

/** Reads a work tree's git folders, commit and branch. The branch is `HEAD` when it is detached. */
async function readCheckoutState(git: Git): Promise<Record<'gitDir' | 'commonDir' | 'commit' | 'branch', string>> {
  const args = ['--path-format=absolute', '--git-dir', '--git-common-dir', 'HEAD', '--symbolic-full-name', 'HEAD'];
  const [gitDir = '', commonDir = '', commit = '', ref = ''] = (await git.run(['rev-parse', ...args])).split('\n');
  return { gitDir, commonDir, commit, branch: ref.replace(/^refs\/heads\//, '') };
}

const listUntracked = (git: Git): Promise<string[]> => git.list(['ls-files', '-z', '--others', '--directory']);

async function removeUntracked(git: Git, preexisting: string[]): Promise<void> {
  for (const path of await listUntracked(git)) {
    if (!preexisting.some((kept) => kept === path || (path.endsWith('/') && kept.startsWith(path)))) {
      await removeFolder(join(git.folder, path));
    }
  }
}

/** Settings that check out every file, and keep the index in one plain file that can be copied. */
const FULL_CHECKOUT: [string, string][] = [
  ['core.sparseCheckout', 'false'],
  ['index.sparse', 'false'],
  ['core.splitIndex', 'false'],
];

function treeAt(git: Git, fields: Pick<Tree, 'gitDir' | 'commonDir' | 'preexisting'>): Omit<Tree, 'wipe' | 'close'> {
  return {
    ...fields,
    root: git.folder,
    git,
    head: () => git.run(['rev-parse', 'HEAD']),
    async reset(commit) {
      await git.run(['checkout', '--quiet', '--force', '--detach', commit]);
      await removeUntracked(git, fields.preexisting);
    },
  };
}

/** Opens a tree in a private repository. The user's checkout is never touched, not even as a fallback. */
export async function openPrivateTree(repository: PrivateRepository, commit: string): Promise<Tree> {
  const { gitDir, folder } = repository;
  const git = await withoutFilters(repository.git.withSettings(FULL_CHECKOUT));
  // A folder that cannot be removed should not fail the work.
  const close = () => removeFolder(folder).catch(() => undefined);
  const { exitCode, stderr } = await git.exec(['checkout', '--quiet', '--detach', commit]);
  if (exitCode !== 0) {
    await close();
    const remedy = 'Fix the problem that git reports, and run again. Your checkout has not been touched.';
    throw new Stop('usage', `A separate copy of the files could not be made: ${stderr.trim()}`, remedy);
  }
  const wipe = async (): Promise<void> => {
    for (const name of await readdir(git.folder)) if (name !== '.git') await removeFolder(join(git.folder, name));
  };
  return { ...treeAt(git, { gitDir, commonDir: gitDir, preexisting: [] }), wipe, close };
}

/** Checks out a commit of a new repository in a folder. The folder's other files count as preexisting. */
export async function openTreeInFolder(
  repository: Git,
  gitDir: string,
  commit: string,
): Promise<Omit<Tree, 'wipe' | 'close'>> {
  const git = await withoutFilters(repository.withSettings(FULL_CHECKOUT));
  await git.run(['checkout', '--quiet', '--force', '--detach', commit]);
  return treeAt(git, { gitDir, commonDir: gitDir, preexisting: await listUntracked(git) });
}

/** Creates a commit that holds the uncommitted edits. Returns an empty string if there are none. */
async function stashEdits(git: Git): Promise<string> {
  const edits = await git.tryRun(['stash', 'create']);
  if (edits !== undefined) return edits;
  // `stash create` fails silently if a file was only touched, as when an installer rewrites an unchanged lock file.
  await git.run(['update-index', '-q', '--ignore-submodules', '--refresh']);
  return git.run(['stash', 'create']);
}

/** The tracked files that a sparse checkout leaves out. */
async function listSkipped(git: Git): Promise<string[]> {
  const entries = await git.listWhere(['ls-files', '-z', '-t'], (entry) => entry.startsWith('S '));
  return entries.map((entry) => entry.slice(2));
}

/**
 * Uses a job's own checkout as the tree, because the setup action may have installed things that refer to its path.
 * Closing the tree restores the checkout, since later steps run outside the sandbox.
 */
export async function borrowCheckout(clone: Git, commit: string): Promise<Tree> {
  const { gitDir, commonDir, ...original } = await readCheckoutState(clone);
  const originalGit = await withoutFilters(clone.inTree(await realpath(clone.folder), gitDir));
  const git = originalGit.withSettings(FULL_CHECKOUT);
  const [preexisting, skipped] = await Promise.all([listUntracked(originalGit), listSkipped(originalGit)]);
  const edits = await stashEdits(originalGit);
  const input = skipped.map((path) => `${path}\0`).join('');
  if (skipped.length > 0) await git.run(['update-index', '--no-skip-worktree', '-z', '--stdin'], { input });
  await git.run(['checkout', '--quiet', '--force', '--detach', commit]);
  return {
    ...treeAt(git, { gitDir, commonDir, preexisting }),
    wipe: async () => {},
    async close() {
      // With the checkout's own settings, git makes a sparse checkout sparse again.
      const ref = original.branch === 'HEAD' ? original.commit : original.branch;
      await originalGit.run(['checkout', '--quiet', '--force', ref, '--']);
      await removeUntracked(originalGit, preexisting);
      if (!edits) return;
      // Not `stash apply`, which refuses if a file always looks edited, as one does that was committed with other line
      // endings than its attributes name. The second parent holds the index.
      await originalGit.run(['read-tree', '--reset', '-u', edits]);
      await originalGit.run(['read-tree', '--reset', `${edits}^2`]);
    },
  };
}
