import { allowsReady } from '../ci/record.js';
import { unresolvedFindings } from '../review/unresolved.js';
import { currentCiVerdict } from './ci-state.js';
import type { OUTCOME_LABELS } from './labels.js';
import type { Work } from './ledger.js';
import { PASSES } from './pass-table.js';
import { checksAnswer } from './readiness.js';
import type { Situation } from './situation.js';
import type { Step } from './step.js';
import { currentReview, isReviewed, mustFix } from './work.js';

/**
 * The outcome label for the pull request's head, given the next step. It is computed from facts, never chosen by a
 * model.
 */
export function outcomeLabel(work: Work, step: Step, situation: Situation): (typeof OUTCOME_LABELS)[number] | null {
  const { config, pull } = situation;
  const isWorking = step.kind === 'pass' && step.pass !== 'wake-up' && !PASSES[step.pass].isAside;
  if (!pull || config.review.length === 0 || isWorking) return null;
  const review = currentReview(work);
  if (!isReviewed(work, config)) {
    const gaveUp = review || work.halt || work.counts.failedReviews > 0 || step.kind === 'escalate';
    return gaveUp ? 'requires-manual-review' : null;
  }
  if (unresolvedFindings(review).length > 0) return 'requires-manual-review';
  if (mustFix(review).length > 0 || work.reviewAsked || work.request?.done === false) return null;
  // A fork's push starts no run that could take the label off.
  if (pull.fork || pull.draft || pull.conflicted || work.pause?.why === 'objected') return null;
  const ci = currentCiVerdict(work, situation)?.state;
  if (work.demoting || checksAnswer(work, ci).is !== 'yes') return null;
  // A pull request that comes from our plan also needs CI to allow it.
  const isPlanned = work.pull?.ours || work.approval || work.delegation;
  const ciAllows = isPlanned ? ci === undefined || allowsReady(ci) : ci !== 'red';
  return ciAllows ? 'ready-for-merge' : null;
}
