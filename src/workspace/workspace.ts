import { mkdirSync, mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import type { Config } from '../core/config/config.js';
import { milliseconds } from '../core/config/duration.js';
import { Stop } from '../core/stop.js';
import { CONFIG_FILE, phrase, thenResume } from '../core/wording.js';
import { CommandRunner, type RunnerOptions } from './commands/command-runner.js';
import { withTreeShell } from './commands/tree-shell.js';
import { BaseHistory } from './git/base-history.js';
import type { Git } from './git/git.js';
import { type CloneFacts, makePrivateRepository, readCloneFacts } from './git/private-repository.js';
import { Repository, tokenSettings } from './git/repository.js';
import { SubmoduleStore } from './git/submodule-store.js';
import { describeInstalledTools } from './project/installed-tools.js';
import { TempCommits } from './proof/temp-commits.js';
import { removeFolder } from './sandbox/folders.js';
import { localServicesIn } from './sandbox/hosts.js';
import { homeOf } from './sandbox/paths.js';
import { searchPathsOutside } from './sandbox/search-paths.js';
import type { TrustedSetup } from './setup-env/prepare.js';
import { ExternalFiles, hasExternalFiles } from './tree/external-files.js';
import { copyInstalled, variablesForCopy } from './tree/ignored-files.js';
import { borrowCheckout, openPrivateTree, type Tree } from './tree/tree.js';
import { gitForClone, plainGitFor, type WorkspaceOptions } from './workspace-options.js';

export type { Identity, WorkspaceOptions } from './workspace-options.js';

interface SandboxOptions extends Pick<RunnerOptions, 'pauseDeadline'> {
  /** The trusted commit that the change is compared with. */
  base: string;
  config: Config;
  /** The setup of a plan that a person approved. Like the configured one, it may reach the setup hosts. */
  approvedSetup?: string[];
  /** Cancels the running command. */
  signal: AbortSignal;
}

/** The stages' access to the machine: a clone, trees to work in, and a sandbox to run commands in. */
export class Workspace {
  readonly repository: Repository;
  readonly tempCommits: TempCommits;
  readonly folder: string;
  readonly logs: string;
  /** Has none of the clone's settings. */
  readonly #plainGit: Git;
  readonly #warned = new Set<string>();
  readonly #missingByCommit = new Map<string, string[]>();
  #submoduleStore: Promise<SubmoduleStore> | undefined;
  #isClone = false;
  #facts: Promise<CloneFacts> | undefined;

  constructor(private readonly options: WorkspaceOptions) {
    this.#plainGit = plainGitFor(options);
    const git = gitForClone(this.#plainGit, options);
    this.repository = new Repository(git, options.remote);
    this.tempCommits = new TempCommits(git, options.folder);
    this.folder = options.folder;
    this.logs = join(options.folder, 'logs');
    mkdirSync(this.logs, { recursive: true });
  }

  /** Returns the repository, or stops with advice if the job has no checkout step. */
  async requireClone(): Promise<Repository> {
    this.#isClone ||= (await this.repository.git.tryRun(['rev-parse', '--show-prefix'])) === '';
    if (this.#isClone) return this.repository;
    throw new Stop('usage', 'The repository is not checked out.', 'Add `actions/checkout` before this step.');
  }

  /** Checks out a commit for the duration of `work`. */
  async withTree<T>(commit: string, work: (tree: Tree) => Promise<T>): Promise<T> {
    const { git } = await this.requireClone();
    await this.repository.fetchCommit(commit);
    const facts = await this.#cloneFacts();
    const tree = this.options.inPlace
      ? await borrowCheckout(git.withSettings(facts.fetchSettings), commit)
      : await openPrivateTree(
          await makePrivateRepository(git, facts, { parent: this.folder, savesObjects: true }),
          commit,
        );
    try {
      return await work(tree);
    } finally {
      await tree.close();
    }
  }

  /** The history of a commit, which must have been fetched. Nothing runs until it is read. */
  historyOf(base: string): BaseHistory {
    return new BaseHistory(base, this.options.remote, async () =>
      makePrivateRepository(this.repository.git, await this.#cloneFacts(), {
        parent: this.folder,
        savesObjects: false,
      }),
    );
  }

  /** The build tools on this machine, with the versions of those that a project with these files may need. */
  describeTools(files: string[]): Promise<string> {
    const { clone, environment } = this.options;
    return describeInstalledTools(files, { ...environment, ...searchPathsOutside(clone, environment) });
  }

  /**
   * The configured setup, with the `setup-env` secrets. Stops if there are secrets and no such setup, since a model's
   * commands never get secrets.
   */
  trustedSetup({ setup }: Config): TrustedSetup | undefined {
    const { setupEnv } = this.options;
    if (setup) return { setup, setupEnv };
    if (!setupEnv) return undefined;
    throw new Stop(
      'usage',
      '`setup-env` goes only to a configured setup, and the configuration has none.',
      thenResume(phrase`Add \`setup\`, such as \`setup: [npm ci]\`, to ${CONFIG_FILE}`),
    );
  }

  /**
   * Runs `work` in a workspace on a temporary clone. With `installed`, that gets copies of this checkout's ignored
   * files.
   */
  async withScratchClone<T>(
    commit: string,
    { installed }: { installed: boolean },
    work: (scratch: Workspace) => Promise<T>,
  ): Promise<T> {
    const { git } = await this.requireClone();
    await this.repository.fetchCommit(commit);
    const facts = await this.#cloneFacts();
    const scratch = await makePrivateRepository(git, facts, { parent: this.folder, savesObjects: false });
    const tree = await openPrivateTree(scratch, commit);
    try {
      const { remote, environment, inPlace } = this.options;
      if (installed) await copyInstalled(git, tree.root, homeOf(environment));
      const original = this.options.scratch?.original ?? { git, facts };
      return await work(
        new Workspace({
          ...this.options,
          clone: tree.root,
          inPlace: true,
          remote: remote.url === '.' ? { url: git.folder } : remote,
          scratch: { gitDir: tree.gitDir, facts: { ...facts, commonDir: tree.gitDir }, original },
          environment: {
            ...environment,
            // Keep this checkout out of the search paths, since earlier commands could write to it.
            ...(inPlace && searchPathsOutside(git.folder, environment)),
            ...(installed && variablesForCopy(environment, git.folder, tree.root)),
          },
        }),
      );
    } finally {
      await tree.close();
    }
  }

  /**
   * Runs `work` on a scratch clone that shares no folder, log or cache with this workspace, so that its sandboxed
   * commands find nothing of any later commit. `installed` counts only in a job: the ignored files of a user's own
   * checkout may have been built from any branch.
   */
  async withBlindClone<T>(
    commit: string,
    { installed }: { installed: boolean },
    work: (blind: Workspace) => Promise<T>,
  ): Promise<T> {
    const { hidden = [], inPlace, scratch } = this.options;
    const folder = mkdtempSync(join(this.folder, 'b'));
    const apart = new Workspace({ ...this.options, folder, hidden: [...hidden, this.folder], privateCaches: true });
    try {
      return await apart.withScratchClone(commit, { installed: installed && inPlace && !scratch }, work);
    } finally {
      await removeFolder(folder).catch(() => undefined);
    }
  }

  /** Checks out `head` and opens the sandbox on it. Both are closed when `work` ends. */
  withSandbox<T>(options: SandboxOptions & { head: string }, work: (runner: CommandRunner) => Promise<T>): Promise<T> {
    return this.withTree(options.head, (tree) => this.withSandboxOn(tree, options, work));
  }

  /** Opens the sandbox on a tree that is already checked out. */
  async withSandboxOn<T>(
    tree: Tree,
    { base, config, approvedSetup, signal, pauseDeadline }: SandboxOptions,
    work: (runner: CommandRunner) => Promise<T>,
  ): Promise<T> {
    const approved = approvedSetup && !this.options.approvesUnread ? { setup: approvedSetup } : undefined;
    const trusted = [this.trustedSetup(config), approved].filter((setup) => setup !== undefined);
    const facts = await this.#cloneFacts();
    const { inPlace, scratch } = this.options;
    const original = scratch?.original ?? { git: this.repository.git, facts };
    const machine = { ...this.options, logs: this.logs, isJobsCheckout: inPlace && !scratch, facts, original };
    let runner: CommandRunner | undefined;
    const external = (await hasExternalFiles(tree.git, [base, 'HEAD']))
      ? await this.#externalFiles(tree, { base: () => runner?.base ?? base })
      : undefined;
    return withTreeShell(tree, config, { ...machine, external }, (shell) => {
      const extended = { ...shell, trusted, missing: external?.missing };
      runner = new CommandRunner(tree, extended, {
        base,
        signal,
        pauseDeadline,
        logs: this.logs,
        note: this.options.note,
        setupTimeoutMs: milliseconds(config.deadlines.setup),
        mayKeepCopies: localServicesIn(config.allow.hosts).length === 0,
      });
      return work(runner).finally(() => runner?.discardCopies());
    });
  }

  /** Tries to fetch a trusted commit's submodules and LFS files. Warns of those that are missing, and returns the same. */
  async tryExternalFiles(commit: string): Promise<string[]> {
    const known = this.#missingByCommit.get(commit);
    if (known) return known;
    const tryIn = async (tree: Tree): Promise<string[]> => {
      const external = await this.#externalFiles(tree, { base: () => commit, isTrial: true });
      await external.update().finally(() => external.close());
      return [...external.missing];
    };
    const missing = (await hasExternalFiles(this.repository.git, [commit])) ? await this.withTree(commit, tryIn) : [];
    this.#missingByCommit.set(commit, missing);
    return missing;
  }

  async #externalFiles(tree: Tree, options: { base(): string; isTrial?: boolean }): Promise<ExternalFiles> {
    const { remote, scratch } = this.options;
    const facts = await this.#cloneFacts();
    const { objectFormat } = facts;
    this.#submoduleStore ??= SubmoduleStore.create(this.#plainGit, { parent: this.folder, remote, objectFormat });
    return new ExternalFiles(tree, {
      ...options,
      remote,
      original: scratch?.original ?? { git: this.repository.git, facts },
      store: await this.#submoduleStore,
      lfsStorage: join(this.folder, 'lfs'),
      warn: (line) => {
        if (!this.#warned.has(line)) this.options.warn?.(line);
        this.#warned.add(line);
      },
    });
  }

  async #cloneFacts(): Promise<CloneFacts> {
    const { scratch, remote } = this.options;
    if (scratch) return scratch.facts;
    this.#facts ??= readCloneFacts(this.repository.git);
    const facts = await this.#facts;
    // A job's sparse checkout is also a partial clone, and has no stored credentials for fetching the missing objects.
    const token = facts.fetchSettings.length > 0 ? tokenSettings(remote.url, remote) : [];
    return { ...facts, fetchSettings: [...facts.fetchSettings, ...token] };
  }
}
