// Runs a command in its own process group, so that it can be killed together with everything that it started.

import { type ChildProcess, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { closeSync, constants, openSync, rmSync } from 'node:fs';
import { Socket } from 'node:net';
import { constants as system } from 'node:os';
import { join } from 'node:path';
import { type Denial, describeDenials } from '../../core/checks/denial.js';
import { runSystemProgram } from '../system-program.js';
import { CommandLog } from './command-log.js';
import type { Watchdog } from './limits.js';
import type { Command } from './types.js';

const KILLED = 128 + system.signals.SIGKILL;
export const CANNOT_RUN = 126;
/** How long to wait for output from a process that left the group. That can only happen outside bubblewrap. */
const STRAGGLER_MS = 2000;
const READ_BYTES = 64 * 1024;

/**
 * The shell lines that start a command. The command is passed in the environment, so it needs no quoting. Descriptor 3
 * closes when our process dies for any reason, and the first line then kills the group.
 */
export const LAUNCH = [
  '({ read -r _ <&3; kill -KILL 0; } &)',
  'cd -- "$FIX_ISSUE_CWD" || exit 126',
  'set -- "$FIX_ISSUE_RUN"',
  'unset FIX_ISSUE_RUN FIX_ISSUE_CWD OLDPWD',
  'exec bash -o pipefail -c -- "$1" 3<&-',
];

export interface Launch {
  /** A script that ends in `LAUNCH`. */
  script: string;
  variables: Record<string, string>;
  /** A folder that commands cannot see. */
  privateFolder: string;
  watchdog?: Watchdog;
}

export interface ProcessExit {
  exitCode: number;
  timedOut: boolean;
  /** The resource limit for which the command was killed. */
  limit?: Denial;
}

export async function runInGroup(command: Command & { cwd: string }, launch: Launch): Promise<ProcessExit> {
  const log = new CommandLog(command.logFile);
  try {
    const { output, writeEnd } = await openPipe(launch.privateFolder, log);
    try {
      const env = { ...launch.variables, FIX_ISSUE_RUN: command.run, FIX_ISSUE_CWD: command.cwd };
      let child: ChildProcess;
      try {
        if (command.signal?.aborted) return { exitCode: KILLED, timedOut: false };
        child = spawn('/bin/sh', ['-c', launch.script], {
          cwd: '/',
          env,
          detached: true,
          stdio: ['ignore', writeEnd, writeEnd, 'pipe'],
        });
      } catch (error) {
        // Do not log Node's error, which would quote the variable. That may be a token.
        const tooLong = (error as NodeJS.ErrnoException).code === 'E2BIG';
        log.write(Buffer.from(`The command ${tooLong ? 'is too long' : 'or a variable holds a NUL character'}.\n`));
        return { exitCode: CANNOT_RUN, timedOut: false };
      } finally {
        closeSync(writeEnd);
      }
      if (child.pid) launch.watchdog?.start(child.pid, () => killGroup(child));
      const exit = await supervise(child, command, output);
      const limit = await launch.watchdog?.finish();
      if (!limit) return exit;
      log.write(Buffer.from(`\n${describeDenials([limit])}\n`));
      return { ...exit, exitCode: KILLED, limit };
    } finally {
      output.destroy();
      await launch.watchdog?.finish();
    }
  } finally {
    log.close();
  }
}

function killGroup(child: ChildProcess): void {
  child.stdio[3]?.destroy();
  try {
    if (child.pid) process.kill(-child.pid, 'SIGKILL');
  } catch {
    // The group is empty already.
  }
}

async function supervise(child: ChildProcess, command: Command, output: Socket): Promise<ProcessExit> {
  const kill = () => killGroup(child);
  let timedOut = false;
  const timer = setTimeout(
    () => {
      timedOut = true;
      kill();
    },
    Math.min(command.timeoutMs, 2 ** 31 - 1),
  );
  command.signal?.addEventListener('abort', kill);

  let logFailure: unknown;
  const drained = once(output, 'close').catch((error) => {
    logFailure = error;
    kill();
  });

  const [code, signal] = await once(child, 'exit').finally(() => {
    clearTimeout(timer);
    command.signal?.removeEventListener('abort', kill);
    kill();
  });
  const giveUp = setTimeout(() => output.destroy(), STRAGGLER_MS);
  await drained;
  clearTimeout(giveUp);
  if (logFailure) throw logFailure;
  return { exitCode: code ?? 128 + system.signals[signal as NodeJS.Signals], timedOut };
}

/** Opens a real pipe to the log. Node's own "pipes" are sockets, on which `echo > /dev/stderr` fails. */
async function openPipe(folder: string, log: CommandLog): Promise<{ output: Socket; writeEnd: number }> {
  const path = join(folder, randomUUID());
  await runSystemProgram('mkfifo', [path]);
  const readEnd = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
  const writeEnd = openSync(path, constants.O_WRONLY);
  rmSync(path);
  // Every read goes into this one buffer, so that a command which prints gigabytes leaves no garbage.
  const buffer = Buffer.allocUnsafe(READ_BYTES);
  const callback = (length: number): boolean => {
    try {
      log.write(buffer.subarray(0, length));
    } catch (error) {
      output.destroy(error as Error);
    }
    return true;
  };
  const options = { fd: readEnd, readable: true, writable: false, onread: { buffer, callback } };
  const output = new Socket(options);
  return { output, writeEnd };
}
