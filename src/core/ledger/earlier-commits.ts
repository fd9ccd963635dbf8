import { z } from 'zod';
import { StopRecord } from '../stop.js';
import { Stored } from '../store.js';
import type { Work } from './ledger.js';

/** Unpublished commits outlive the plan that they were made for. Whatever drops them leaves a note of that. */

export const EarlierCommits = z.object({
  record: Stored,
  bundle: Stored,
  /** Why the attempt that made them ended. */
  stop: StopRecord.nullable(),
});
export type EarlierCommits = z.infer<typeof EarlierCommits>;

export const DroppedCommits = z.object({
  why: z.enum(['code', 'restart', 'other-item', 'branch-moved', 'expired']),
  /** The hash of their bundle, which tells one drop from the next. */
  sha256: Stored.shape.sha256,
});
export type DroppedCommits = z.infer<typeof DroppedCommits>;

/** The newest commits that are on no branch, whichever plan they were made for. */
export function unpublishedCommits({ kept, earlierCommits }: Work): EarlierCommits | undefined {
  return kept?.bundle ? { record: kept.record, bundle: kept.bundle, stop: kept.stop } : earlierCommits;
}

/** `from` is the work that had the commits, if `work` is a fresh one in its place. */
export function withCommitsDropped(work: Work, why: DroppedCommits['why'], from = work): Work {
  const sha256 = unpublishedCommits(from)?.bundle.sha256;
  if (!sha256) return { ...work, kept: null };
  const unmade = work.pull ? {} : { change: null, validation: null };
  return { ...work, ...unmade, kept: null, earlierCommits: undefined, droppedCommits: { why, sha256 } };
}

/** For when the store no longer has them. Their regression test has gone the same way. */
export function withEarlierCommitsLost(work: Work): Work {
  if (!work.earlierCommits) return work;
  return withCommitsDropped({ ...work, extras: { ...work.extras, red: null } }, 'expired');
}
