// The judge's ruling on a reply, and what code makes of it.

import { z } from 'zod';
import { text } from '../bounded-text.js';
import type { Work } from '../ledger/ledger.js';
import { withDismissed } from '../review/dismissal.js';
import type { JudgedFinding } from '../review/findings.js';
import type { ReviewRecord } from '../review/review-record.js';
import { isSevere } from '../review/unresolved.js';
import type { Answer } from './schema.js';

/** The ledger needs only the newest, since our answers' markers name the rest. */
const MAX_ANSWERED = 100;

export const ReplyRuling = z.object({
  answer: text(900).describe('What is posted in the thread.'),
  whyFailureIsNoFault: text(400)
    .nullish()
    .describe('Only to withdraw a finding whose repro or test has failed: why that failure shows no fault.'),
  forLater: text(250)
    .nullish()
    .describe(
      "Only with WITHDRAWN, else null. It is offered as a note for the team's later reviews: the fact or decision behind it, in one sentence without line numbers, and no wider than a maintainer said or the code shows.",
    ),
  verdict: z.enum(['STANDS', 'WITHDRAWN', 'AGREED', 'FIXED']),
});
export type ReplyRuling = z.infer<typeof ReplyRuling>;

const failingTestIds = ({ test, failedTests = [] }: JudgedFinding): string[] =>
  [...(test ? [test] : []), ...failedTests].map(({ id }) => id);

/** Whether its repro or an independent test was seen to fail, on this commit or an earlier one. */
export function hasFailed(finding: JudgedFinding): boolean {
  return finding.ran?.outcome === 'reproduced' || Boolean(finding.scriptFailedOn) || failingTestIds(finding).length > 0;
}

/** Why a ruling cannot be used, or undefined when it can. `isReviewed` means that the finding was upheld on this head. */
export function problemInReplyRuling(
  finding: JudgedFinding,
  { verdict, whyFailureIsNoFault }: ReplyRuling,
  isReviewed: boolean,
): string | undefined {
  if (verdict === 'FIXED' && isReviewed)
    return 'The finding was upheld on this very commit, so nothing here has fixed it. Choose another verdict.';
  if (verdict === 'FIXED' && finding.ran?.outcome === 'reproduced')
    return 'Its repro still fails on this commit, so it is not FIXED.';
  if (verdict === 'WITHDRAWN' && hasFailed(finding) && !whyFailureIsNoFault)
    return 'Its repro or test was seen to fail. Say in `whyFailureIsNoFault` why that shows no fault, or rule STANDS.';
  return undefined;
}

export function outcomeOf(
  finding: JudgedFinding,
  { verdict, answer: text, whyFailureIsNoFault, forLater }: ReplyRuling,
): Pick<Answer, 'outcome' | 'text' | 'aboutEvidence' | 'forLater' | 'tests'> {
  if (verdict !== 'WITHDRAWN')
    return { outcome: ({ STANDS: 'stands', AGREED: 'agreed', FIXED: 'fixed' } as const)[verdict], text };
  const aboutEvidence = (hasFailed(finding) && whyFailureIsNoFault) || undefined;
  // As in a review, a model's opinion does not end a severe security finding. The reply may only have been a question.
  if (finding.lens === 'security' && isSevere(finding)) return { outcome: 'disputed', text, aboutEvidence };
  return { outcome: 'withdrawn', text, aboutEvidence, forLater: forLater ?? undefined, tests: failingTestIds(finding) };
}

/** The review without the findings that these answers withdraw. */
export function reviewAfterAnswers<R extends ReviewRecord>(review: R, answers: Answer[]): R {
  const isRuled = (outcome: Answer['outcome'], { id }: JudgedFinding): boolean =>
    answers.some((answer) => answer.finding === id && answer.outcome === outcome);
  const findings = review.findings
    .filter((finding) => !isRuled('withdrawn', finding))
    .map((finding) => (isRuled('disputed', finding) ? { ...finding, disputed: true } : finding));
  const overruled = answers.flatMap(({ tests = [] }) => tests);
  const tester = review.tester && {
    ...review.tester,
    tests: review.tester.tests.map((test) => (overruled.includes(test.id) ? { ...test, status: 'overruled' } : test)),
  };
  return { ...review, findings, tester };
}

/** Records that these replies need no further answer. */
export function withRepliesAnswered(work: Work, answers: Pick<Answer, 'replies'>[]): Work {
  if (answers.length === 0) return work;
  const { answered = [], unposted = [] } = work.replies ?? {};
  const ids = [...answered, ...answers.flatMap(({ replies }) => replies)];
  return { ...work, replies: { ...work.replies, answered: ids.slice(-MAX_ANSWERED), unposted } };
}

/** Records answers for `finalize` to post. A withdrawn finding joins the dismissed ones, so no review raises it again. */
export function withAnswers(before: Work, answers: Answer[] = []): Work {
  if (answers.length === 0) return before;
  const withdrawals = answers
    .filter(({ outcome }) => outcome === 'withdrawn')
    .map(({ finding: id, by, text = '' }) => ({ id, by, withdrawn: { reason: text } }));
  const { review, tester, replies, ...work } = withDismissed(withRepliesAnswered(before, answers), withdrawals);
  return {
    ...work,
    review: review && reviewAfterAnswers(review, answers),
    tester: tester && { ...tester, overruled: [...tester.overruled, ...answers.flatMap(({ tests = [] }) => tests)] },
    replies: replies && { ...replies, unposted: [...replies.unposted, ...answers] },
  };
}
