import { spawnSync } from 'node:child_process';
import { closeSync, constants, fstatSync, openSync, rmSync, statSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { Stop } from '../core/stop.js';

/**
 * An flock(2) lock on a file. The kernel releases it when its process ends, however that happens, so there is no
 * timeout to wait for, and a run that is only suspended keeps it.
 */
export interface Lock {
  /** Also removes the file. */
  release(): void;
}

/** The flag with which macOS locks a file as it opens it. Node has no name for it. */
const O_EXLOCK = 0x20;
const OPEN = constants.O_RDWR | constants.O_CREAT | constants.O_NOFOLLOW;
const RETRY_MS = 50;

/** The open, locked file, or undefined when another process has the lock. */
function openLocked(file: string): number | undefined {
  if (process.platform === 'darwin') {
    try {
      return openSync(file, OPEN | O_EXLOCK | constants.O_NONBLOCK, 0o600);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code === 'EAGAIN') return undefined;
      throw error;
    }
  }
  // Node cannot call flock(2). The lock belongs to the open file, so it outlives the program that takes it for us.
  const descriptor = openSync(file, OPEN, 0o600);
  const { status, stderr, error } = spawnSync('flock', ['-n', '3'], {
    stdio: ['ignore', 'ignore', 'pipe', descriptor],
    env: { PATH: `/usr/bin:/bin:${process.env.PATH ?? '/usr/bin'}` },
    encoding: 'utf8',
  });
  if (status === 0) return descriptor;
  closeSync(descriptor);
  if (status === 1 && !stderr) return undefined;
  throw new Stop(
    'usage',
    `${file} could not be locked: ${error?.message ?? stderr.trim()}.`,
    'It takes the `flock` program of util-linux or BusyBox, and a file system that has locks.',
  );
}

/** Undefined when a living process has the lock. */
export function tryLock(file: string): Lock | undefined {
  for (;;) {
    const descriptor = openLocked(file);
    if (descriptor === undefined) return undefined;
    // The last owner may have removed the file after we opened it, and a lock on a removed file keeps nobody out.
    if (statSync(file, { throwIfNoEntry: false })?.ino === fstatSync(descriptor).ino) {
      return {
        release() {
          rmSync(file, { force: true });
          closeSync(descriptor);
        },
      };
    }
    closeSync(descriptor);
  }
}

/** Tries for a while, since a process that only checks for an owner holds the lock for a moment. */
export async function waitForLock(file: string, waitMs: number): Promise<Lock | undefined> {
  for (let waited = 0; ; waited += RETRY_MS) {
    const lock = tryLock(file);
    if (lock || waited >= waitMs) return lock;
    await sleep(RETRY_MS);
  }
}
