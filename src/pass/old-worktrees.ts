import { existsSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { ObjectId } from '../core/digest.js';
import type { Git } from '../workspace/git.js';
import { removeFolder } from '../workspace/sandbox/folders.js';

/** Release 0.1 worked in git worktrees of the user's clone, and one stayed registered when its run was killed. */

/** Where it made them. The first group is the run's temporary folder. */
const OLD_WORKTREE = /^(.*\/fix-issue-[A-Za-z0-9]{6})\/(?:attempt-\w{6}\/)?tree-[A-Za-z0-9]{6}\/[^/]+\/\.git$/;
const DAY_MS = 24 * 3_600_000;
/** /proc counts a process's start in hundredths of a second since boot. */
const MS_PER_TICK = 10;
const START_TIME_FIELD = 19;
const CLOCK_SLACK_MS = 2000;

const lineIn = (file: string): string => (existsSync(file) ? readFileSync(file, 'utf8').trim() : '');

/** When each other fix-issue process on this machine started. */
function startsOfOtherRuns(): number[] {
  const booted = Date.now() - Number.parseFloat(readFileSync('/proc/uptime', 'utf8')) * 1000;
  // Our parent may be a wrapper, such as `time`, that has our own command among its arguments.
  const ids = readdirSync('/proc').filter(
    (name) => /^\d+$/.test(name) && ![process.pid, process.ppid].includes(Number(name)),
  );
  return ids.flatMap((id) => {
    try {
      const words = readFileSync(`/proc/${id}/cmdline`, 'utf8').split('\0');
      if (!words.some((word) => /(?:^|\/)(?:\.?bin\/fix-issue|fix-issue\.js)$/.test(word))) return [];
      const stat = readFileSync(`/proc/${id}/stat`, 'utf8');
      return [booted + Number(stat.slice(stat.lastIndexOf(')') + 2).split(' ')[START_TIME_FIELD]) * MS_PER_TICK];
    } catch {
      return [];
    }
  });
}

/** That release took no lock, so its run counts as alive while any fix-issue process is old enough to be it. */
function mayBeInUse(runFolder: string, madeAt: number): boolean {
  if (!existsSync(runFolder)) return false;
  if (process.platform !== 'linux') return Date.now() - madeAt < DAY_MS;
  return startsOfOtherRuns().some((start) => start < madeAt + CLOCK_SLACK_MS);
}

/**
 * Removes those worktrees, and no other: `git worktree prune` would also drop the user's own on an unmounted disk.
 * Commits that only a worktree held get a ref first. Returns those refs.
 */
export async function clearOldWorktrees(git: Git, commonDir: string): Promise<string[]> {
  const registry = join(commonDir, 'worktrees');
  const rescued: string[] = [];
  for (const entry of existsSync(registry) ? readdirSync(registry).map((name) => join(registry, name)) : []) {
    const runFolder = OLD_WORKTREE.exec(lineIn(join(entry, 'gitdir')))?.[1];
    // One that is on a branch, or locked, has been taken over by the user.
    const head = ObjectId.safeParse(lineIn(join(entry, 'HEAD'))).data;
    if (!runFolder || !head || existsSync(join(entry, 'locked'))) continue;
    const { uid, mtimeMs } = statSync(join(entry, 'gitdir'));
    if (uid !== process.getuid?.() || mayBeInUse(runFolder, mtimeMs)) continue;
    if ((await git.attempt(['for-each-ref', '--count=1', '--contains', head])) === '') {
      const ref = `refs/fix-issue/rescued/${head.slice(0, 7)}`;
      await git.run(['update-ref', ref, head]);
      rescued.push(ref);
    }
    await removeFolder(runFolder).catch(() => undefined);
    rmSync(entry, { recursive: true, force: true });
  }
  return rescued;
}
