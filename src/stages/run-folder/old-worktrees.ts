// Cleans up after release 0.1. It worked in git worktrees of the user's clone, and a killed run left its worktree
// registered there.
import { existsSync, lstatSync, readdirSync, readFileSync, realpathSync, rmSync, statSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { ObjectId } from '../../core/digest.js';
import type { Git } from '../../workspace/git/git.js';
import { removeFolder } from '../../workspace/sandbox/folders.js';

/** The path of such a worktree. The first group is the run's temporary folder. */
const OLD_WORKTREE = /^(.*\/fix-issue-[A-Za-z0-9]{6})\/(?:attempt-\w{6}\/)?tree-[A-Za-z0-9]{6}\/[^/]+\/\.git$/;
const OLD_FOLDER = /^fix-issue-[A-Za-z0-9]{6}$/;
const OUR_PROGRAM = /(?:^|\/)(?:\.?bin\/fix-issue|fix-issue\.js)$/;
const TEMPORARY_VARIABLES = ['TMPDIR', 'TMP', 'TEMP'];
const DAY_MS = 24 * 3_600_000;
/** /proc counts a process's start in hundredths of a second since boot. */
const MS_PER_TICK = 10;
const START_TIME_FIELD = 19;
const CLOCK_SLACK_MS = 2000;

const readLine = (file: string): string => (existsSync(file) ? readFileSync(file, 'utf8').trim() : '');

/** When the process started, if it is a run of fix-issue that makes its folders in `temporary`. */
function readRunStartTime(id: string, temporary: string): number | undefined {
  const read = (name: string): string => readFileSync(`/proc/${id}/${name}`, 'utf8');
  try {
    if (
      !read('cmdline')
        .split('\0')
        .some((word) => OUR_PROGRAM.test(word))
    )
      return undefined;
    const named = TEMPORARY_VARIABLES.map((name) => new RegExp(`(?:^|\0)${name}=([^\0]+)`).exec(read('environ'))?.[1]);
    if (realpathSync(resolve(`/proc/${id}/cwd`, named.find(Boolean) ?? '/tmp')) !== temporary) return undefined;
    const booted = Date.now() - Number.parseFloat(readFileSync('/proc/uptime', 'utf8')) * 1000;
    const stat = read('stat');
    return booted + Number(stat.slice(stat.lastIndexOf(')') + 2).split(' ')[START_TIME_FIELD]) * MS_PER_TICK;
  } catch {
    // The process has ended, or belongs to another user.
    return undefined;
  }
}

/** Release 0.1 took no lock, so a folder counts as in use while any running process could have made it. */
function mayBeInUse(folder: string, madeAt: number): boolean {
  if (!existsSync(folder)) return false;
  if (process.platform !== 'linux') return Date.now() - madeAt < DAY_MS;
  // Our parent may be a wrapper, such as `time`, that has our own command among its arguments.
  const others = readdirSync('/proc').filter((id) => /^\d+$/.test(id) && ![process.pid, process.ppid].includes(+id));
  return others.some(
    (id) => (readRunStartTime(id, dirname(folder)) ?? Number.POSITIVE_INFINITY) < madeAt + CLOCK_SLACK_MS,
  );
}

/** Removes the folders of that release's shells, which lie beside the run's. Each has the same three entries. */
async function clearOldShellFolders(temporary: string): Promise<void> {
  const names = await readdir(temporary).catch(() => []);
  for (const folder of names.filter((name) => OLD_FOLDER.test(name)).map((name) => join(temporary, name))) {
    const found = lstatSync(folder, { throwIfNoEntry: false });
    if (!found?.isDirectory() || found.uid !== process.getuid?.() || mayBeInUse(folder, found.mtimeMs)) continue;
    const parts = await readdir(folder).catch(() => []);
    if (parts.sort().join() === 'private,tmp,tools') await removeFolder(folder).catch(() => undefined);
  }
}

/**
 * Removes only those worktrees: `git worktree prune` would also drop the user's own on an unmounted disk. Commits that
 * only a worktree held get a ref first. Returns those refs.
 */
export async function clearOldWorktrees(git: Git, commonDir: string): Promise<string[]> {
  const registry = join(commonDir, 'worktrees');
  const rescued: string[] = [];
  for (const entry of existsSync(registry) ? readdirSync(registry).map((name) => join(registry, name)) : []) {
    const runFolder = OLD_WORKTREE.exec(readLine(join(entry, 'gitdir')))?.[1];
    // A worktree that is on a branch, or locked, has been taken over by the user.
    const head = ObjectId.safeParse(readLine(join(entry, 'HEAD'))).data;
    if (!runFolder || !head || existsSync(join(entry, 'locked'))) continue;
    const { uid, mtimeMs } = statSync(join(entry, 'gitdir'));
    if (uid !== process.getuid?.() || mayBeInUse(runFolder, mtimeMs)) continue;
    if ((await git.tryRun(['for-each-ref', '--count=1', '--contains', head])) === '') {
      const ref = `refs/fix-issue/rescued/${head.slice(0, 7)}`;
      await git.run(['update-ref', ref, head]);
      rescued.push(ref);
    }
    await removeFolder(runFolder).catch(() => undefined);
    await clearOldShellFolders(dirname(runFolder));
    rmSync(entry, { recursive: true, force: true });
  }
  return rescued;
}
