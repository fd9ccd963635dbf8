import type { Denial } from '../../core/checks/denial.js';
import type { Config } from '../../core/config/config.js';

export interface ShellOptions {
  sandbox: 'required' | 'none';
  /** The checkout: readable and writable. */
  root: string;
  /** Absolute paths that are readable but not writable. One inside `root` need not exist, and cannot be made. */
  readOnly: string[];
  /** Absolute paths that stay hidden even if a toolchain lies there. `root`, `readOnly` and `paths` show beneath one. */
  hidden: string[];
  /** The user's checkouts that `root` is a copy of. What is installed from them is pointed at the copy. */
  originals?: string[];
  /** More to show, read-only, as `allow.paths` spells it: absolute, or starting with `~`. */
  paths?: string[];
  /** A writable folder that commands see at `root/.git`, in place of the real one. */
  gitFolder?: string;
  /** Names the repository, whose download caches no other one shares. By default the root. */
  repository?: string;
  /** Where the shell makes its own folders. By default the machine's temporary folder. */
  folder?: string;
  /** For each sandboxed command. By default there are none. */
  limits?: Config['limits'];
  /** Allowed besides the defaults: `example.com`, `*.example.com`, or `localhost:5432` for a local service. */
  hosts: string[];
  /** Names passed on besides the default allow-list. */
  variables: string[];
  /** The harness's own environment. */
  environment: NodeJS.ProcessEnv;
  /** On a GitHub-hosted runner: install what is missing and lift the AppArmor restriction, with sudo. */
  install: boolean;
}

export interface Command {
  run: string;
  /** Absolute. By default the root. */
  cwd?: string;
  timeoutMs: number;
  /** Replaced by the command's stdout and stderr, interleaved. */
  logFile: string;
  /** Kills the command, which then ends with exit code 137. */
  signal?: AbortSignal;
  extraVariables?: Record<string, string>;
}

export interface CommandResult {
  exitCode: number;
  timedOut: boolean;
  seconds: number;
  /** Spelled as `hosts` would allow them. */
  blockedHosts: string[];
  /** The limit that stopped the command, with exit code 137, and hidden paths that its output complains of. */
  denied: Denial[];
}

export interface Shell {
  /** A writable folder outside the checkout, and `$TMPDIR` for commands. Removed on close. */
  readonly scratch: string;
  readonly sandboxed: boolean;
  /** Real locations. Commands may write in these folders, except for what is `readOnly`. */
  readonly writable: string[];
  readonly readOnly: string[];
  run(command: Command): Promise<CommandResult>;
  /** Removes what earlier commands left outside the checkout, except download caches. No command may be running. */
  clear(): Promise<void>;
  close(): Promise<void>;
}
