// The rules for when a pull request is ready. In each, `ci` is CI's state on the head, or undefined if CI is turned off
// or has not been started.

import { inconclusiveChecks } from '../checks/checks.js';
import type { Answer } from '../checks/test-results.js';
import { allowsReady, type CiState } from '../ci/record.js';
import { type Config, configuredChecks } from '../config/config.js';
import { unresolvedFindings } from '../review/unresolved.js';
import { currentValidation } from './basis.js';
import type { Work } from './ledger.js';
import type { Situation } from './situation.js';
import { currentReview, isReviewed, mustFix } from './work.js';

const YES: Answer = { is: 'yes' };

/** Whether the checks, the review and CI all allow "ready". A "no" outranks a "not known". */
export function readiness(work: Work, ci: CiState | undefined, config: Config): Answer {
  const answers = [checksAnswer(work, ci), reviewAnswer(work, config), ciAnswer(ci)];
  return answers.find(({ is }) => is === 'no') ?? answers.find(({ is }) => is === 'not-known') ?? YES;
}

/** Whether the change passes its checks. If ours were inconclusive, green CI or a person can decide. */
export function checksAnswer(work: Work, ci: CiState | undefined): Answer {
  const validation = currentValidation(work);
  if (validation?.failure) return { is: 'no', why: validation.failure.message };
  if (work.markedReady === 'current') return YES;
  if (!validation) {
    // Our checks are not required on someone else's pull request.
    return work.pull?.ours ? { is: 'not-known', why: 'The checks have not run on this head and base.' } : YES;
  }
  if (inconclusiveChecks(validation.checks).length === 0 || (ci === 'green' && !work.ciPredatesBase)) return YES;
  return { is: 'not-known', why: 'A check was inconclusive, and neither CI nor a person has settled it.' };
}

function reviewAnswer(work: Work, config: Config): Answer {
  const review = currentReview(work);
  if (mustFix(review).length > 0) return { is: 'no', why: 'The review has must-fix findings.' };
  if (!isReviewed(work, config)) return { is: 'not-known', why: 'This head and base have no complete review.' };
  return unresolvedFindings(review).length > 0 ? { is: 'not-known', why: 'A person has to decide on a finding.' } : YES;
}

function ciAnswer(ci: CiState | undefined): Answer {
  if (ci === undefined || allowsReady(ci)) return YES;
  return { is: ci === 'red' || ci === 'conflicted' ? 'no' : 'not-known', why: `The state of CI is ${ci}.` };
}

/**
 * Whether our pull request's checks and proof have yet to run on its current head and base, and we know what to run.
 */
export function isRecheckDue(work: Work, { plan, config }: Pick<Situation, 'plan' | 'config'>): boolean {
  const hasChecks = plan?.state === 'intact' || plan?.state === 'issue-changed' || Boolean(configuredChecks(config));
  return work.pull?.ours === true && !currentValidation(work) && hasChecks;
}

const WILL_NOT_PASS: readonly (CiState | undefined)[] = ['red', 'none', 'not-started', 'skipped', 'conflicted'];

/** Whether a pull request that we marked ready goes back to draft. It stays ready while a result is only pending. */
export function isNoLongerReady(work: Work, ci: CiState | undefined, config: Config): boolean {
  const review = currentReview(work);
  if (mustFix(review).length + unresolvedFindings(review).length > 0 || WILL_NOT_PASS.includes(ci)) return true;
  const checks = checksAnswer(work, ci).is;
  if (checks === 'no' || (checks === 'not-known' && work.outcome === 'needs-person')) return true;
  // It was ready before a person's push, and the work has ended without a verdict on the new head.
  const hasEnded = work.halt !== null || work.outcome === 'stopped';
  return hasEnded && work.markedReady === 'earlier' && (checks !== 'yes' || !isReviewed(work, config));
}
