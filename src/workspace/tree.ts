import { realpath } from 'node:fs/promises';
import { join } from 'node:path';
import { Stop } from '../core/stop.js';
import type { Git } from './git.js';
import type { PrivateRepository } from './private-repository.js';
import { removeFolder } from './sandbox/folders.js';

/** A folder with one commit checked out, in which a stage reads or works. */
export interface Tree {
  root: string;
  /** The only way to run git on the tree: what lies at `root/.git` may be the commands' throw-away copy. */
  git: Git;
  /** Where `git` keeps its HEAD and index, and where its objects and settings. */
  gitDir: string;
  commonDir: string;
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
      await removeFolder(join(git.folder, path));
    }
  }
}

/** A tree is always whole, and its index is one plain file that can be copied. */
const WHOLE_TREE: [string, string][] = [
  ['core.sparseCheckout', 'false'],
  ['index.sparse', 'false'],
  ['core.splitIndex', 'false'],
];

function treeAt(git: Git, place: Pick<Tree, 'gitDir' | 'commonDir' | 'spared'>): Omit<Tree, 'close'> {
  return {
    ...place,
    root: git.folder,
    git,
    head: () => git.run(['rev-parse', 'HEAD']),
    async reset(commit) {
      await git.run(['checkout', '--quiet', '--force', '--detach', commit]);
      await sweep(git, place.spared);
    },
  };
}

/** A tree in a private repository, so that the user's checkout is never touched. There is no falling back to it. */
export async function openPrivateTree(repository: PrivateRepository, commit: string): Promise<Tree> {
  const { gitDir, folder } = repository;
  const git = repository.git.withSettings(WHOLE_TREE);
  // What will not go is no reason to fail the work.
  const close = () => removeFolder(folder).catch(() => undefined);
  const { exitCode, stderr } = await git.result(['checkout', '--quiet', '--detach', commit]);
  if (exitCode !== 0) {
    await close();
    const remedy = 'Fix what git names and run again. Your checkout has not been touched.';
    throw new Stop('usage', `A separate copy of the files could not be made: ${stderr.trim()}`, remedy);
  }
  return { ...treeAt(git, { gitDir, commonDir: gitDir, spared: [] }), close };
}

/** A commit that holds the uncommitted edits, or an empty string if there are none. */
async function editsIn(git: Git): Promise<string> {
  const edits = await git.attempt(['stash', 'create']);
  if (edits !== undefined) return edits;
  // It fails without a word if a file was only touched, as by an installer that writes the same lock file again.
  await git.run(['update-index', '-q', '--ignore-submodules', '--refresh']);
  return git.run(['stash', 'create']);
}

/** The tracked files that a sparse checkout leaves out. */
async function skippedIn(git: Git): Promise<string[]> {
  const entries = await git.list(['ls-files', '-z', '-t']);
  return entries.filter((entry) => entry.startsWith('S ')).map((entry) => entry.slice(2));
}

/**
 * A job's own checkout, where the set-up action may have installed things that point at this very folder.
 * Later steps run outside the sandbox, so it is put back as it was.
 */
export async function borrowCheckout(clone: Git, commit: string): Promise<Tree> {
  const { gitDir, commonDir, ...original } = await whereabouts(clone);
  const asItWas = clone.inTree(await realpath(clone.folder), gitDir);
  const git = asItWas.withSettings(WHOLE_TREE);
  const [spared, skipped] = await Promise.all([untracked(asItWas), skippedIn(asItWas)]);
  const edits = await editsIn(asItWas);
  const input = skipped.map((path) => `${path}\0`).join('');
  if (skipped.length > 0) await git.run(['update-index', '--no-skip-worktree', '-z', '--stdin'], { input });
  await git.run(['checkout', '--quiet', '--force', '--detach', commit]);
  return {
    ...treeAt(git, { gitDir, commonDir, spared }),
    async close() {
      // With its own settings, git leaves out again what a sparse checkout left out.
      const ref = original.branch === 'HEAD' ? original.commit : original.branch;
      await asItWas.run(['checkout', '--quiet', '--force', ref, '--']);
      await sweep(asItWas, spared);
      if (edits) await asItWas.run(['stash', 'apply', '--quiet', edits]);
    },
  };
}
