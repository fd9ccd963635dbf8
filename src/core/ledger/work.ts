import type { Config } from '../config/config.js';
import { milliseconds } from '../config/duration.js';
import type { JudgedFinding } from '../review/findings.js';
import { newStopRecord } from '../stop.js';
import { giveCommand, phrase } from '../wording.js';
import { unpublishedCommits } from './earlier-commits.js';
import type { Work } from './ledger.js';

/** Small changes to a piece of work, and questions about it, that more than one rule needs. */

const MAX_GUIDANCE = 3;

/**
 * What was made for a plan goes with it, but for the commits and their regression test. A branch that was pushed is left
 * standing, and the next plan gets its own.
 */
export function withoutPlan(work: Work): Work {
  const earlierCommits = unpublishedCommits(work);
  // A diagnosis brings its own test.
  const red = earlierCommits && !work.diagnosis ? work.extras.red : undefined;
  const extras = { setup: null, checks: [], ...(red && { red }) };
  const unbranched = {
    ...work,
    earlierCommits,
    branch: null,
    head: null,
    pushing: null,
    ci: null,
    partial: undefined,
    delegation: undefined,
  };
  return { ...unbranched, plan: null, approval: null, kept: null, change: null, validation: null, extras };
}

/** The approval that `approval: none` gives a plan. */
export function ungated(work: Work): Work {
  return {
    ...work,
    approval: work.plan && { by: work.requester, digest: work.plan.digest, evidence: { kind: 'none' } },
  };
}

/** With words there will be a new plan that answers them. Without, the work stops. */
export function rejected(work: Work, rejection: { by: string; words: string }): Work {
  const remedy = phrase`For a new plan, ${giveCommand('plan')} and say what should be different.`;
  const halt = { ...newStopRecord('plan-rejected', `${rejection.by} rejected the plan.`, remedy), by: rejection.by };
  return rejection.words ? guided(work, rejection) : { ...withoutPlan(work), halt };
}

export function guided(work: Work, { by, words }: { by: string; words: string }): Work {
  const guidance = words ? [...work.guidance, { by, words }].slice(-MAX_GUIDANCE) : work.guidance;
  return { ...withoutPlan(work), guidance, halt: null };
}

export function freshCi(config: Config, now: number): NonNullable<Work['ci']> {
  const until = now + milliseconds(config.ci.wait);
  return { since: now, until, state: null, checks: [], wakes: false, lastDraftRun: 0, judged: null };
}

export function currentReview(work: Work): Work['review'] {
  return work.review?.head === work.head && !work.review.stale ? work.review : null;
}

/** The head's complete review clears it no more, so another is due. */
export function withGap(work: Work, gap: string): Work {
  const review = currentReview(work);
  return review?.gaps.length === 0 ? { ...work, review: { ...review, gaps: [gap] } } : work;
}

export function mustFix(review: { findings: JudgedFinding[] } | null): JudgedFinding[] {
  return review?.findings.filter(({ weight }) => weight === 'must-fix') ?? [];
}

export function isReviewed(work: Work, config: Config): boolean {
  return config.review.length === 0 || currentReview(work)?.gaps.length === 0;
}

export function isClean(work: Work, config: Config): boolean {
  return isReviewed(work, config) && mustFix(currentReview(work)).length === 0;
}

/** Whether somebody else's draft is finished is for them to say, as it is for one who asked for a draft. */
export function isOursToPromote({ pull, diagnosis }: Work): boolean {
  return pull?.ours === true && diagnosis?.landing !== 'draft';
}
