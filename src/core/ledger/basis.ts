import type { Config } from '../config/config.js';
import { digestOf } from '../digest.js';
import type { Work } from './ledger.js';
import { newCiRecord, withReviewGap } from './work.js';

/**
 * Identifies the change that a verdict is about: a head, its target branch, and their merge base. New commits on the
 * target leave the merge base where it is, so they do not change the basis.
 */
export interface Basis {
  head: string | null;
  /** The target branch. */
  base: string;
  /** Missing when it is unknown: before the first push, and in ledgers of format 1. */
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

/** A short id of a basis for hidden markers, where a branch name may not fit. */
export function basisKey({ head, base, mergeBase }: Basis): string {
  return digestOf(head ?? '', base, mergeBase ?? '').slice(0, 16);
}

/** The results of the checks and the proof, if they are for the current basis. */
export function currentValidation(work: Work): Work['validation'] {
  return work.validation && isSameBasis(work.validation, work) ? work.validation : null;
}

/**
 * Moves the work to a basis, and invalidates every record that was made for another: checks, proof, review, CI, and a
 * person's "ready". Once there is a branch, nothing else may change the basis.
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
    // A validation of the new basis is kept, because our own commits are validated before they are pushed.
    validation: work.validation && !isOtherBasis(work.validation, basis) ? work.validation : null,
    keptPanel: null,
    completeReview: hasOtherBase(work, basis) ? undefined : work.completeReview,
    ci: { ...newCiRecord(config, now), lastDraftRun: isSameHead ? (work.ci?.lastDraftRun ?? 0) : 0 },
    ciPredatesBase: isSameHead || base !== work.base || undefined,
    markedReady: work.markedReady && 'earlier',
  };
  // A branch can be force-pushed back to a head that was reviewed against another base.
  const isBackAtReview = work.head !== null && !isSameHead && work.review?.head === head;
  return isBackAtReview ? withReviewOutdated(moved) : moved;
}

/** Marks the review as out of date. Its findings stay open, and the next review rules on them. */
export function withReviewOutdated(work: Work): Work {
  const { review } = withReviewGap(work, 'The base branch has changed since it was reviewed.');
  return { ...work, review: review && { ...review, stale: true } };
}
