import type { Config } from '../config/config.js';
import { digestOf } from '../digest.js';
import type { Work } from './ledger.js';
import { freshCi, withGap } from './work.js';

/**
 * A verdict is about one change: a head, its target branch, and the merge base of the two. Here that is its basis.
 * The target merely moving on leaves the merge base where it is, and so changes nothing.
 */
export interface Basis {
  head: string | null;
  /** The target branch. */
  base: string;
  /** Missing where it is not known: before the first push, and in what ledger format 1 stored. */
  mergeBase?: string | undefined;
}

/** Whether both are known to be the same change. */
export function isSameBasis(one: Basis, other: Basis): boolean {
  return one.mergeBase !== undefined && one.mergeBase === other.mergeBase && !isOtherBasis(one, other);
}

/** Whether they are known to be different changes. */
export function isOtherBasis(one: Basis, other: Basis): boolean {
  return one.head !== other.head || hasOtherBase(one, other);
}

function hasOtherBase(one: Basis, other: Basis): boolean {
  return one.base !== other.base || Boolean(one.mergeBase && other.mergeBase && one.mergeBase !== other.mergeBase);
}

/** Names a basis in a hidden marker, where a branch's name may not fit. */
export function basisKey({ head, base, mergeBase }: Basis): string {
  return digestOf(head ?? '', base, mergeBase ?? '').slice(0, 16);
}

/** The checks and proof that ran on the change as it now stands. */
export function currentValidation(work: Work): Work['validation'] {
  return work.validation && isSameBasis(work.validation, work) ? work.validation : null;
}

/**
 * Moves the work to a basis. This is the one place that changes it once there is a branch, and it retires every
 * record that was made for another: checks, proof, review, CI, and a person's word that the change is ready.
 */
export function atBasis(work: Work, basis: Basis, config: Config, now: number): Work {
  const { head, base } = basis;
  const isSameHead = head === work.head;
  if (!isOtherBasis(work, basis)) return { ...work, mergeBase: basis.mergeBase ?? work.mergeBase };
  const moved: Work = {
    ...(isSameHead ? withReviewOutdated(work) : work),
    head,
    base,
    mergeBase: basis.mergeBase,
    // Our own commits are validated before the branch reaches them.
    validation: work.validation && !isOtherBasis(work.validation, basis) ? work.validation : null,
    keptPanel: null,
    ci: { ...freshCi(config, now), lastDraftRun: isSameHead ? (work.ci?.lastDraftRun ?? 0) : 0 },
    ciPredatesBase: isSameHead || base !== work.base || undefined,
    markedReady: work.markedReady && 'earlier',
  };
  // A branch can be forced back to a head that was reviewed against another base.
  const isBackAtReview = work.head !== null && !isSameHead && work.review?.head === head;
  return isBackAtReview ? withReviewOutdated(moved) : moved;
}

/** The findings stay open, and the next review rules on them. */
export function withReviewOutdated(work: Work): Work {
  const { review } = withGap(work, 'The base of the pull request has changed since it was reviewed.');
  return { ...work, review: review && { ...review, stale: true } };
}
