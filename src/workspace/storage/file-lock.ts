import { spawnSync } from 'node:child_process';
import { closeSync, constants, fstatSync, openSync, rmSync, statSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { Stop } from '../../core/stop.js';

/**
 * An flock(2) lock on a file. The kernel releases it when its process ends for any reason, so there is no timeout to
 * wait for, and a suspended run keeps its lock.
 */
export interface Lock {
  /** Releases the lock and removes the file. */
  release(): void;
}

/** The macOS flag that locks a file as it is opened. Node has no constant for it. */
const O_EXLOCK = 0x20;
const OPEN = constants.O_RDWR | constants.O_CREAT | constants.O_NOFOLLOW;
const RETRY_MS = 50;

/** Opens and locks the file. Returns its descriptor, or undefined when another process has the lock. */
function openLocked(file: string): number | undefined {
  if (process.platform === 'darwin') {
    try {
      return openSync(file, OPEN | O_EXLOCK | constants.O_NONBLOCK, 0o600);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code === 'EAGAIN') return undefined;
      throw error;
    }
  }
  // Node cannot call flock(2), so the `flock` program does. The lock belongs to our open file, and outlives that
  // program.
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
    'This needs the `flock` program of util-linux or BusyBox, and a file system that supports locks.',
  );
}

/** Takes the lock, or returns undefined when a running process has it. */
export function tryLock(file: string): Lock | undefined {
  for (;;) {
    const descriptor = openLocked(file);
    if (descriptor === undefined) return undefined;
    // The last owner may have removed the file after we opened it, and a lock on a removed file excludes nobody.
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

/** Retries for `waitMs`, because a process that only checks for an owner also holds the lock for a moment. */
export async function waitForLock(file: string, waitMs: number): Promise<Lock | undefined> {
  for (let waited = 0; ; waited += RETRY_MS) {
    const lock = tryLock(file);
    if (lock || waited >= waitMs) return lock;
    await sleep(RETRY_MS);
  }
}
