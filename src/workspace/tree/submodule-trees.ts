import { rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Git } from '../git/git.js';
import { FETCH_ONE_COMMIT, type SubmoduleStore } from '../git/submodule-store.js';
import { readGitmodules, resolveSubmoduleUrl } from '../git/submodules.js';
import { removeFolder } from '../sandbox/folders.js';
import { listPaths, readTextOrEmpty, toRealPath, tryLstat } from '../sandbox/paths.js';
import { borrowCheckout, openTreeInFolder, type Tree } from './tree.js';

export type SubmoduleTree = Omit<Tree, 'wipe'>;

interface OpenSubmodule {
  tree: SubmoduleTree;
  commit: string;
  /** The content of its `.git`, to notice when a reset of the outer tree has emptied or removed the folder. */
  dotGit: string | undefined;
}

/** The work trees of one tree's submodules, by folder. Their commits must be in the store. */
export class SubmoduleTrees {
  readonly #open = new Map<string, OpenSubmodule>();
  /** A folder keeps its repository, so that a restored copy of the folder still belongs to it. */
  readonly #repositories = new Map<string, { git: Git; gitDir: string }>();

  constructor(
    private readonly store: SubmoduleStore,
    /** Where git-lfs keeps files when we run it, and when a command does. */
    private readonly lfsStorage: { ours: string; commands: string },
  ) {}

  /** Checks a commit out, unless it is there already. `isUntouched` says that no command has run yet. */
  async checkOut(root: string, wanted: { commit: string; url: string; isUntouched: boolean }): Promise<SubmoduleTree> {
    const { commit, url, isUntouched } = wanted;
    const open = this.#stillOpen(root);
    let tree = open?.tree;
    if (tree && open?.commit !== commit) {
      await this.#copyCommit(tree.git, commit);
      await tree.git.run(['checkout', '--quiet', '--force', '--detach', commit]);
    } else if (!tree && isUntouched && tryLstat(join(root, '.git'))) {
      // The job has checked this one out itself.
      const git = this.store.git.inTree(root, join(root, '.git'));
      await this.#copyCommit(git, commit);
      tree = await borrowCheckout(git, commit);
    } else if (!tree) {
      // A scratch clone starts with a copy of what is installed in the user's submodule, which is kept.
      if (!isUntouched) await emptyIfReal(root);
      tree = await this.#create(root, commit, url);
    }
    this.#open.set(root, { tree, commit, dotGit: readDotGit(root) });
    return tree;
  }

  /** Undoes what commands did in the submodules, which a reset of the outer tree does not enter. */
  async resetAll(): Promise<void> {
    for (const [root, { commit }] of this.#open) await this.#stillOpen(root)?.tree.reset(commit);
  }

  /** Leaves a submodule's folder as it was found. */
  async close(root: string): Promise<void> {
    await this.#stillOpen(root)?.tree.close();
    this.#open.delete(root);
  }

  async closeAll(): Promise<void> {
    const innermostFirst = [...this.#open.keys()].sort().reverse();
    for (const root of innermostFirst) await this.close(root);
  }

  async #create(root: string, commit: string, url: string): Promise<SubmoduleTree> {
    const repository = this.#repositories.get(root) ?? (await this.#createRepository(root, commit, url));
    this.#repositories.set(root, repository);
    await rm(join(root, '.git'), { recursive: true, force: true });
    await writeFile(join(root, '.git'), `gitdir: ${repository.gitDir}\n`, { flag: 'wx' });
    const git = repository.git.withSettings([['lfs.storage', this.lfsStorage.ours]]);
    return { ...(await openTreeInFolder(git, repository.gitDir, commit)), close: () => emptyIfReal(root) };
  }

  /** Commands can only read it, so it already has the settings that `git submodule update --init` would write. */
  async #createRepository(root: string, commit: string, url: string): Promise<{ git: Git; gitDir: string }> {
    const nested = (await readGitmodules(this.store.git, commit)).flatMap((entry): [string, string][] => [
      [`submodule.${entry.name}.active`, 'true'],
      [`submodule.${entry.name}.url`, resolveSubmoduleUrl(entry.url ?? '', url)],
    ]);
    return this.store.createRepository(root, [
      ['remote.origin.url', url],
      ['lfs.storage', this.lfsStorage.commands],
      ...nested,
    ]);
  }

  async #copyCommit(git: Git, commit: string): Promise<void> {
    if ((await git.tryRun(['cat-file', '-e', `${commit}^{commit}`])) !== undefined) return;
    await git.run([...FETCH_ONE_COMMIT, this.store.gitDir, commit]);
  }

  #stillOpen(root: string): OpenSubmodule | undefined {
    const open = this.#open.get(root);
    return open && isRealFolder(root) && readDotGit(root) === open.dotGit ? open : undefined;
  }
}

function readDotGit(root: string): string | undefined {
  const stats = tryLstat(join(root, '.git'));
  return stats && (stats.isFile() ? readTextOrEmpty(join(root, '.git')) : '');
}

/** Whether this is a folder with no symlink in its path, which a command could have put there. */
export function isRealFolder(path: string): boolean {
  return Boolean(tryLstat(path)?.isDirectory()) && toRealPath(path) === path;
}

async function emptyIfReal(folder: string): Promise<void> {
  if (isRealFolder(folder)) await Promise.all(listPaths(folder).map(removeFolder));
}
