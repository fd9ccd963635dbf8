// Decides whether a review found a bug, and adds the results up.
import type { BlamedLine } from './blame.js';
import type { PastFinding, PastReview } from './record.js';

/** How far a finding's quotation may be from a line that the fix changed. */
export const NEAR_LINES = 2;

export interface ReviewScore {
  status: 'finished' | 'unfinished' | 'not-run';
  /** Null until the review has finished. */
  found: boolean | null;
  /** The findings at the bug's lines. */
  findings: PastFinding[];
  why: string;
}

export interface ReviewTotals {
  /** The bugs whose commit has been reviewed to the end. */
  reviewed: number;
  found: number;
  unfinished: number;
  /** The findings that are at no known bug. */
  otherFindings: (PastFinding & { commit: string })[];
  cost: number;
}

/** Whether a confirmed finding is where the bug was. It may still describe another fault there. */
export function isAtBug({ file, line, lastLine, weight }: PastFinding, lines: BlamedLine[]): boolean {
  const isNear = (blamed: BlamedLine): boolean =>
    blamed.file === file && blamed.line >= line - NEAR_LINES && blamed.line <= lastLine + NEAR_LINES;
  return weight !== 'unconfirmed' && lines.some(isNear);
}

export function scoreReview(lines: BlamedLine[], review: PastReview | undefined): ReviewScore {
  if (review?.state !== 'ended')
    return { status: review ? 'unfinished' : 'not-run', found: null, findings: [], why: review?.why ?? '' };
  const findings = review.findings.filter((finding) => isAtBug(finding, lines));
  return { status: 'finished', found: findings.length > 0, findings, why: review.why };
}

/** Bugs that blame the same commit share one review, whose cost and findings count once. */
export function reviewTotals(
  bugs: { commit: string; lines: BlamedLine[]; review: PastReview | undefined }[],
): ReviewTotals {
  const scores = bugs.map(({ lines, review }) => scoreReview(lines, review));
  const atBugs = new Set(scores.flatMap(({ findings }) => findings));
  const reviews = [...new Map(bugs.map(({ commit, review }) => [commit, review]))];
  return {
    reviewed: scores.filter(({ status }) => status === 'finished').length,
    found: scores.filter(({ found }) => found).length,
    unfinished: scores.filter(({ status }) => status === 'unfinished').length,
    otherFindings: reviews.flatMap(([commit, review]) =>
      (review?.findings ?? []).filter((finding) => !atBugs.has(finding)).map((finding) => ({ commit, ...finding })),
    ),
    cost: reviews.reduce((sum, [, review]) => sum + (review?.cost ?? 0), 0),
  };
}
