import { rmSync } from 'node:fs';
import { mkdtemp, realpath, rm } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { SETUP_ACTION_PATH } from '../core/config.js';
import { Stop } from '../core/stop.js';
import type { Git } from './git.js';

/** A folder with one commit checked out, in which a stage reads or works. */
export interface Tree {
  root: string;
  git: Git;
  /** What sandboxed code may read but not write, and what it may not see. */
  readOnly: string[];
  hidden: string[];
  /** Untracked files and folders that were there before the tree was opened. */
  spared: string[];
  head(): Promise<string>;
  /** Moves to a commit and removes all that was not there when the tree was opened. */
  reset(commit: string): Promise<void>;
  close(): Promise<void>;
}

/** Where a work tree keeps its state, and where it stands. The branch is `HEAD` when there is none. */
async function whereabouts(git: Git): Promise<Record<'gitDir' | 'commonDir' | 'commit' | 'branch', string>> {
  const asked = ['--path-format=absolute', '--git-dir', '--git-common-dir', 'HEAD', '--symbolic-full-name', 'HEAD'];
  const [gitDir = '', commonDir = '', commit = '', ref = ''] = (await git.run(['rev-parse', ...asked])).split('\n');
  return { gitDir, commonDir, commit, branch: ref.replace(/^refs\/heads\//, '') };
}

const untracked = (git: Git): Promise<string[]> => git.list(['ls-files', '-z', '--others', '--directory']);

async function sweep(git: Git, spared: string[]): Promise<void> {
  for (const path of await untracked(git)) {
    if (!spared.some((kept) => kept === path || (path.endsWith('/') && kept.startsWith(path)))) {
      await rm(join(git.folder, path), { recursive: true, force: true });
    }
  }
}

function treeAt(git: Git, commonDir: string, spared: string[]): Omit<Tree, 'close' | 'hidden'> {
  const root = git.folder;
  return {
    root,
    git,
    spared,
    readOnly: [join(root, '.git'), commonDir, join(root, SETUP_ACTION_PATH)],
    head: () => git.run(['rev-parse', 'HEAD']),
    async reset(commit) {
      await git.run(['checkout', '--quiet', '--force', '--detach', commit]);
      await sweep(git, spared);
    },
  };
}

/** A separate worktree, so that the user's checkout is never touched. There is no falling back to it. */
export async function openWorktree(clone: Git, folder: string, commit: string): Promise<Tree> {
  const root = join(await realpath(await mkdtemp(join(folder, 'tree-'))), basename(clone.folder));
  const { exitCode, stderr } = await clone.result(['worktree', 'add', '--quiet', '--detach', root, commit]);
  if (exitCode !== 0) {
    const mend = 'Mend what git names and run again. Your checkout has not been touched.';
    throw new Stop('usage', `A separate worktree could not be made: ${stderr.trim()}`, mend);
  }
  const { gitDir, commonDir } = await whereabouts(clone.at(root));
  const remove = (): void => {
    for (const path of [gitDir, root]) rmSync(path, { recursive: true, force: true, maxRetries: 3 });
  };
  // A second Ctrl-C ends the process at once, which must not leave an entry in the user's list of worktrees.
  process.once('exit', remove);
  return {
    ...treeAt(clone.inTree(root, gitDir), commonDir, []),
    hidden: [clone.folder],
    async close() {
      process.off('exit', remove);
      remove();
    },
  };
}

/** A commit that holds the uncommitted edits, or an empty string if there are none. */
async function editsIn(git: Git): Promise<string> {
  const edits = await git.attempt(['stash', 'create']);
  if (edits !== undefined) return edits;
  // It fails without a word if a file was only touched, as by an installer that writes the same lock file again.
  await git.run(['update-index', '-q', '--ignore-submodules', '--refresh']);
  return git.run(['stash', 'create']);
}

/**
 * A job's own checkout, where the set-up action may have installed things that point at this very folder.
 * Later steps run outside the sandbox, so it is put back as it was.
 */
export async function borrowCheckout(clone: Git, commit: string): Promise<Tree> {
  const original = await whereabouts(clone);
  const git = clone.inTree(await realpath(clone.folder), original.gitDir);
  const spared = await untracked(git);
  const edits = await editsIn(git);
  await git.run(['checkout', '--quiet', '--force', '--detach', commit]);
  return {
    ...treeAt(git, original.commonDir, spared),
    hidden: [],
    async close() {
      await git.run([
        'checkout',
        '--quiet',
        '--force',
        original.branch === 'HEAD' ? original.commit : original.branch,
        '--',
      ]);
      await sweep(git, spared);
      if (edits) await git.run(['stash', 'apply', '--quiet', edits]);
    },
  };
}
