import { z } from 'zod';
import { ObjectId } from '../digest.js';
import { Answer } from '../replies/schema.js';
import { TesterReport, TesterState } from './blind-tests.js';
import { ReadSince, ReviewCoverage } from './coverage.js';
import { JudgedFinding, Severity } from './findings.js';
import { Lens } from './lenses.js';

/** A finding that was raised in a review and then dropped. */
export const DroppedFinding = z.object({
  id: z.string(),
  title: z.string(),
  file: z.string(),
  line: z.int(),
  severity: Severity,
  why: z.enum(['misquoted', 'repro', 'refuted', 'duplicate', 'dismissed', 'note']),
  /** For `note`, the note that rules it out. */
  reason: z.string(),
});
export type DroppedFinding = z.infer<typeof DroppedFinding>;

export const ReviewRecord = z.object({
  head: ObjectId,
  /** The key of its head and base, set when it is posted. It is used to rebuild a lost ledger. */
  basis: z.string().optional(),
  round: z.int(),
  /** Why the review is incomplete. Empty when every lens and the judge finished. */
  gaps: z.array(z.string()),
  findings: z.array(JudgedFinding),
  /** Earlier findings that this round found resolved, or whose dispute it upheld. */
  closed: z.array(
    z.object({
      id: z.string(),
      title: z.string(),
      how: z.enum(['resolved', 'refuted']),
      reason: z.string().optional(),
    }),
  ),
  /** How many new findings were dropped, and which. Format 1 has only the number. */
  dropped: z.int(),
  droppedFindings: z.array(DroppedFinding).optional(),
  /** The lenses that finished. */
  lenses: z.array(Lens).optional(),
  /** The generated and binary files that changed, which no review reads. */
  leftOut: z.string().optional(),
  /** The lock files that were reviewed as a summary. */
  lockFiles: z.string().optional(),
  /** The changed files that no lens's `paths` cover. */
  outsideLenses: z.string().optional(),
  /** Absent if every lens was given the whole change. */
  since: ReadSince.optional(),
  /** What a later review may rely on, if this one is complete. The ledger holds it as `work.completeReview`. */
  coverage: ReviewCoverage.optional(),
  /** What the tester's tests showed, if it is among the lenses. */
  tester: TesterReport.optional(),
  /** What to keep of the tester for the next review. The ledger holds it as `work.tester`. */
  testerState: TesterState.optional(),
  /** The judge's answers to replies. What they withdraw is not in `findings`. The ledger holds them in `work.replies`. */
  answers: z.array(Answer).optional(),
});
export type ReviewRecord = z.infer<typeof ReviewRecord>;

/** A review as the ledger holds it. */
export const RecordedReview = ReviewRecord.extend({
  posted: z.boolean(),
  stale: z.boolean(),
});
export type RecordedReview = z.infer<typeof RecordedReview>;
