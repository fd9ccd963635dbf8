import { existsSync, mkdtempSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { type Denial, describeDenials, mergeDenials } from '../../core/checks/denial.js';
import { fileChunks } from '../../text/file-chunks.js';
import { digestLog } from '../../text/log-digest.js';
import type { Shell } from '../sandbox/shell.js';
import { prepareWithSecrets } from '../setup-env/prepare.js';
import type { SetupEnv } from '../setup-env/read.js';
import { withoutLeftovers } from '../tree/leftovers.js';
import type { Tree } from '../tree/tree.js';
import { unlessCancelled } from './cancellation.js';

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

export interface RunnerShell extends Shell {
  /** The configured setup commands, and the secrets that only they receive. */
  trusted?: { setup: string[]; setupEnv: SetupEnv };
}

const MAX_BLOCKED_HOSTS = 20;
const STEP_TIMEOUT_MS = 30 * 60_000;
const NOT_FOUND = 127;

export function describeExit({ exitCode, timedOut }: { exitCode: number | null; timedOut: boolean }): string {
  return timedOut ? 'timed out' : `exit ${exitCode}`;
}

/** Sentences to append to a failure that the sandbox or a withheld secret may have caused. Empty otherwise. */
export function describeRestrictions({ blockedHosts, denied, secretsWithheldFor }: CommandRunner): string {
  const blocked = ` The sandbox blocked ${[...blockedHosts].join(', ')}; the \`allow.hosts\` setting lets a host through.`;
  const withheld = ` The setup ran without \`setup-env\`, because the change edits ${secretsWithheldFor.slice(0, 5).join(', ')}.`;
  return (
    (blockedHosts.size > 0 ? blocked : '') +
    ['', ...describeDenials(denied)].join(' ') +
    (secretsWithheldFor.length > 0 ? withheld : '')
  );
}

export async function readLogDigest(run: CommandRun, maxBytes: number): Promise<string> {
  return (await digestLog(fileChunks(run.logFile), maxBytes)).digest;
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
  #count = 0;

  constructor(
    readonly tree: Tree,
    readonly shell: RunnerShell,
    private readonly options: { base: string; logs: string; signal: AbortSignal },
  ) {
    this.base = options.base;
    this.logs = mkdtempSync(join(options.logs, 'run-'));
  }

  async run(
    command: string,
    { cwd = '.', timeoutMs = STEP_TIMEOUT_MS, extraVariables = {} } = {},
  ): Promise<CommandRun> {
    const { signal } = this.options;
    const logFile = join(this.logs, `${++this.#count}.log`);
    const folder = join(this.tree.root, cwd);
    if (!existsSync(folder)) {
      await writeFile(logFile, `There is no folder ${cwd} to run in.\n`);
      return { command, exitCode: NOT_FOUND, timedOut: false, seconds: 0, blockedHosts: [], denied: [], logFile };
    }
    const result = await unlessCancelled(
      signal,
      this.shell.run({ run: command, cwd: folder, timeoutMs, logFile, signal, extraVariables }),
    );
    for (const host of result.blockedHosts) if (this.blockedHosts.size < MAX_BLOCKED_HOSTS) this.blockedHosts.add(host);
    this.denied = mergeDenials(this.denied, result.denied);
    return { ...result, command, logFile };
  }

  /** Runs commands in order, and stops at the first that fails. */
  async runAll(commands: string[], extraVariables: Record<string, string> = {}): Promise<SetupOutcome> {
    const runs: CommandRun[] = [];
    for (const command of commands) {
      const run = await this.run(command, { extraVariables });
      runs.push(run);
      if (run.exitCode !== 0) return { runs, failure: run };
    }
    return { runs, failure: undefined };
  }

  /** Resets the tree to a commit, empties the temporary folders, and runs the setup. */
  async prepare(commit: string, setup: string[]): Promise<SetupOutcome> {
    const { trusted } = this.shell;
    await this.shell.clear();
    const { edited, ...outcome } =
      trusted && isDeepStrictEqual(setup, trusted.setup)
        ? await prepareWithSecrets(this, { commit, ...trusted })
        : { ...(await this.tree.reset(commit).then(() => this.runAll(setup))), edited: [] };
    this.secretsWithheldFor = outcome.failure ? edited : [];
    if (setup.length > 0) await this.restoreTracked();
    return outcome;
  }

  /** Like `prepare`, then runs the `extra` commands. Returns the command that failed, if any. */
  async prepareWith(commit: string, setup: string[], extra: string[]): Promise<CommandRun | undefined> {
    const prepared = await this.prepare(commit, setup);
    if (prepared.failure || extra.length === 0) return prepared.failure;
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
