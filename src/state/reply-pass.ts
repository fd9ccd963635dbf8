// The reply pass's hooks in `route` and `finalize`. See `stages/pass-code.ts`.

import type { AnyContext, Services } from '../context/context.js';
import type { Ledger, Work } from '../core/ledger/ledger.js';
import { chargesOf } from '../core/ledger/record-pass.js';
import { settle } from '../core/ledger/spend.js';
import { currentReview } from '../core/ledger/work.js';
import { recordReplyPass } from '../core/replies/record.js';
import { withAnswers } from '../core/replies/ruling.js';
import { finishedValue } from '../core/results/index.js';
import type { PreparePass } from './pass-input.js';
import { loadSavedReview } from './saved-results.js';

export const prepareReplies: PreparePass = async (_services, _survey, { work }) => {
  const { review } = work;
  // The pass's outputs come from this record, and must not call a head clean that has had no review.
  const gaps = currentReview(work)?.gaps ?? ['This head and base have not been reviewed.'];
  return { route: { lastReview: review ? { ...review, gaps } : undefined } };
};

export const recordReplies = ({ route, results }: AnyContext, { work }: Ledger): Work =>
  recordReplyPass(work, route, results);

/** Adds the rulings that a dead run had saved. The ticket is dropped, so that they are not taken for a review. */
export async function recoverSavedAnswers(services: Services, ledger: Ledger): Promise<Work> {
  const results = (await loadSavedReview(services, ledger)) ?? {};
  const work = { ...ledger.work, reviewTicket: undefined };
  const answers = finishedValue(results, 'triage')?.answers;
  if (!answers) return work;
  return withAnswers(
    { ...work, account: settle(work.account, 'review', chargesOf('review', results, 'reply')) },
    answers,
  );
}
