// A run at a terminal keeps all its temporary files in one folder, and holds a lock on a file beside that folder. If
// that file exists and is unlocked, the run is dead, and any later run cleans up after it.
import { randomBytes } from 'node:crypto';
import { lstatSync, mkdirSync, readdirSync, readFileSync, realpathSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { removeFolder } from '../../workspace/sandbox/folders.js';
import { type Lock, tryLock } from '../../workspace/storage/file-lock.js';

/** The name is short because the folder holds sockets, whose paths must fit in about a hundred bytes. */
const FOLDER_NAME = /^fix-issue-[0-9a-f]{8}$/;
const LOCK_SUFFIX = '.lock';
const MARKING_VARIABLES = ['TMPDIR', 'FIX_ISSUE_SANDBOX_FOLDER'];

export function makeRunFolder(temporary: string): { folder: string; lock: Lock } {
  for (;;) {
    const folder = join(realpathSync(temporary), `fix-issue-${randomBytes(4).toString('hex')}`);
    // The lock comes first, so that no folder is ever without one.
    const lock = tryLock(folder + LOCK_SUFFIX);
    if (!lock) continue;
    try {
      mkdirSync(folder, { mode: 0o700 });
      return { folder, lock };
    } catch (error) {
      lock.release();
      throw error;
    }
  }
}

export async function clearDeadRuns(temporary: string): Promise<void> {
  // Some systems let nobody list the temporary folder.
  const names = await readdir(temporary).catch(() => []);
  for (const name of names.filter((each) => each.endsWith(LOCK_SUFFIX))) {
    await clearIfDead(join(realpathSync(temporary), name.slice(0, -LOCK_SUFFIX.length)));
  }
}

/** Removes the folder and ends its processes, if it belongs to a dead run of this user. */
export async function clearIfDead(folder: string): Promise<void> {
  if (!FOLDER_NAME.test(basename(folder))) return;
  const found = lstatSync(folder + LOCK_SUFFIX, { throwIfNoEntry: false });
  if (!found?.isFile() || found.uid !== process.getuid?.()) return;
  const lock = tryLock(folder + LOCK_SUFFIX);
  if (!lock) return;
  endProcessesOf(folder);
  // A folder that cannot be removed must not block the next run.
  await removeFolder(folder).catch(() => undefined);
  lock.release();
}

/**
 * Ends the processes that a run left behind: the sandbox's relay, or a daemon that a command started without the
 * sandbox. They are recognised by an environment variable that points into the run's folder, which a shell or an editor
 * that the user opened there does not have.
 */
export function endProcessesOf(folder: string): void {
  if (process.platform !== 'linux') return;
  const isMarked = (entry: string): boolean => MARKING_VARIABLES.some((name) => entry.startsWith(`${name}=${folder}/`));
  for (const id of readdirSync('/proc').map(Number).filter(Number.isInteger)) {
    try {
      if (id !== process.pid && readFileSync(`/proc/${id}/environ`, 'utf8').split('\0').some(isMarked))
        process.kill(id, 'SIGKILL');
    } catch {
      // The process has ended, or belongs to another user.
    }
  }
}
