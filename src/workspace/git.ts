import { execFile } from 'node:child_process';
import { Stop } from '../core/stop.js';
import { CONTINUE, phrase } from '../core/wording.js';
import { decodeText } from '../text/decode.js';

export interface GitCall {
  input?: string;
  variables?: NodeJS.ProcessEnv;
  timeoutMs?: number;
  /** `latin1` gives one character for each byte of the output. */
  encoding?: 'utf8' | 'latin1';
  /** Gets the output as it comes, in place of `stdout`, and says whether it wants more. If not, git is ended. */
  take?(piece: string): boolean;
}

export interface GitResult {
  exitCode: number;
  stdout: string;
  stderr: string;
}

const MAX_OUTPUT_BYTES = 128 * 1024 * 1024;
const DEFAULT_TIMEOUT_MS = 15 * 60_000;

/** Nothing in a checkout may make git run a program, and nobody's preferences may change what git prints. */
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

const POINTS_ELSEWHERE = /^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|OBJECT_DIRECTORY|PREFIX|\w+_PATHSPECS)$/;

const ENDING_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'];

const interrupted = (): Stop => new Stop('cancelled', 'The run was cancelled.', phrase`${CONTINUE} to carry on.`);

/** Runs the program itself. The call's variables are its whole environment. */
export type StartGit = (args: string[], cwd: string, call: GitCall) => Promise<GitResult>;

export const startGit: StartGit = (
  args,
  cwd,
  { input, variables, take, encoding = 'utf8', timeoutMs = DEFAULT_TIMEOUT_MS },
) =>
  new Promise((resolve, reject) => {
    let hasEnough = false;
    const options = { cwd, env: variables, encoding, maxBuffer: MAX_OUTPUT_BYTES, timeout: timeoutMs };
    const child = execFile('git', args, options, (error, stdout, stderr) => {
      if (error?.code === 'ENOENT') reject(new Stop('usage', 'git was not found.', 'Install it and put it on PATH.'));
      else if (!error || hasEnough) resolve({ exitCode: 0, stdout, stderr });
      else if (typeof error.code === 'number') resolve({ exitCode: error.code, stdout, stderr });
      // Ctrl-C or a closed terminal reaches git too, and its death must not be read as an answer.
      else if (!error.killed && ENDING_SIGNALS.includes(error.signal ?? '')) reject(interrupted());
      else resolve({ exitCode: 128, stdout: '', stderr: 'it took too long, or printed too much' });
    });
    if (take) {
      // The listener that is there already would collect it all.
      child.stdout?.removeAllListeners('data').on('data', (piece: string) => {
        if (hasEnough || take(piece)) return;
        hasEnough = true;
        child.kill();
      });
    }
    // Git may end without reading its input.
    child.stdin?.on('error', () => undefined).end(input);
  });

/** The one way in which the harness runs git. It can never prompt. */
export class Git {
  readonly #variables: NodeJS.ProcessEnv;

  constructor(
    readonly folder: string,
    environment: NodeJS.ProcessEnv,
    private readonly start: StartGit = startGit,
    private readonly place: string[] = [],
  ) {
    const inherited = Object.entries(environment).filter(([name]) => !POINTS_ELSEWHERE.test(name));
    const fixed = { GIT_TERMINAL_PROMPT: '0', GIT_LFS_SKIP_SMUDGE: '1', GIT_LITERAL_PATHSPECS: '1', LC_ALL: 'C' };
    this.#variables = { ...Object.fromEntries(inherited), ...fixed };
  }

  /** Git for a work tree, told where its repository is so that nothing in the tree can say otherwise. */
  inTree(root: string, gitDir: string): Git {
    return new Git(root, this.#variables, this.start, [`--git-dir=${gitDir}`, `--work-tree=${root}`]);
  }

  /** The same, with settings that outrank those in any file. They go in the environment, since one may hold a token. */
  withSettings(settings: [key: string, value: string][]): Git {
    const first = Number(this.#variables.GIT_CONFIG_COUNT) || 0;
    const added = settings.flatMap(([key, value], index) => [
      [`GIT_CONFIG_KEY_${first + index}`, key],
      [`GIT_CONFIG_VALUE_${first + index}`, value],
    ]);
    const count = `${first + settings.length}`;
    const variables = { ...this.#variables, ...Object.fromEntries(added), GIT_CONFIG_COUNT: count };
    return new Git(this.folder, variables, this.start, this.place);
  }

  at(folder: string): Git {
    return new Git(folder, this.#variables, this.start);
  }

  /** Its output without the last newline. */
  async run(args: string[], call: GitCall = {}): Promise<string> {
    const { exitCode, stdout, stderr } = await this.result(args, call);
    if (exitCode === 0) return stdout.replace(/\n$/, '');
    const said = stderr.trim().slice(0, 1000) || `exit code ${exitCode}`;
    throw new Stop('fault', `git ${args[0]} failed: ${said}`, 'Mend what git names, and try again.');
  }

  /** Undefined when git says no. */
  async attempt(args: string[], call: GitCall = {}): Promise<string | undefined> {
    const { exitCode, stdout } = await this.result(args, call);
    return exitCode === 0 ? stdout.replace(/\n$/, '') : undefined;
  }

  /** The entries of output that `-z` separates. */
  async list(args: string[]): Promise<string[]> {
    return (await this.run(args)).split('\0').filter(Boolean);
  }

  /** A file's bytes in a commit or tree, or in the index if `revision` is empty. A link gives its target's name. */
  async readBytes(revision: string, path: string): Promise<Buffer | undefined> {
    const { exitCode, stdout } = await this.result(['cat-file', 'blob', `${revision}:${path}`], { encoding: 'latin1' });
    return exitCode === 0 ? Buffer.from(stdout, 'latin1') : undefined;
  }

  /** A file's text in a commit. Links inside the repository are followed, as they are on disk and by GitHub's API. */
  async readText(revision: string, path: string): Promise<string | undefined> {
    const input = `${revision}:${path}\n`;
    const found = await this.attempt(['cat-file', '--batch-check', '--follow-symlinks'], { input });
    const id = /^([0-9a-f]+) blob \d+$/.exec(found ?? '')?.[1];
    if (!id) return undefined;
    const { stdout } = await this.result(['cat-file', 'blob', id], { encoding: 'latin1' });
    return decodeText(Buffer.from(stdout, 'latin1'));
  }

  result(args: string[], call: GitCall = {}): Promise<GitResult> {
    const variables = { ...this.#variables, ...call.variables };
    return this.start([...this.place, ...SETTINGS, ...args], this.folder, { ...call, variables });
  }
}
