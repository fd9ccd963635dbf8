// What a review covered. A later review relies on the last complete one for the code that has not changed since.

import { z } from 'zod';
import { ObjectId } from '../digest.js';
import { Lens } from './lenses.js';

export const ReviewCoverage = z.object({
  /** The merge base. */
  base: ObjectId,
  /** A digest of the whole change's diff, as reviewers are shown it. */
  diff: z.string(),
  /** For each lens: a digest of its instructions, its model and what it held the change against. */
  lenses: z.record(Lens, z.string()),
});
export type ReviewCoverage = z.infer<typeof ReviewCoverage>;

export const CompleteReview = ReviewCoverage.extend({ head: ObjectId, round: z.int() });
export type CompleteReview = z.infer<typeof CompleteReview>;

/** For a review in which some lenses read only what changed since the last complete one. */
export const ReadSince = CompleteReview.pick({ head: true, round: true }).extend({
  /** The files that were read, as Markdown. Empty if none has changed. */
  files: z.string(),
  /** How many files of the whole change are as the earlier review read them. */
  unchanged: z.int(),
  /** The lenses that read the whole change all the same. */
  except: z.array(Lens),
});
export type ReadSince = z.infer<typeof ReadSince>;
