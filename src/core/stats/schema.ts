// What the ledger keeps only for `fix-issue stats`. Its keys are stored, so never rename one.

import { z } from 'zod';
import { ObjectId } from '../digest.js';

/** How many findings ended in each way. `withdrawn` means that the judge took a finding back after it was posted. */
export const FindingEnds = z.object({ fixed: z.int(), dismissed: z.int(), withdrawn: z.int() }).partial();
export type FindingEnds = z.infer<typeof FindingEnds>;

/** The key is the lens, or empty if that is not known. */
export const FindingsByLens = z.record(z.string(), FindingEnds);
export type FindingsByLens = z.infer<typeof FindingsByLens>;

/** Seconds since 1970. */
const Time = z
  .int()
  .min(0)
  .max(2 ** 33);

/** Recorded as the work goes. */
export const WorkStats = z.object({
  started: Time,
  /** When its first plan was posted. */
  planned: Time.optional(),
  /** When it was first ready. */
  ready: Time.optional(),
  /** The head that we last pushed. */
  pushed: ObjectId.optional(),
  /** A person has pushed to the branch: only after our last push, or before it too. */
  personPushed: z.enum(['after', 'before']).optional(),
  /** The findings that a later review closed. The others that have ended are in `work.dismissed`. */
  closed: FindingsByLens.optional(),
});
export type WorkStats = z.infer<typeof WorkStats>;

/** All that `stats` reads of a piece of work. The ledger keeps this when the work is replaced. */
export const WorkSummary = WorkStats.omit({ closed: true })
  .partial()
  .extend({
    /** Set if the pull request is somebody else's, which we only reviewed or amended. */
    theirs: z.literal(true).optional(),
    wasReady: z.boolean(),
    /** A stop's code, or another `StopCause`. Absent if the work had not stopped. */
    stop: z.string().optional(),
    findings: FindingsByLens.optional(),
    /** Set if findings may have ended that `findings` does not count. */
    lacksFindings: z.literal(true).optional(),
  });
export type WorkSummary = z.infer<typeof WorkSummary>;
