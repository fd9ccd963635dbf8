import { z } from 'zod';
import { ObjectId } from './digest.js';
import { JudgedFinding, Weight } from './findings.js';
import { Lens } from './lenses.js';

export const ReviewRecord = z.object({
  head: ObjectId,
  /** Set when it is posted: the key of its head and base, by which a lost ledger is rebuilt. */
  basis: z.string().optional(),
  round: z.int(),
  /** Why the review is incomplete. Empty when every lens and the judge finished. */
  gaps: z.array(z.string()),
  findings: z.array(JudgedFinding),
  /** Earlier findings that this round found resolved, or whose dispute it upheld. */
  closed: z.array(z.object({ id: z.string(), title: z.string(), how: z.enum(['resolved', 'refuted']) })),
  /** Candidates that were misquoted, refuted or duplicates. */
  dropped: z.int(),
  /** The lenses that finished. */
  lenses: z.array(Lens).optional(),
  /** The generated, lock and binary files that changed, which no review reads. */
  leftOut: z.string().optional(),
});
export type ReviewRecord = z.infer<typeof ReviewRecord>;

/** The findings for which the ledger has no room: the greatest weight among them, and whether one bars the head. */
export const Unkept = z.object({ count: z.int(), weight: Weight, blocking: z.boolean() });
export type Unkept = z.infer<typeof Unkept>;

/** A review as the ledger holds it. */
export const RecordedReview = ReviewRecord.extend({
  posted: z.boolean(),
  stale: z.boolean(),
  unkept: Unkept.optional(),
});
export type RecordedReview = z.infer<typeof RecordedReview>;
