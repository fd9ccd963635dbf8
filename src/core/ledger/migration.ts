import { z } from 'zod';
import { withUnkeptAsFinding } from '../review/unrecorded.js';

/**
 * Reads a ledger of format 1 as one of format 2. It loses nothing, and takes no record for more evidence than it holds.
 *
 * `Version1` names only the fields that the migration reads. The rest pass through, and `Ledger` checks the result.
 */

const Version1 = z.looseObject({
  version: z.literal(1),
  work: z.looseObject({
    base: z.string(),
    outcome: z.string(),
    reviewAsked: z.boolean(),
    validation: z.looseObject({}).nullable(),
    request: z.looseObject({ done: z.boolean() }).nullable(),
  }),
});

/** The ledger in format 2, not yet checked. Anything that is not a ledger of format 1 is returned as it came. */
export function migrateFromVersion1(stored: unknown): unknown {
  const parsed = Version1.safeParse(stored);
  if (!parsed.success) return stored;
  const { work } = parsed.data;
  const isFixUnderWay = ['continuing', 'awaiting-ci'].includes(work.outcome) && !work.reviewAsked;
  return {
    ...parsed.data,
    version: 2,
    work: {
      ...work,
      // It has no merge base, and older rules judged it, so the checks and the proof run again before it is relied on.
      validation: work.validation && { ...work.validation, base: work.base },
      request: work.request && { ...work.request, ended: work.request.done && !isFixUnderWay },
      // Format 1 did not record at which head a person took a pull request out of draft.
      markedReady: 'earlier',
      review: withUnkeptAsFinding(work.review),
    },
  };
}
