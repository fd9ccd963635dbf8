// Records a review in the ledger. Every open finding is stored whole, except for the output of its repro.

import type { Work } from '../ledger/ledger.js';
import { mustFix, withReviewGap } from '../ledger/work.js';
import { withAnswers } from '../replies/ruling.js';
import { withClosedCounted } from '../stats/record.js';
import { Candidate } from './findings.js';
import type { ReviewRecord } from './review-record.js';

/** The complete review that the next one may rely on, after this one. */
function completeReviewAfter(work: Work, review: ReviewRecord | undefined): Work['completeReview'] {
  if (review?.gaps.length === 0)
    return review.coverage && { ...review.coverage, head: review.head, round: review.round };
  // A second look at that head may have found what the first missed.
  if ((review ?? work).head === work.completeReview?.head) return undefined;
  // If the fix of a finding that is closed now were taken back, the diff since the complete review would not show it.
  return review?.closed.length ? undefined : work.completeReview;
}

export function withReview(before: Work, review: ReviewRecord | undefined): Work {
  const work = {
    ...withClosedCounted(before, review?.closed ?? []),
    completeReview: completeReviewAfter(before, review),
  };
  const complete = review?.gaps.length === 0;
  const counts = {
    ...work.counts,
    rounds: work.counts.rounds + (mustFix(review ?? null).length > 0 ? 1 : 0),
    failedReviews: complete ? 0 : work.counts.failedReviews + 1,
  };
  // An earlier review of this head is no longer enough, because this one's lenses may have found what it missed.
  if (!review)
    return withReviewGap({ ...work, counts, reviewAsked: false }, 'A later review of this head did not finish.');
  // A finding is closed only explicitly, so one that the review does not mention stays open.
  const mentioned = new Set(
    [...review.findings, ...review.closed, ...(review.droppedFindings ?? [])].map(({ id }) => id),
  );
  const isUnmentioned = ({ id }: Candidate): boolean => !mentioned.has(id);
  const stillOpen = (work.review?.findings ?? []).filter(isUnmentioned);
  const findings = [
    ...review.findings.map((finding) => ({ ...finding, ran: undefined })),
    ...stillOpen.map((finding) => ({ ...finding, tried: finding.tried ?? [] })),
  ];
  const recorded = {
    ...review,
    findings,
    testerState: undefined,
    coverage: undefined,
    answers: undefined,
    posted: false,
    stale: false,
  };
  const tester = review.testerState ?? work.tester;
  const reviewed = { ...work, counts, reviewAsked: false, round: review.round, review: recorded, unjudged: undefined };
  const unjudged = (work.unjudged ?? []).filter(isUnmentioned);
  return withAnswers(withUnjudged({ ...reviewed, tester }, unjudged), review.answers);
}

/** For a review that could not be posted: the next one judges its new findings again, and shows them. */
export function withNewFindingsDeferred(work: Work): Work {
  const { review } = work;
  if (!review) return work;
  const shown = { ...review, findings: review.findings.filter(({ tried }) => tried) };
  const unseen = review.findings.filter(({ tried }) => !tried).map((finding) => Candidate.parse(finding));
  return withUnjudged({ ...work, review: shown }, unseen);
}

/** Keeps findings for the next review's judge. Until it has ruled, no review counts as complete. */
export function withUnjudged(work: Work, findings: Candidate[]): Work {
  if (findings.length === 0) return work;
  const { review, unjudged = [] } = work;
  const added = findings.filter(({ id }) => !unjudged.some((known) => known.id === id));
  const gaps = review?.gaps.length ? review.gaps : ['Findings have been raised that no judge has ruled on yet.'];
  return { ...work, review: review && { ...review, gaps }, unjudged: [...unjudged, ...added] };
}
