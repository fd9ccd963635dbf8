// Small updates and queries on a piece of work that several rules share.

import type { Config } from '../config/config.js';
import { milliseconds } from '../config/duration.js';
import type { JudgedFinding } from '../review/findings.js';
import { newStopRecord } from '../stop.js';
import { giveCommand, phrase } from '../wording.js';
import { unpublishedCommits } from './earlier-commits.js';
import type { Work } from './ledger.js';

const MAX_GUIDANCE = 3;

/**
 * Removes the plan and everything that was made for it, except unpublished commits and their regression test. A pushed
 * branch is left on the remote, and the next plan gets a new one.
 */
export function withoutPlan(work: Work): Work {
  const earlierCommits = unpublishedCommits(work);
  // A diagnosis brings its own test.
  const red = earlierCommits && !work.diagnosis ? work.extras.red : undefined;
  const extras = { setup: null, checks: [], ...(red && { red }) };
  const { question } = work;
  const unbranched = {
    ...work,
    earlierCommits,
    branch: null,
    head: null,
    pushing: null,
    ci: null,
    partial: undefined,
    pictures: undefined,
    delegation: undefined,
    question: question && !question.answer ? { ...question, dropped: true } : question,
  };
  return { ...unbranched, plan: null, approval: null, kept: null, change: null, validation: null, extras };
}

/** Approves the plan automatically, for `approval: none`. */
export function withAutomaticApproval(work: Work): Work {
  return {
    ...work,
    approval: work.plan && { by: work.requester, digest: work.plan.digest, evidence: { kind: 'none' } },
  };
}

/** Rejects the plan. With a reason, a new plan is made that answers it. Without one, the work halts. */
export function withPlanRejected(work: Work, rejection: { by: string; words: string }): Work {
  const remedy = phrase`For a new plan, ${giveCommand('plan')} and say what should be different.`;
  const halt = { ...newStopRecord('plan-rejected', `${rejection.by} rejected the plan.`, remedy), by: rejection.by };
  return rejection.words ? withReplanAsked(work, rejection) : { ...withoutPlan(work), halt };
}

/** Drops the plan and any halt, so that a new plan is made, and adds the maintainer's guidance for it. */
export function withReplanAsked(work: Work, { by, words }: { by: string; words: string }): Work {
  const guidance = words ? [...work.guidance, { by, words }].slice(-MAX_GUIDANCE) : work.guidance;
  return { ...withoutPlan(work), guidance, halt: null };
}

export function newCiRecord(config: Config, now: number): NonNullable<Work['ci']> {
  const until = now + milliseconds(config.ci.wait);
  return { since: now, until, state: null, checks: [], wakes: false, lastDraftRun: 0, judged: null };
}

/** The last review, if it is for the current head and base. */
export function currentReview(work: Work): Work['review'] {
  return work.review?.head === work.head && !work.review.stale ? work.review : null;
}

/** Marks the head's complete review as incomplete, so that another is due. */
export function withReviewGap(work: Work, gap: string): Work {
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

/** Whether we may take the pull request out of draft. Not if it is someone else's, or if the user asked for a draft. */
export function isOursToPromote({ pull, diagnosis }: Work): boolean {
  return pull?.ours === true && diagnosis?.landing !== 'draft';
}
