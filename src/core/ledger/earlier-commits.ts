// Unpublished commits are kept when their plan is replaced. Whatever drops them records why.

import { z } from 'zod';
import { StopRecord } from '../stop.js';
import { Stored } from '../store.js';
import type { Work } from './ledger.js';

/** Unpublished commits that were made for an earlier plan. */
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

/** Drops the unpublished commits, and records why. If `work` replaces the work that had them, pass that as `from`. */
export function withCommitsDropped(work: Work, why: DroppedCommits['why'], from = work): Work {
  const sha256 = unpublishedCommits(from)?.bundle.sha256;
  if (!sha256) return { ...work, kept: null };
  const withoutResults = work.pull ? {} : { change: null, validation: null };
  return { ...work, ...withoutResults, kept: null, earlierCommits: undefined, droppedCommits: { why, sha256 } };
}

/** Drops earlier commits that have expired from the store. Their regression test has expired with them. */
export function withEarlierCommitsLost(work: Work): Work {
  if (!work.earlierCommits) return work;
  return withCommitsDropped({ ...work, extras: { ...work.extras, red: null } }, 'expired');
}
