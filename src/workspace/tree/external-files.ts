// Fills a tree with the files that its commit only refers to: submodules and Git LFS files. Addresses are read only from
// the trusted base, so a change cannot make us fetch from another place, or send a token there.

import { join, posix } from 'node:path';
import { redact } from '../../text/redact.js';
import type { Git } from '../git/git.js';
import type { Remote } from '../git/repository.js';
import type { SubmoduleStore } from '../git/submodule-store.js';
import {
  type DeclaredSubmodule,
  type Gitlink,
  listGitlinks,
  readGitmodules,
  resolveSubmoduleUrl,
} from '../git/submodules.js';
import { toRealPath, tryLstat } from '../sandbox/paths.js';
import { fillLfsFiles, listLfsPointers } from './lfs-files.js';
import { isRealFolder, type SubmoduleTree, SubmoduleTrees } from './submodule-trees.js';
import type { Tree } from './tree.js';

export interface ExternalFilesOptions {
  /** Returns the trusted commit, which changes when a newer base is merged in. */
  base(): string;
  /** The user's or the job's clone. What it already has needs no download. */
  original: { git: Git; facts: { commonDir: string } };
  remote: Remote;
  store: SubmoduleStore;
  lfsStorage: string;
  /** Fetches only one LFS file of each repository, to learn whether its server answers. */
  isTrial?: boolean;
  warn(line: string): void;
}

/** The tree itself, or a submodule in it. */
interface Module {
  tree: SubmoduleTree;
  /** Its path from the top tree's root. Empty for that tree. */
  path: string;
  url: string;
  /** The commit whose `.gitmodules` and `.lfsconfig` are trusted, and a repository that has it. */
  trusted: { git: Git; commit: string } | undefined;
  /** Where the original clone keeps its git folder, if it has one. */
  localGitDir: string;
}

/** Whether one of these commits declares a submodule or an LFS file. */
export async function hasExternalFiles(git: Git, commits: string[]): Promise<boolean> {
  const search = ['grep', '--quiet', '--fixed-strings', '-e', 'filter=lfs', '-e', '[submodule', ...commits];
  const files = [':(top,glob)**/.gitattributes', ':(top).gitmodules'];
  return (await git.exec([...search, '--', ...files], { variables: { GIT_LITERAL_PATHSPECS: '0' } })).exitCode === 0;
}

const MAX_NAMED = 5;

export class ExternalFiles {
  /** A sentence for each submodule or group of LFS files that could not be had. */
  readonly missing = new Set<string>();
  /** The submodules' folders, nested ones included, whether or not they could be filled. */
  readonly #folders = new Set<string>();
  readonly #submodules: SubmoduleTrees;
  readonly #failedLfs = new Set<string>();
  /** True until the first update ends. Only until then is it certain that no command wrote what a folder holds. */
  #isUntouched = true;
  #stamp = '';
  #queue: Promise<void> = Promise.resolve();

  constructor(
    private readonly tree: Tree,
    private readonly options: ExternalFilesOptions,
  ) {
    const lfsStorage = { ours: options.lfsStorage, commands: join(tree.root, '.git/lfs') };
    this.#submodules = new SubmoduleTrees(options.store, lfsStorage);
  }

  /** What commands may read but not change. git runs in a submodule by itself, and obeys the settings there. */
  get readOnly(): string[] {
    return [this.options.store.folder, ...[...this.#folders].map((folder) => join(folder, '.git'))];
  }

  /** Makes the files match the tree's index, if that has changed. Call it before each command. */
  update(): Promise<void> {
    const updated = this.#queue.then(async () => {
      if (this.#stamp === this.#currentStamp()) return;
      await this.#fill(await this.#topModule());
      this.#isUntouched = false;
      this.#stamp = this.#currentStamp();
    });
    this.#queue = updated.catch(() => undefined);
    return updated;
  }

  /** Undoes what commands did in the submodules. */
  async reset(): Promise<void> {
    await this.#queue;
    await this.#submodules.resetAll();
    this.#stamp = '';
  }

  /** Leaves the submodules' folders as they were found. */
  async close(): Promise<void> {
    await this.#queue;
    await this.#submodules.closeAll();
  }

  async #topModule(): Promise<Module> {
    const { original, remote, base } = this.options;
    const origin = remote.url.includes(':') ? remote.url : await original.git.tryRun(['config', 'remote.origin.url']);
    const trusted = { git: this.tree.git, commit: base() };
    const url = origin || original.git.folder;
    return { tree: this.tree, path: '', url, trusted, localGitDir: original.facts.commonDir };
  }

