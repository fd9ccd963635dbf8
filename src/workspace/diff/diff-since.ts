// Works out what a later review has to read, given the diff that an earlier one read.

import { digestOf } from '../../core/digest.js';
import { Stop } from '../../core/stop.js';
import type { Patch } from '../../text/diff-parts.js';
import type { Repository } from '../git/repository.js';
import { type ReviewedDiff, type ReviewRange, readReviewedDiff } from './reviewed-diff.js';

/** How far a shallow clone is deepened in search of the earlier head. */
const MAX_COMMITS = 50;

export interface DiffSince {
  patches: Patch[];
  /** The files whose patch starts from the base, and not from the earlier head. */
  fromBase: string[];
  moved: { from: string; to: string }[];
  /** The lock files whose patch is a summary. */
  lockFiles: string[];
  /** How many of the whole change's patches are as they were. */
  unchanged: number;
}

/** Leaves out the `index` lines, whose ids git shortens by how many objects the clone has. */
export const diffDigest = (diff: string): string => digestOf(diff.replace(/(?<=\n)index [^\n]*\n/g, '')).slice(0, 16);

async function descendsFrom(repository: Repository, head: string, earlier: string): Promise<boolean> {
  if (await repository.isAncestor(earlier, head)) return true;
  try {
    await repository.fetchCommit(head, MAX_COMMITS + 1);
  } catch (error) {
    if (error instanceof Stop && error.code === 'forge') return false;
    throw error;
  }
  return repository.isAncestor(earlier, head);
}

/**
 * The patches that lead from the earlier head to this one. Undefined if the earlier review cannot be relied on: its head
 * is not in this history, or its diff now comes out differently, as when the base has another idea of what is generated.
 */
export async function readDiffSince(
  repository: Repository,
  folder: string,
  {
    range,
    whole,
    earlier,
  }: { range: ReviewRange; whole: Omit<ReviewedDiff, 'lockFiles'>; earlier: { head: string; diff: string } },
): Promise<DiffSince | undefined> {
  if (!(await descendsFrom(repository, range.head, earlier.head))) return undefined;
  const before = await readReviewedDiff(repository, folder, { ...range, head: earlier.head });
  if (diffDigest(before.patches.map(({ text }) => text).join('')) !== earlier.diff) return undefined;
  const pushed = await readReviewedDiff(repository, folder, { ...range, base: earlier.head });

  // A file that became a symlink, or the reverse, has two patches.
  const [read, steps, current] = [byPath(before.patches), byPath(pushed.patches), byPath(whole.patches)];
  const wasLeftOut = new Set(before.leftOut);
  const moved = pushed.patches.flatMap(({ path, oldPath }) => (oldPath ? { from: oldPath, to: path } : []));
  const oldNames = new Set(moved.map(({ from }) => from));
  const since: DiffSince = { patches: [], fromBase: [], moved, lockFiles: pushed.lockFiles, unchanged: 0 };
  for (const [path, patch] of current) {
    const step = steps.get(path);
    if (!step && diffDigest(read.get(path)?.text ?? '') === diffDigest(patch.text)) since.unchanged++;
    else if (step && !step.oldPath && !wasLeftOut.has(path)) since.patches.push(step);
    else {
      // It was moved, perhaps into a lens's paths, or was not read before, or an earlier push marked it as generated.
      since.patches.push(patch);
      since.fromBase.push(path);
    }
  }
  // What the push took back is no longer in the whole diff, but the rest of the change may need it.
  const isLeftOut = new Set(whole.leftOut);
  // The same goes for a file that was read before, and is now binary or among the generated ones.
  const isTakenBack = ({ path, oldPath = path }: Patch): boolean =>
    !current.has(path) && (!isLeftOut.has(path) || read.has(oldPath));
  since.patches.push(...[...steps.values()].filter(isTakenBack));
  // A file that an earlier push marked as generated, and this one took back, is in neither diff.
  const isExplained = (path: string): boolean =>
    current.has(path) || steps.has(path) || isLeftOut.has(path) || oldNames.has(path);
  return [...read.keys()].every(isExplained) ? since : undefined;
}

function byPath(patches: Patch[]): Map<string, Patch> {
  const joined = new Map<string, Patch>();
  for (const patch of patches)
    joined.set(patch.path, { ...patch, text: (joined.get(patch.path)?.text ?? '') + patch.text });
  return joined;
}
