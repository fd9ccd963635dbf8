import { cutEnd } from '../text/cut.js';
import { blockers, mostTelling } from './doubts.js';
import { type JudgedFinding, Weight } from './findings.js';
import type { Work } from './ledger.js';
import { ledgerJson } from './ledger-format.js';
import type { ReviewRecord, Unkept } from './review-record.js';
import { mustFix, withGap } from './work.js';

/** How a review enters the ledger. */

const MAX_OPEN_FINDINGS = 12;
/** In characters as they are stored, where markup takes several times its length. */
const FINDINGS_ROOM = 38_000;
const MAX_KEPT_SCRIPT = 500;
const MAX_KEPT_SUGGESTION = 200;

function shortened(finding: JudgedFinding): JudgedFinding {
  const cut = (text: string | null, max: number): string | null => text && cutEnd(text, max);
  return {
    ...finding,
    quote: cutEnd(finding.quote, 250),
    explanation: cutEnd(finding.explanation, 700),
    evidence: cutEnd(finding.evidence, 300),
    rule: cut(finding.rule, 200),
    repro: cut(finding.repro, 500),
    // Half a script is no use.
    script: finding.script && finding.script.run.length <= MAX_KEPT_SCRIPT ? finding.script : undefined,
    ran: undefined,
    ...((finding.suggestion?.length ?? 0) > MAX_KEPT_SUGGESTION && { suggestion: undefined, lastLine: undefined }),
    noReproBecause: cut(finding.noReproBecause, 100),
    tried: finding.tried?.slice(-3).map((attempt) => ({ ...attempt, evidence: cutEnd(attempt.evidence, 250) })),
  };
}

function fitting(findings: JudgedFinding[], most = MAX_OPEN_FINDINGS): JudgedFinding[] {
  const kept = mostTelling(findings, most);
  return ledgerJson(kept.map(shortened)).length <= FINDINGS_ROOM ? kept : fitting(findings, most - 1);
}

function unkeptOf(review: ReviewRecord, kept: JudgedFinding[]): Unkept | undefined {
  const rest = review.findings.filter((finding) => !kept.includes(finding));
  const weight = Weight.options.find((option) => rest.some((finding) => finding.weight === option));
  return weight && { count: rest.length, weight, blocking: blockers(review).some((one) => rest.includes(one)) };
}

export function withReview(work: Work, review: ReviewRecord | undefined): Work {
  const complete = review?.gaps.length === 0;
  const counts = {
    ...work.counts,
    rounds: work.counts.rounds + (mustFix(review ?? null).length > 0 ? 1 : 0),
    failedReviews: complete ? 0 : work.counts.failedReviews + 1,
  };
  // Its lenses may have found what an earlier review of this head missed.
  if (!review) return withGap({ ...work, counts, reviewAsked: false }, 'A later review of this head did not finish.');
  const kept = fitting(review.findings);
  const unkept = unkeptOf(review, kept);
  const recorded = { ...review, findings: kept.map(shortened), unkept, posted: false, stale: false };
  return { ...work, counts, reviewAsked: false, round: review.round, review: recorded };
}
