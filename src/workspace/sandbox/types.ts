import type { Denial } from '../../core/checks/denial.js';
import type { Config } from '../../core/config/config.js';

export interface ShellOptions {
  sandbox: 'required' | 'none';
  /** The checkout: readable and writable. */
  root: string;
  /**
   * Absolute paths that are readable but not writable. One inside `root` need not exist, and then cannot be created.
   */
  readOnly: string[];
  /**
   * Absolute paths that stay hidden even if they hold a toolchain. `root`, `readOnly` and `paths` stay visible inside
   * them.
   */
  hidden: string[];
  /** The user's checkouts that `root` is a copy of. Packages installed from them are redirected to the copy. */
  originals?: string[];
  /** More read-only paths, written as in `allow.paths`: absolute, or starting with `~`. */
  paths?: string[];
  /** A writable folder that commands see at `root/.git`, in place of the real one. */
  gitFolder?: string;
  /** Identifies the repository, so that no other one shares its download caches. Defaults to `root`. */
  repository?: string;
  /** Start with empty caches, and discard them. The repository's kept ones may hold builds of other commits. */
  privateCaches?: boolean;
  /** Where the shell creates its own folders. Defaults to the machine's temporary folder. */
  folder?: string;
  /** Resource limits for each sandboxed command. By default there are none. */
  limits?: Config['limits'];
  /** Hosts to allow besides the defaults: `example.com`, `*.example.com`, or `localhost:5432` for a local service. */
  hosts: string[];
  /** Names of variables to pass on besides the default allow-list. */
  variables: string[];
  /** Our own process's environment. */
  environment: NodeJS.ProcessEnv;
  /** For a GitHub-hosted runner: use sudo to install missing programs and to lift the AppArmor restriction. */
  install: boolean;
}

export interface Command {
  run: string;
  /** An absolute path. Defaults to the shell's root. */
  cwd?: string;
  timeoutMs: number;
  /** This file is overwritten with the command's stdout and stderr, interleaved. */
  logFile: string;
  /** Kills the command, which then ends with exit code 137. */
  signal?: AbortSignal;
  extraVariables?: Record<string, string>;
  /** Hosts that only this command may reach, written as in the shell's `hosts`. */
  extraHosts?: string[];
}

export interface CommandResult {
  exitCode: number;
  timedOut: boolean;
  seconds: number;
  /** The hosts that were blocked, written as they would be in `hosts`. */
  blockedHosts: string[];
  /** The limit that killed the command (exit code 137), and the hidden paths that its errors mention. */
  denied: Denial[];
}

export interface Shell {
  /** A writable folder outside the checkout, which commands get as `$TMPDIR`. It is removed on close. */
  readonly scratch: string;
  readonly sandboxed: boolean;
  /** The real paths of the folders that commands may write to, apart from what is in `readOnly`. */
  readonly writable: string[];
  readonly readOnly: string[];
  /** The folders that `clear` empties. */
  readonly privateFolders: string[];
  /** The download caches, which outlive the shell. */
  readonly caches: string[];
  run(command: Command): Promise<CommandResult>;
  /**
   * Until the next `clear`, commands get a throwaway copy of the download caches, so that a dependency which they patch
   * or install there reaches no later run. This takes a mount, so it does nothing on macOS or without the sandbox.
   */
  useCopyOfCaches(): Promise<void>;
  /** Removes what earlier commands left outside the checkout, except download caches. No command may be running. */
  clear(): Promise<void>;
  /** From now on, commands reach only these hosts, and not the default ones. Without the sandbox it does nothing. */
  restrictHosts(hosts: string[]): void;
  close(): Promise<void>;
}
