import { mkdirSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { Config } from '../core/config.js';
import { Stop } from '../core/stop.js';
import type { WorkShell } from './bench.js';
import { Git, type StartGit } from './git.js';
import { copyInstalled } from './ignored.js';
import { States } from './proof/states.js';
import { type Remote, Repository } from './repository.js';
import { configuredRegistries } from './sandbox/hosts.js';
import { searchPathsOutside } from './sandbox/outside.js';
import { openShell } from './sandbox/shell.js';
import { makeScratchClone } from './scratch-clone.js';
import type { SetupEnv } from './setup-env/read.js';
import { submodulesOf } from './submodules.js';
import { borrowCheckout, openWorktree, type Tree } from './tree.js';

export interface Identity {
  name: string;
  email: string;
}

export interface WorkspaceOptions {
  clone: string;
  /** A private temporary folder for worktrees, logs and bundles. */
  folder: string;
  /** Our own files, which later steps run. */
  product: string;
  remote: Remote;
  identity: Identity;
  /** In a job the checkout is ours to use. At a terminal it is the user's. */
  inPlace: boolean;
  /** On a hosted runner the sandbox's programs are installed when missing. */
  hosted: boolean;
  environment: NodeJS.ProcessEnv;
  setupEnv?: SetupEnv;
  startGit?: StartGit;
  /** More places that no sandboxed command may read. */
  hidden?: string[];
  /** For a scratch clone: the checkout that it stands in for, and the objects that it reads. */
  original?: { root: string; objects: string };
}

/** The machine as the stages see it: a clone, trees to work in, and a shell to run their code in. */
export class Workspace {
  readonly repository: Repository;
  readonly states: States;
  readonly folder: string;
  readonly logs: string;
  #isClone = false;

  constructor(private readonly options: WorkspaceOptions) {
    const { name, email } = options.identity;
    const as = { GIT_AUTHOR_NAME: name, GIT_AUTHOR_EMAIL: email, GIT_COMMITTER_NAME: name, GIT_COMMITTER_EMAIL: email };
    const outside = searchPathsOutside(options.inPlace ? options.clone : options.folder, options.environment);
    const git = new Git(options.clone, { ...options.environment, ...outside, ...as }, options.startGit);
    this.repository = new Repository(git, options.remote);
    this.states = new States(git, options.folder);
    this.folder = options.folder;
    this.logs = join(options.folder, 'logs');
    mkdirSync(this.logs, { recursive: true });
  }

  /** Stops early, with advice, in a job that forgot its checkout step. */
  async requireClone(): Promise<Repository> {
    this.#isClone ||= (await this.repository.git.attempt(['rev-parse', '--show-prefix'])) === '';
    if (this.#isClone) return this.repository;
    throw new Stop('usage', 'The repository is not checked out.', 'Add `actions/checkout` before this step.');
  }

  async withTree<T>(commit: string, work: (tree: Tree) => Promise<T>): Promise<T> {
    const { git } = await this.requireClone();
    await this.repository.obtain(commit);
    const tree = this.options.inPlace
      ? await borrowCheckout(git, commit)
      : await openWorktree(git, this.folder, commit);
    try {
      return await work(tree);
    } finally {
      await tree.close();
    }
  }

  /** Secrets never go to commands that a model chose, so having any calls for a configured set-up. */
  trustedSetup({ setup }: Config): WorkShell['trusted'] {
    const { setupEnv } = this.options;
    if (!setupEnv) return undefined;
    if (setup) return { setup, setupEnv };
    throw new Stop(
      'usage',
      '`setup-env` goes only to a configured set-up, and the configuration has none.',
      'Add `setup`, such as `setup: [npm ci]`, to .github/fix-issue.yml, then comment `/fix-issue continue`.',
    );
  }

  /** A workspace on a clone that is thrown away. With `installed`, it gets copies of this checkout's ignored files. */
  async withScratchClone<T>(
    commit: string,
    { installed }: { installed: boolean },
    work: (scratch: Workspace) => Promise<T>,
  ): Promise<T> {
    const { git } = await this.requireClone();
    await this.repository.obtain(commit);
    const { root, objects } = await makeScratchClone(git, this.folder, commit);
    try {
      if (installed) await copyInstalled(git, root);
      const { remote, environment, inPlace } = this.options;
      return await work(
        new Workspace({
          ...this.options,
          clone: root,
          inPlace: true,
          remote: remote.url === '.' ? { url: git.folder } : remote,
          original: { root: git.folder, objects },
          // Earlier commands could write to this checkout.
          environment: { ...environment, ...(inPlace && searchPathsOutside(git.folder, environment)) },
        }),
      );
    } finally {
      await rm(root, { recursive: true, force: true, maxRetries: 3 });
    }
  }

  async withShell<T>(tree: Tree, config: Config, work: (shell: WorkShell) => Promise<T>): Promise<T> {
    const { product, environment, hosted, setupEnv, original } = this.options;
    const hidden = [...tree.hidden, ...(original ? [original.root] : []), ...(this.options.hidden ?? [])];
    const trusted = this.trustedSetup(config);
    const submodules = config.sandbox === 'none' ? [] : await submodulesOf(tree.git);
    const shell = await openShell({
      sandbox: config.sandbox,
      root: tree.root,
      readOnly: [
        ...tree.readOnly,
        ...submodules.map((path) => join(tree.root, path, '.git')),
        ...(original ? [original.objects] : []),
        this.logs,
        ...[product].filter((path) => ![tree.root, ...hidden].includes(path)),
      ],
      hidden: [...hidden, this.folder],
      hosts: [
        ...config.allow.hosts,
        ...(setupEnv ? configuredRegistries({ ...environment, ...setupEnv.variables }) : []),
      ],
      variables: [...config.allow.variables, ...Object.keys(setupEnv?.standIns ?? {})],
      environment: { ...environment, ...setupEnv?.standIns },
      install: hosted,
    });
    try {
      return await work({ ...shell, trusted });
    } finally {
      await shell.close();
    }
  }
}
