// Finds out whether a merged pull request had the change that we pushed, and whether it was reverted later. Both are
// read from git, so they are the same for a merge, a squash and a rebase, and on every forge.

import type { Piece } from '../../core/stats/pieces.js';
import { type Commit, isReverted, type PullNaming, type Revert } from '../../core/stats/reverts.js';
import type { PullOutcome } from '../../forge/bulk-reads.js';
import type { Git } from '../../workspace/git/git.js';
import { digestOfChange, listCommits, listReverts, type Range } from './commits.js';

export interface Merged {
  piece: Piece;
  pull: PullOutcome;
}

export interface History {
  /** It has the base branches, and the commits that were asked for if they still exist. */
  git: Git;
  /** Gets the files that these changes need, in a clone that has none. */
  fetchChanges?(ranges: Range[]): Promise<void>;
}

/** Names a commit of the base from before the merge. */
const baseBefore = ({ mergeCommit, mergeBase }: PullOutcome): string | undefined =>
  mergeCommit ? `${mergeCommit}^` : mergeBase;

/** The answer if the ledger and the head give it. `compare` means that the two changes have to be compared. */
function unchangedByHead({ piece, pull }: Merged): boolean | 'compare' | undefined {
  if (!piece.pushed) return undefined;
  if (piece.personPushed === 'before') return false;
  return piece.pushed === pull.head || 'compare';
}

/** The commits that `History` should have. */
export const commitsNeeded = (merged: Merged[]): string[] =>
  merged.flatMap(({ piece, pull }) => [pull.head, piece.pushed ?? '']).filter(Boolean);

/** A head that moved is still unchanged if it was only rebased, or had its base merged in. */
export async function findUnchanged(merged: Merged[], history: History | undefined): Promise<(boolean | undefined)[]> {
  const pairs = new Map<Merged, Range[]>();
  for (const one of merged) {
    const base = baseBefore(one.pull);
    if (unchangedByHead(one) !== 'compare' || !history || !base) continue;
    const ranges: Range[] = [];
    for (const head of [one.piece.pushed ?? '', one.pull.head]) {
      const fork = await history.git.tryRun(['merge-base', base, head]);
      if (fork) ranges.push([fork, head]);
    }
    if (ranges.length === 2) pairs.set(one, ranges);
  }
  if (pairs.size > 0) await history?.fetchChanges?.([...pairs.values()].flat());

  const answers: (boolean | undefined)[] = [];
  for (const one of merged) {
    const byHead = unchangedByHead(one);
    const ranges = pairs.get(one) ?? [];
    const [ours, final] = history ? await Promise.all(ranges.map((range) => digestOfChange(history.git, range))) : [];
    answers.push(byHead !== 'compare' ? byHead : ours && final ? ours === final : undefined);
  }
  return answers;
}

/** The pull request's commits, with the merge commit and what that brought in, such as a squashed copy. */
function listOwnCommits(git: Git, pull: PullOutcome): Promise<Commit[] | undefined> {
  const { head, mergeCommit } = pull;
  const base = baseBefore(pull);
  return listCommits(git, base ? [head, ...(mergeCommit ? [mergeCommit] : []), `^${base}`] : ['--no-walk', head]);
}

/** Undefined where the base branch or the commits are gone. */
export async function findReverted(
  merged: Merged[],
  { git }: History,
  naming: PullNaming,
): Promise<(boolean | undefined)[]> {
  const revertsOn = new Map<string, Revert[] | undefined>();
  const answers: (boolean | undefined)[] = [];
  for (const { pull } of merged) {
    if (!revertsOn.has(pull.base)) revertsOn.set(pull.base, await listReverts(git, pull.base, naming));
    const reverts = revertsOn.get(pull.base);
    const commits = reverts?.length ? await listOwnCommits(git, pull) : [];
    answers.push(reverts && commits && isReverted({ ...pull, commits }, reverts));
  }
  return answers;
}
