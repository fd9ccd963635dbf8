import { createReadStream, existsSync, mkdtempSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { type Denial, describeDenials, mergeDenials } from '../core/checks/denial.js';
import { digestLog } from '../text/log-digest.js';
import { unlessCancelled } from './cancellation.js';
import { undoingLeftovers } from './leftovers.js';
import type { Shell } from './sandbox/shell.js';
import { prepareWithSecrets } from './setup-env/prepare.js';
import type { SetupEnv } from './setup-env/read.js';
import type { Tree } from './tree.js';

export interface Ran {
  command: string;
  exitCode: number;
  timedOut: boolean;
  seconds: number;
  blockedHosts: string[];
  denied: Denial[];
  logFile: string;
}

export interface SetupOutcome {
  runs: Ran[];
  failure: Ran | undefined;
}

export interface WorkShell extends Shell {
  /** The configured set-up, and the secrets that go to it and to no other command. */
  trusted?: { setup: string[]; setupEnv: SetupEnv };
}

const MAX_BLOCKED_HOSTS = 20;
const STEP_TIMEOUT_MS = 30 * 60_000;
const NOT_FOUND = 127;

export function ending({ exitCode, timedOut }: { exitCode: number | null; timedOut: boolean }): string {
  return timedOut ? 'timed out' : `exit ${exitCode}`;
}

/** Sentences to add to a failure, if the sandbox or a withheld secret may be its cause. */
export function blockedNote({ blockedHosts, denied, withheldFor }: CommandRunner): string {
  const blocked = ` The sandbox blocked ${[...blockedHosts].join(', ')}; the \`allow.hosts\` setting lets a host through.`;
  const withheld = ` The set-up ran without \`setup-env\`, because the change edits ${withheldFor.slice(0, 5).join(', ')}.`;
  return (
    (blockedHosts.size > 0 ? blocked : '') +
    ['', ...describeDenials(denied)].join(' ') +
    (withheldFor.length > 0 ? withheld : '')
  );
}

export async function logDigestOf(ran: Ran, maxBytes: number): Promise<string> {
  return (await digestLog(createReadStream(ran.logFile), maxBytes)).digest;
}

/** Runs the repository's commands in a tree, each with a log of its own. */
export class CommandRunner {
  readonly logs: string;
  readonly blockedHosts = new Set<string>();
  /** The hidden paths that its commands missed, and the limits that they reached. */
  denied: Denial[] = [];
  /** The commit of the base branch that the work is measured against. Unlike the change, it is trusted. */
  base: string;
  /** The files for whose sake the last set-up got no secrets, if it failed. */
  withheldFor: string[] = [];
  #count = 0;

  constructor(
    readonly tree: Tree,
    readonly shell: WorkShell,
    private readonly options: { base: string; logs: string; signal: AbortSignal },
  ) {
    this.base = options.base;
    this.logs = mkdtempSync(join(options.logs, 'run-'));
  }

  async run(command: string, { cwd = '.', timeoutMs = STEP_TIMEOUT_MS, extraVariables = {} } = {}): Promise<Ran> {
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

  /** Runs commands in order, as far as the first that fails. */
  async runAll(commands: string[], extraVariables: Record<string, string> = {}): Promise<SetupOutcome> {
    const runs: Ran[] = [];
    for (const command of commands) {
      const ran = await this.run(command, { extraVariables });
      runs.push(ran);
      if (ran.exitCode !== 0) return { runs, failure: ran };
    }
    return { runs, failure: undefined };
  }

  /** A clean tree at a commit, set up, with nothing that earlier commands left in the temporary folders. */
  async prepare(commit: string, setup: string[]): Promise<SetupOutcome> {
    const { trusted } = this.shell;
    await this.shell.clear();
    const { edited, ...outcome } =
      trusted && isDeepStrictEqual(setup, trusted.setup)
        ? await prepareWithSecrets(this, { commit, ...trusted })
        : { ...(await this.tree.reset(commit).then(() => this.runAll(setup))), edited: [] };
    this.withheldFor = outcome.failure ? edited : [];
    if (setup.length > 0) await this.restoreTracked();
    return outcome;
  }

  /** As `prepare`, with `more` commands after the set-up. Returns the one that failed. */
  async prepareWith(commit: string, setup: string[], more: string[]): Promise<Ran | undefined> {
    const prepared = await this.prepare(commit, setup);
    if (prepared.failure || more.length === 0) return prepared.failure;
    const { failure } = await this.runAll(more);
    await this.restoreTracked();
    return failure;
  }

  /** A reset spares the folders that were there before us, so what this work does to them is undone after it. */
  withoutLeftovers<T>(work: () => Promise<T>): Promise<T> {
    return undoingLeftovers(this.tree, dirname(this.options.logs), work);
  }

  /** Moves to a commit, and leaves what the set-up made. */
  async checkOut(commit: string): Promise<void> {
    await this.tree.git.run(['checkout', '--quiet', '--force', '--detach', commit]);
  }

  /** What is checked must be what was committed, whatever an earlier command did to it. */
  async restoreTracked(): Promise<void> {
    await this.tree.git.run(['reset', '--quiet', '--hard']);
  }
}
