import { mkdtemp, realpath, rm, symlink } from 'node:fs/promises';
import { join } from 'node:path';
import { LFS_FILTER } from './filters.js';
import type { Git } from './git.js';
import { type Remote, tokenSettings } from './repository.js';
import { withNetworkRetries } from './retry.js';
import { urlOnServer, withoutUrlLogin } from './submodules.js';

export const FETCH_ONE_COMMIT =
  'fetch --quiet --depth=1 --no-tags --no-write-fetch-head --no-recurse-submodules --'.split(' ');

/**
 * For a URL that a repository names. As with `git submodule`, it cannot be a local path or a program, and SSH fails
 * instead of asking a question.
 */
export const FOR_DECLARED_URL = { GIT_PROTOCOL_FROM_USER: '0', SSH_ASKPASS_REQUIRE: 'force', SSH_ASKPASS: 'false' };

/**
 * Holds the submodule commits that a run has fetched, so that each is fetched once. Commands can read its folder, so it
 * has no credentials, and no objects but those of the commits themselves.
 */
export class SubmoduleStore {
  /** The result of each fetch, by commit and URL. */
  readonly #fetches = new Map<string, Promise<string | undefined>>();
  #queue: Promise<unknown> = Promise.resolve();

  private constructor(
    readonly folder: string,
    readonly git: Git,
    private readonly options: { remote: Remote; objectFormat: string },
  ) {}

  static async create(git: Git, options: { parent: string; remote: Remote; objectFormat: string }) {
    const folder = await realpath(await mkdtemp(join(options.parent, 'submodules-')));
    const store = new SubmoduleStore(folder, git.inTree(folder, join(folder, 'store')), options);
    await store.#init(store.git);
    return store;
  }

  get gitDir(): string {
    return join(this.folder, 'store');
  }

  /** Fetches a commit from one of the local repositories, or else from `url`. Returns git's error if it cannot be had. */
  fetch(commit: string, sources: { local: string[]; url: string | undefined }): Promise<string | undefined> {
    const key = `${commit} ${sources.url}`;
    // One at a time, since each fetch locks the list of shallow commits.
    const fetched = this.#fetches.get(key) ?? this.#queue.then(() => this.#fetch(commit, sources));
    this.#fetches.set(key, fetched);
    this.#queue = fetched.catch(() => undefined);
    return fetched;
  }

  /** Creates a repository on the store's objects for the work tree at `root`. */
  async createRepository(root: string, settings: [string, string][]): Promise<{ git: Git; gitDir: string }> {
    const gitDir = await mkdtemp(join(this.folder, 'module-'));
    const git = this.git.inTree(root, gitDir);
    await this.#init(git);
    await rm(join(gitDir, 'objects'), { recursive: true });
    for (const name of ['objects', 'shallow']) await symlink(join(this.gitDir, name), join(gitDir, name));
    await git.tryRun(['config', '--unset', 'core.worktree']);
    if (git.hasLfs) await git.run(['config', 'filter.lfs.process', LFS_FILTER]);
    for (const [key, value] of settings) await git.run(['config', '--', key, withoutUrlLogin(value)]);
    return { git, gitDir };
  }

  async #fetch(commit: string, { local, url }: { local: string[]; url: string | undefined }) {
    const { git } = this;
    const fetchFrom = (source: string) => [...FETCH_ONE_COMMIT, source, commit];
    if ((await git.tryRun(['cat-file', '-e', `${commit}^{commit}`])) !== undefined) return undefined;
    for (const folder of local) if ((await git.tryRun(fetchFrom(folder))) !== undefined) return undefined;
    if (!url) return "it is not in the base branch's `.gitmodules`";

    const { remote } = this.options;
    const call = { variables: FOR_DECLARED_URL };
    const onServer = remote.token && urlOnServer(url, remote);
    // GitLab redirects a URL that lacks `.git`.
    const withToken = onServer && remote.server ? onServer.replace(/(\.git)?\/?$/, '.git') : onServer;
    const first = withToken ? git.withSettings(tokenSettings(withToken, remote)) : git;
    const { exitCode, stderr } = await withNetworkRetries(() => first.exec(fetchFrom(withToken || url), call));
    // The user's own credentials may reach what the token does not.
    if (exitCode === 0 || (withToken && (await git.tryRun(fetchFrom(url), call)) !== undefined)) return undefined;
    return `${withoutUrlLogin(url)} answered "${stderr.trim().split('\n')[0]?.slice(0, 200)}"`;
  }

  #init(git: Git): Promise<string> {
    return git.run(['init', '--quiet', '--template=', `--object-format=${this.options.objectFormat}`]);
  }
}
