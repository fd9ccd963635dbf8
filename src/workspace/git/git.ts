import { execFile } from 'node:child_process';
import { Stop } from '../../core/stop.js';
import { CONTINUE, phrase } from '../../core/wording.js';
import { decodeText } from '../../text/decode.js';
import { findProgram } from '../sandbox/prerequisites.js';

export interface GitOptions {
  input?: string;
  variables?: NodeJS.ProcessEnv;
  timeoutMs?: number;
  /** `latin1` gives one character for each byte of the output. */
  encoding?: 'utf8' | 'latin1';
  /** Streams the output instead of collecting it in `stdout`. Return false to stop git. */
  onOutput?(piece: string): boolean;
}

export interface GitResult {
  exitCode: number;
  stdout: string;
  stderr: string;
}

const MAX_OUTPUT_BYTES = 128 * 1024 * 1024;
const DEFAULT_TIMEOUT_MS = 15 * 60_000;

/**
 * Settings for every call. They keep a checkout from making git run a program, and a user's settings from changing its
 * output.
 */
const SETTINGS = [
  'core.hooksPath=/dev/null',
  'core.fsmonitor=false',
  'core.quotePath=false',
  'submodule.recurse=false',
  'gc.auto=0',
  'maintenance.auto=false',
  'commit.gpgSign=false',
  'color.ui=never',
  'rerere.enabled=false',
].flatMap((setting) => ['-c', setting]);

/** Variables that would point git at another repository, or change how it reads paths. */
const DROPPED_VARIABLES = /^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|OBJECT_DIRECTORY|PREFIX|\w+_PATHSPECS)$/;

const INTERRUPT_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'];

const interrupted = (): Stop => new Stop('cancelled', 'The run was cancelled.', phrase`${CONTINUE} to carry on.`);

/** Starts the git process. `variables` is its entire environment. */
export type StartGit = (args: string[], cwd: string, call: GitOptions) => Promise<GitResult>;

export const startGit: StartGit = (
  args,
  cwd,
  { input, variables, onOutput, encoding = 'utf8', timeoutMs = DEFAULT_TIMEOUT_MS },
) =>
  new Promise((resolve, reject) => {
    let stoppedEarly = false;
    const options = { cwd, env: variables, encoding, maxBuffer: MAX_OUTPUT_BYTES, timeout: timeoutMs };
    const child = execFile('git', args, options, (error, stdout, stderr) => {
      if (error?.code === 'ENOENT') reject(new Stop('usage', 'git was not found.', 'Install it and put it on PATH.'));
      else if (!error || stoppedEarly) resolve({ exitCode: 0, stdout, stderr });
      else if (typeof error.code === 'number') resolve({ exitCode: error.code, stdout, stderr });
      // Ctrl-C or a closed terminal also kills git, and that must not be mistaken for a result.
      else if (!error.killed && INTERRUPT_SIGNALS.includes(error.signal ?? '')) reject(interrupted());
      else resolve({ exitCode: 128, stdout: '', stderr: 'it took too long, or printed too much' });
    });
    if (onOutput) {
      // Remove the listener that `execFile` added, which would collect all the output.
      child.stdout?.removeAllListeners('data').on('data', (piece: string) => {
        if (stoppedEarly || onOutput(piece)) return;
        stoppedEarly = true;
        child.kill();
      });
    }
    // git may exit without reading its input.
    child.stdin?.on('error', () => undefined).end(input);
  });

/** Runs git in one folder, with safe settings and no prompts. All our git calls go through this class. */
export class Git {
  readonly #variables: NodeJS.ProcessEnv;

  constructor(
    readonly folder: string,
    environment: NodeJS.ProcessEnv,
    private readonly start: StartGit = startGit,
    private readonly locationArgs: string[] = [],
  ) {
    const inherited = Object.entries(environment).filter(([name]) => !DROPPED_VARIABLES.test(name));
    const fixed = { GIT_TERMINAL_PROMPT: '0', GIT_LFS_SKIP_SMUDGE: '1', GIT_LITERAL_PATHSPECS: '1', LC_ALL: 'C' };
    this.#variables = { ...Object.fromEntries(inherited), ...fixed };
  }

