// The rules for pull requests that are only reviewed: those of the review workflow, and those from forks.

import { z } from 'zod';
import { NO_COUNTS, type Work } from '../ledger/ledger.js';
import type { Situation } from '../ledger/situation.js';
import { idleStep, passStep, type Step, taskStep } from '../ledger/step.js';
import { currentReview, isClean, isReviewed } from '../ledger/work.js';
import { unresolvedFindings } from '../review/unresolved.js';
import type { StopRecord } from '../stop.js';

/** A run that may review, and do nothing else. It starts no further pass, so whoever needs one waits for it to end. */
export const ReviewOnly = z.object({
  /** Whether a head that has no complete review is to get one. */
  wanted: z.boolean(),
});
export type ReviewOnly = z.infer<typeof ReviewOnly>;

/** The review workflow looks after it, and nobody has asked the pipeline for a fix. */
export const isLeftToReview = (work: Work): boolean => work.watched === true && work.request === null;

/**
 * Whether nobody has allowed us to push to the pull request. A push there is then normal, and does not pause the work.
 */
export const isReadOnlyPull = ({ pull, request, approval }: Work): boolean =>
  pull !== null && !pull.ours && !request && !approval;

/** Until somebody asks for a fix, the pipeline does no more than the review workflow would. */
export function reviewOnlyOf(work: Work, { reviewOnly, reviewOnlyIfLeft }: Situation): ReviewOnly | undefined {
  return reviewOnly ?? (isLeftToReview(work) ? reviewOnlyIfLeft : undefined);
}

export function reviewOnlyStep(work: Work, { config, reviewOnly, pull }: Situation): Step {
  // Every `finalize` begins by posting the review.
  if (work.review && !work.review.posted) return taskStep('watch-ci');
  const stopped = work.pause?.why === 'stopped';
  const due = work.reviewAsked || (reviewOnly?.wanted && !stopped && !isReviewed(work, config));
  if (due && config.review.length > 0) return passStep('review');
  if (stopped) return idleStep('stopped');
  const settled =
    isClean(work, config) && unresolvedFindings(currentReview(work)).length === 0 && work.request?.done !== false;
  return idleStep(settled && !pull?.fork ? 'ready' : 'needs-person');
}

const survivesNewHead = ({ reason }: StopRecord): boolean => reason === 'budget' || reason === 'vulnerability';

/** Resets the counts and most halts for a new head. The budget is not reset. */
export function withFreshStart(work: Work): Work {
  const halt = work.halt && survivesNewHead(work.halt) ? work.halt : null;
  return { ...work, counts: NO_COUNTS, halt, escalated: work.escalated && halt !== null };
}

/** Clears a halt that did not escalate, because people retry a check by running the workflow again. */
export function withAnotherTry(work: Work): Work {
  return work.halt && !work.escalated && !survivesNewHead(work.halt) && isReadOnlyPull(work)
    ? { ...work, halt: null }
    : work;
}
