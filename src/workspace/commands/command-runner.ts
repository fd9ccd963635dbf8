import { existsSync, mkdtempSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { type Denial, describeDenials, mergeDenials } from '../../core/checks/denial.js';
import { fileChunks } from '../../text/file-chunks.js';
import { digestLog } from '../../text/log-digest.js';
import { describeSetupHosts } from '../sandbox/hosts.js';
import type { Command } from '../sandbox/shell.js';
import { type AllowedChanges, SetupCopies } from '../setup-copies/setup-copies.js';
import { setUpCommit, type TrustedSetup } from '../setup-env/prepare.js';
import { withoutLeftovers } from '../tree/leftovers.js';
import type { Tree } from '../tree/tree.js';
import { unlessCancelled } from './cancellation.js';
import { withProgressNotes } from './long-command.js';
import type { TreeShell } from './tree-shell.js';

/** One finished command. */
export interface CommandRun {
  command: string;
  exitCode: number;
  timedOut: boolean;
  seconds: number;
  blockedHosts: string[];
  denied: Denial[];
  logFile: string;
}

export interface SetupOutcome {
  runs: CommandRun[];
  /** The command that failed, after which no more were run. */
  failure: CommandRun | undefined;
}

export interface PrepareOptions {
  /**
   * Keeps an untouched copy, from which a later `prepare` of this commit starts. With `watched`, it also notes which
   * files the setup reads.
   */
  keep?: boolean | 'watched';
  /** Also accepts a watched copy of a commit that differs only in such files, if the setup did not see them. */
  allowUnread?: AllowedChanges;
  /** If the setup must run, wipes the tree first. A copy needs no wipe, and is restored faster without one. */
  wipe?: boolean;
}

export interface RunnerOptions {
  base: string;
  logs: string;
  signal: AbortSignal;
  /** The time limit of each setup command. */
  setupTimeoutMs?: number;
  /** False if a setup may write to a service, such as a database, which no copy would restore. */
  mayKeepCopies?: boolean;
  /** Prints a progress line. */
  note?: ((line: string) => void) | undefined;
  /** Stops the stage's clock while a setup runs. */
  pauseDeadline?: (<T>(work: () => Promise<T>) => Promise<T>) | undefined;
}

export interface RunnerShell extends TreeShell {
  /** The configured setup and the approved one, which alone get secrets and the setup hosts. */
  trusted?: TrustedSetup[];
  /** A sentence for each submodule or group of LFS files that could not be had. */
  missing?: ReadonlySet<string>;
}

/** What a command gets that others do not. */
type Privileges = Pick<Command, 'extraVariables' | 'extraHosts'>;

interface RunOptions extends Privileges {
  cwd?: string;
  timeoutMs?: number;
  /** Names the command in progress lines. */
  label?: string;
}

const MAX_BLOCKED_HOSTS = 20;
const STEP_TIMEOUT_MS = 30 * 60_000;
const NOT_FOUND = 127;

export function describeExit({ exitCode, timedOut }: { exitCode: number | null; timedOut: boolean }): string {
  return timedOut ? 'timed out' : `exit ${exitCode}`;
}

/** Sentences to append to a failure that the sandbox, a missing file or a withheld secret may have caused. Empty otherwise. */
export function describeRestrictions({ blockedHosts, denied, secretsWithheldFor, shell }: CommandRunner): string {
  const blocked = ` The sandbox blocked ${[...blockedHosts].join(', ')}; the \`allow.hosts\` setting lets a host through.`;
  const withheld = ` The setup ran without \`setup-env\`, because the change edits ${secretsWithheldFor.slice(0, 5).join(', ')}.`;
  return (
    (blockedHosts.size > 0 ? blocked : '') +
    [
      '',
      ...[describeSetupHosts([...blockedHosts]), ...describeDenials(denied), ...(shell.missing ?? [])].filter(Boolean),
    ].join(' ') +
    (secretsWithheldFor.length > 0 ? withheld : '')
  );
}

export async function readLogDigest(run: CommandRun, maxBytes: number, symptom?: string | null): Promise<string> {
  return (await digestLog(fileChunks(run.logFile), maxBytes, symptom)).digest;
}

/** Runs the repository's commands in a tree, and writes a log file for each. */
export class CommandRunner {
  readonly logs: string;
  readonly blockedHosts = new Set<string>();
  /** The hidden paths that commands tried to use, and the resource limits that they reached. */
  denied: Denial[] = [];
  /** The commit of the base branch that the change is compared with. Unlike the change, it is trusted. */
  base: string;
  /** If the last setup failed after running without its secrets: the edited files that caused them to be withheld. */
  secretsWithheldFor: string[] = [];
  /** Whether the last `prepare` started from a copy, and ran no setup. */
  startedFromCopy = false;
  readonly #copies: SetupCopies;
  #count = 0;
  /** When every command must have ended, while `withTimeLimit` runs. */
  #endsAt: number | undefined;

  constructor(
    readonly tree: Tree,
    readonly shell: RunnerShell,
    private readonly options: RunnerOptions,
  ) {
    this.base = options.base;
    this.logs = mkdtempSync(join(options.logs, 'run-'));
    this.#copies = new SetupCopies(tree, shell, dirname(options.logs));
  }

  async run(
    command: string,
    { cwd = '.', timeoutMs = STEP_TIMEOUT_MS, label = 'the command', ...privileges }: RunOptions = {},
  ): Promise<CommandRun> {
    const { signal, note = () => {} } = this.options;
    const logFile = join(this.logs, `${++this.#count}.log`);
    const folder = join(this.tree.root, cwd);
    if (!existsSync(folder)) {
      await writeFile(logFile, `There is no folder ${cwd} to run in.\n`);
      return { command, exitCode: NOT_FOUND, timedOut: false, seconds: 0, blockedHosts: [], denied: [], logFile };
    }
    if (this.#endsAt) timeoutMs = Math.max(1, Math.min(timeoutMs, this.#endsAt - Date.now()));
    const running = this.shell.run({ ...privileges, run: command, cwd: folder, timeoutMs, logFile, signal });
    const result = await unlessCancelled(signal, withProgressNotes(label, note, running));
    for (const host of result.blockedHosts) if (this.blockedHosts.size < MAX_BLOCKED_HOSTS) this.blockedHosts.add(host);
    this.denied = mergeDenials(this.denied, result.denied);
    return { ...result, command, logFile };
  }

  /** Runs setup commands in order, and stops at the first that fails. */
  async runAll(commands: string[], privileges: Privileges = {}): Promise<SetupOutcome> {
    const runs: CommandRun[] = [];
    for (const command of commands) {
      const run = await this.run(command, {
        ...privileges,
        timeoutMs: this.options.setupTimeoutMs,
        label: 'the setup',
      });
      runs.push(run);
      if (run.exitCode !== 0) return { runs, failure: run };
    }
    return { runs, failure: undefined };
  }

  /**
   * Makes the tree and the temporary folders as they are just after the setup of a commit. It starts from a copy if one
   * serves, and otherwise runs the setup on a clean checkout.
   */
  prepare(commit: string, setup: string[], options: PrepareOptions = {}): Promise<SetupOutcome> {
    return this.#offDeadline(async () => {
      await this.shell.clear();
      this.secretsWithheldFor = [];
      this.startedFromCopy = await this.#copies.restore({ commit, setup }, options.allowUnread);
      if (!this.startedFromCopy) return this.#runSetup(commit, setup, options);
      await this.checkOut(commit);
      return { runs: [], failure: undefined };
    });
  }

  /** Runs `work` within a time limit of its own, in place of the stage's deadline. Commands time out when it is reached. */
  withTimeLimit<T>(limitMs: number, work: () => Promise<T>): Promise<T> {
    return this.#offDeadline(() => {
      this.#endsAt = Date.now() + limitMs;
      return work().finally(() => {
        this.#endsAt = undefined;
      });
    });
  }

  #offDeadline<T>(work: () => Promise<T>): Promise<T> {
    const { pauseDeadline } = this.options;
    return pauseDeadline && !this.#endsAt ? pauseDeadline(work) : work();
  }

  async #runSetup(commit: string, setup: string[], { keep, wipe }: PrepareOptions): Promise<SetupOutcome> {
    if (wipe) await this.tree.wipe();
    const keepsCopy = keep && setup.length > 0 && this.options.mayKeepCopies;
    await this.#copies.noteSetup({ commit, setup });
    const watchesReads = Boolean(keepsCopy && keep === 'watched');
    const { edited = [], unread, ...outcome } = await setUpCommit(this, { commit, setup, watchesReads });
    if (outcome.failure) this.secretsWithheldFor = edited;
    if (setup.length > 0) await this.restoreTracked();
    const seconds = outcome.runs.reduce((sum, run) => sum + run.seconds, 0);
    if (keepsCopy && !outcome.failure) await this.#copies.add({ commit, setup }, { seconds, unread });
    return outcome;
  }

  /** Deletes the copies, so that the next `prepare` runs the setup. Watched copies of the given commits are kept. */
  discardCopies({ exceptWatched = [] }: { exceptWatched?: string[] } = {}): Promise<void> {
    return this.#copies.removeAll({ exceptWatched });
  }

  /** Like `prepare`, then runs the `extra` commands. Returns the command that failed, if any. */
  async prepareWith(
    commit: string,
    setup: string[],
    extra: string[],
    options: PrepareOptions = {},
  ): Promise<CommandRun | undefined> {
    const prepared = await this.prepare(commit, setup, options);
    if (prepared.failure || extra.length === 0) return prepared.failure;
    // Nothing is known of what these commands read, or of where they write.
    await this.discardCopies();
    const { failure } = await this.runAll(extra);
    await this.restoreTracked();
    return failure;
  }

  /** Runs `work`, then undoes its changes to the tree's preexisting untracked files, which a reset does not touch. */
  withoutLeftovers<T>(work: () => Promise<T>): Promise<T> {
    return withoutLeftovers(this.tree, dirname(this.options.logs), work);
  }

  /** Checks out a commit, and keeps the files that the setup created. */
  async checkOut(commit: string): Promise<void> {
    await this.tree.git.run(['checkout', '--quiet', '--force', '--detach', commit]);
  }

  /** Discards changes to tracked files, so that the next command sees what was committed. */
  async restoreTracked(): Promise<void> {
    await this.tree.git.run(['reset', '--quiet', '--hard']);
  }
}