  get hasLfs(): boolean {
    return findProgram('git-lfs', this.#variables) !== undefined;
  }

  /** Returns a Git for a work tree. Its repository is named explicitly, so that no file in the tree can redirect it. */
  inTree(root: string, gitDir: string): Git {
    return new Git(root, this.#variables, this.start, [`--git-dir=${gitDir}`, `--work-tree=${root}`]);
  }

  /**
   * Returns a Git whose settings override any file's. They are passed in the environment, since one may hold a token.
   */
  withSettings(settings: [key: string, value: string][]): Git {
    const first = Number(this.#variables.GIT_CONFIG_COUNT) || 0;
    const added = settings.flatMap(([key, value], index) => [
      [`GIT_CONFIG_KEY_${first + index}`, key],
      [`GIT_CONFIG_VALUE_${first + index}`, value],
    ]);
    const count = `${first + settings.length}`;
    const variables = { ...this.#variables, ...Object.fromEntries(added), GIT_CONFIG_COUNT: count };
    return new Git(this.folder, variables, this.start, this.locationArgs);
  }

  inFolder(folder: string): Git {
    return new Git(folder, this.#variables, this.start);
  }

  /** Returns the output without its last newline, and throws if git fails. */
  async run(args: string[], call: GitOptions = {}): Promise<string> {
    const { exitCode, stdout, stderr } = await this.exec(args, call);
    if (exitCode === 0) return stdout.replace(/\n$/, '');
    const detail = stderr.trim().slice(0, 1000) || `exit code ${exitCode}`;
    throw new Stop('fault', `git ${args[0]} failed: ${detail}`, 'Fix the problem that git reports, and try again.');
  }

  /** Like `run`, but returns undefined if git fails. */
  async tryRun(args: string[], call: GitOptions = {}): Promise<string | undefined> {
    const { exitCode, stdout } = await this.exec(args, call);
    return exitCode === 0 ? stdout.replace(/\n$/, '') : undefined;
  }

  /** Runs a command that has `-z`, and returns its entries. */
  async list(args: string[]): Promise<string[]> {
    return (await this.run(args)).split('\0').filter(Boolean);
  }

  /** Like `list`, but gives only the entries that `keep` accepts, and never holds a large repository's whole listing. */
  async listWhere(args: string[], keep: (entry: string) => boolean, call: GitOptions = {}): Promise<string[]> {
    const kept: string[] = [];
    let unfinished = '';
    const onOutput = (piece: string): boolean => {
      const entries = (unfinished + piece).split('\0');
      unfinished = entries.pop() ?? '';
      for (const entry of entries) if (keep(entry)) kept.push(entry);
      return true;
    };
    await this.run(args, { ...call, onOutput });
    return kept;
  }

  /**
   * Reads a file from a commit or tree, or from the index if `revision` is empty. For a symlink, returns its target
   * path.
   */
  async readBytes(revision: string, path: string): Promise<Buffer | undefined> {
    const { exitCode, stdout } = await this.exec(['cat-file', 'blob', `${revision}:${path}`], { encoding: 'latin1' });
    return exitCode === 0 ? Buffer.from(stdout, 'latin1') : undefined;
  }

  /** Reads a file's text from a commit. It follows symlinks inside the repository, as the disk and GitHub's API do. */
  async readText(revision: string, path: string): Promise<string | undefined> {
    const input = `${revision}:${path}\n`;
    const found = await this.tryRun(['cat-file', '--batch-check', '--follow-symlinks'], { input });
    const id = /^([0-9a-f]+) blob \d+$/.exec(found ?? '')?.[1];
    if (!id) return undefined;
    const { stdout } = await this.exec(['cat-file', 'blob', id], { encoding: 'latin1' });
    return decodeText(Buffer.from(stdout, 'latin1'));
  }

  /** Returns the exit code and the output, whether or not git succeeds. */
  exec(args: string[], call: GitOptions = {}): Promise<GitResult> {
    const variables = { ...this.#variables, ...call.variables };
    return this.start([...this.locationArgs, ...SETTINGS, ...args], this.folder, { ...call, variables });
  }
}