  async #fill(module: Module): Promise<void> {
    await this.#fillLfs(module);
    const { trusted } = module;
    const declared = trusted ? await readGitmodules(trusted.git, trusted.commit) : [];
    for (const { path } of declared) if (path) this.#folders.add(join(module.tree.root, posix.join('/', path)));
    for (const link of await listGitlinks(module.tree.git)) {
      this.#folders.add(join(module.tree.root, link.path));
      const entry = declared.find(({ path }) => path?.replace(/\/$/, '') === link.path);
      const submodule = entry?.update === 'none' ? undefined : await this.#checkOut(module, link, entry);
      if (submodule) await this.#fill(submodule);
    }
  }

  async #checkOut(parent: Module, link: Gitlink, entry: DeclaredSubmodule | undefined): Promise<Module | undefined> {
    const { store, original } = this.options;
    const path = join(parent.path, link.path);
    const root = join(this.tree.root, path);
    if (!isRealFolder(root)) return undefined;
    const url = entry?.url && resolveSubmoduleUrl(entry.url, parent.url);
    const localGitDir = join(parent.localGitDir, 'modules', entry?.name ?? link.path);
    const inOriginal = join(original.git.folder, path, '.git');
    const mayReadOriginal = this.#isUntouched || toRealPath(original.git.folder) !== this.tree.root;
    const local = [...(mayReadOriginal ? [inOriginal] : []), localGitDir].filter((folder) => tryLstat(folder));

    const error = await store.fetch(link.commit, { local, url });
    if (error) {
      this.#noteMissing(`The submodule \`${path}\` is missing for the tests: ${error}.`);
      // Another commit's files must not be tested in its place.
      await this.#submodules.close(root);
      return undefined;
    }
    const wanted = { commit: link.commit, url: url || inOriginal, isUntouched: this.#isUntouched };
    const tree = await this.#submodules.checkOut(root, wanted);

    // The submodule's own addresses come from the commit that the base has there.
    const atBase = await parent.trusted?.git.tryRun(['rev-parse', '--verify', `${parent.trusted.commit}:${link.path}`]);
    const hasBase = atBase && entry && !(await store.fetch(atBase, { local, url }));
    const trusted = hasBase ? { git: store.git, commit: atBase } : undefined;
    return { tree, path, url: wanted.url, trusted, localGitDir };
  }

  async #fillLfs({ tree, path, url, trusted, localGitDir }: Module): Promise<void> {
    const { original, remote, lfsStorage: storage, isTrial } = this.options;
    const pointers = (await listLfsPointers(tree.git)).filter(({ oid }) => !this.#failedLfs.has(oid));
    if (pointers.length === 0) return;
    const serverUrl =
      (path ? undefined : await original.git.tryRun(['config', '--local', 'lfs.url'])) ??
      (await trusted?.git.tryRun(['config', '--no-includes', '--blob', `${trusted.commit}:.lfsconfig`, 'lfs.url']));
    const local = [localGitDir].filter((gitDir) => tryLstat(join(gitDir, 'lfs')));
    const { missing, why } = await fillLfsFiles(tree.git, pointers, {
      url,
      serverUrl,
      local,
      remote,
      storage,
      isTrial,
    });
    if (missing.length === 0) return;
    for (const { oid } of missing) this.#failedLfs.add(oid);
    const names = missing.slice(0, MAX_NAMED).map((pointer) => `\`${join(path, pointer.path)}\``);
    const more = missing.length > MAX_NAMED ? ` and ${missing.length - MAX_NAMED} more` : '';
    this.#noteMissing(`Git LFS files are only pointers for the tests (${names.join(', ')}${more}): ${why}.`);
  }

  #noteMissing(sentence: string): void {
    this.missing.add(redact(sentence));
    this.options.warn(redact(sentence));
  }

  #currentStamp(): string {
    const index = tryLstat(join(this.tree.gitDir, 'index'));
    return JSON.stringify([index?.ino, index?.size, index?.ctimeMs, this.options.base()]);
  }
}
