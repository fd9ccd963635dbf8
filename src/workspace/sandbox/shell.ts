import { mkdirSync, mkdtempSync, readFileSync, rmSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Stop } from '../../core/stop.js';
import type { Confinement } from './confinement.js';
import { emptyFolder, type Folders, makeFolders } from './folders.js';
import { toRealPaths } from './paths.js';
import { cannotStart, liftRestriction, requirePrograms } from './prerequisites.js';
import { CANNOT_RUN, LAUNCH, runInGroup } from './process-group.js';
import { searchPathsOutside } from './search-paths.js';
import type { Command, CommandResult, Shell, ShellOptions } from './types.js';
import { allowedVariables } from './variables.js';

export type { Command, CommandResult, Shell, ShellOptions } from './types.js';

const PROBE_TIMEOUT_MS = 60_000;
const MAX_STARTS = 5;

/** The confinement for `sandbox: none`, which restricts nothing. */
const UNCONFINED: Confinement = {
  variables: {},
  writable: [],
  caches: [],
  readOnly: [],
  prepare: async (variables) => ({ script: LAUNCH.join('\n'), variables, finish: () => [] }),
  findDeniedPaths: () => [],
  useCopyOfCaches: async () => {},
  clear: async () => {},
  restrictHosts: () => {},
  close: async () => {},
};

/** The runtime supports only one sandbox at a time. */
let sandboxInUse = false;

/** Opens a shell on a checkout. Unless the sandbox is turned off, this throws a Stop if it does not work here. */
export async function openShell(options: ShellOptions): Promise<Shell> {
  if (options.sandbox === 'none') return createShell(UNCONFINED, options, makeFolders(options));
  const outside = { ...options.environment, ...searchPathsOutside(options.root, options.environment) };
  await requirePrograms(outside, options.install);

  const folders = makeFolders(options);
  const confinement = await claimSandbox(options, folders).catch(async (error) => {
    await folders.remove();
    throw error;
  });
  const shell = createShell(confinement, options, folders);
  try {
    let failure = await probe(shell, folders);
    if (failure && options.install) {
      await liftRestriction(outside);
      failure = await probe(shell, folders);
    }
    if (failure) throw failure;
    return shell;
  } catch (error) {
    await shell.close();
    throw error;
  }
}

/** Tries to start the sandbox. Returns why it cannot start here, or undefined if it can. */
export async function findSandboxProblem(environment: NodeJS.ProcessEnv, folder?: string): Promise<Stop | undefined> {
  if (sandboxInUse) return undefined;
  const root = mkdtempSync(join(folder ?? (environment.TMPDIR || '/tmp'), 'fix-issue-probe-'));
  try {
    const bare = { readOnly: [], hidden: [], hosts: [], variables: [], install: false };
    const shell = await openShell({ sandbox: 'required', root, folder, environment, ...bare });
    await shell.close();
    return undefined;
  } catch (error) {
    if (error instanceof Stop) return error;
    throw error;
  } finally {
    rmSync(root, { recursive: true, force: true });
  }
}

async function claimSandbox(options: ShellOptions, folders: Folders): Promise<Confinement> {
  if (sandboxInUse) throw new Error('A sandboxed shell is still open. Close it before opening the next.');
  sandboxInUse = true;
  const release = () => {
    sandboxInUse = false;
  };
  try {
    const { confine } = await import('./confinement.js');
    const confinement = await confine(options, folders);
    return { ...confinement, close: () => confinement.close().finally(release) };
  } catch (error) {
    release();
    throw error;
  }
}

/**
 * Tests the sandbox with a real command, which must be able to write where it should and must not see its own hidden
 * log.
 */
async function probe(shell: Shell, folders: Folders): Promise<Stop | undefined> {
  const logFile = join(folders.private, 'probe.log');
  const { exitCode } = await shell.run({
    run: `test -w . -a -w "$TMPDIR" -a ! -r "$LOG" || { echo 'its file rules are not enforced'; exit 1; }`,
    extraVariables: { LOG: logFile },
    timeoutMs: PROBE_TIMEOUT_MS,
    logFile,
  });
  return exitCode === 0 ? undefined : cannotStart(readFileSync(logFile, 'utf8'));
}

/** Whether the log holds only bubblewrap's mount error, which means that the command never started. */
function failedToMount(logFile: string): boolean {
  return statSync(logFile).size < 4096 && /^bwrap: Can't .*\n$/.test(readFileSync(logFile, 'utf8'));
}

function createShell(confinement: Confinement, options: ShellOptions, folders: Folders): Shell {
  const allowed = allowedVariables(options.environment, options.variables);
  const running = new Map<AbortController, Promise<CommandResult>>();
  let closing: Promise<void> | undefined;

  /**
   * Runs a command, and retries a failed mount. A path to hide, such as another program's socket, can vanish while the
   * sandbox starts.
   */
  async function execute(command: Command, signal: AbortSignal): Promise<CommandResult> {
    for (let tries = 1; ; tries++) {
      const result = await attempt(command, signal);
      if (confinement === UNCONFINED || result.exitCode !== 1 || !failedToMount(command.logFile)) return result;
      if (tries === MAX_STARTS) return { ...result, exitCode: CANNOT_RUN };
    }
  }

  async function attempt(command: Command, signal: AbortSignal): Promise<CommandResult> {
    const started = performance.now();
    const variables = { ...allowed, ...confinement.variables, TMPDIR: folders.scratch, ...command.extraVariables };
    // Create the log's folder first, so that a rule for that folder finds it.
    mkdirSync(dirname(command.logFile), { recursive: true });
    const { finish, ...launch } = await confinement.prepare(variables, command.extraHosts ?? []);
    const cwd = command.cwd ?? options.root;
    let blockedHosts: string[] = [];
    const { limit, ...exit } = await runInGroup(
      { ...command, cwd, signal },
      { ...launch, privateFolder: folders.private },
    ).finally(() => {
      blockedHosts = finish();
    });
    const denied = [...(limit ? [limit] : []), ...confinement.findDeniedPaths(command.logFile, cwd)];
    return { ...exit, blockedHosts, denied, seconds: (performance.now() - started) / 1000 };
  }

  return {
    scratch: folders.scratch,
    sandboxed: confinement !== UNCONFINED,
    writable: toRealPaths([options.root, folders.scratch, folders.tools, ...confinement.writable]),
    readOnly: toRealPaths([...options.readOnly, ...confinement.readOnly]),
    privateFolders: confinement === UNCONFINED ? [folders.scratch] : [folders.scratch, folders.tools, folders.view],
    caches: confinement.caches,
    async run(command) {
      if (closing) throw new Error('The shell is closed.');
      const controller = new AbortController();
      const abort = () => controller.abort();
      command.signal?.addEventListener('abort', abort);
      if (command.signal?.aborted) abort();
      const result = execute(command, controller.signal);
      running.set(controller, result);
      try {
        return await result;
      } finally {
        running.delete(controller);
        command.signal?.removeEventListener('abort', abort);
      }
    },
    restrictHosts: confinement.restrictHosts,
    useCopyOfCaches: confinement.useCopyOfCaches,
    async clear() {
      await Promise.all([emptyFolder(folders.scratch), confinement.clear()]);
    },
    close() {
      closing ??= (async () => {
        for (const controller of running.keys()) controller.abort();
        await Promise.allSettled(running.values());
        await confinement.close();
        await folders.remove();
      })();
      return closing;
    },
  };
}
