export interface ShellOptions {
  sandbox: 'required' | 'none';
  /** The checkout or worktree: readable and writable. */
  root: string;
  /** Absolute paths that stay readable but not writable. They need not exist, and may lie inside `root` or around it. */
  readOnly: string[];
  /** Absolute paths that are not readable. `root`, `readOnly` and the scratch folder stay usable beneath one. */
  hidden: string[];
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
}

export interface Shell {
  /** A writable folder outside the checkout, and `$TMPDIR` for commands. Removed on close. */
  readonly scratch: string;
  readonly sandboxed: boolean;
  /** Real locations. Commands may write in these folders, and in `/tmp`, except for what is `readOnly`. */
  readonly writable: string[];
  readonly readOnly: string[];
  run(command: Command): Promise<CommandResult>;
  /** Removes what earlier commands left outside the checkout, except download caches. No command may be running. */
  clear(): Promise<void>;
  close(): Promise<void>;
}
