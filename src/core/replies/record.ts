// Records a reply pass, which changes nothing but the findings that it rules on.

import { cutEnd } from '../../text/cut.js';
import type { Work } from '../ledger/ledger.js';
import { chargesOf, firstFailure, withHalt } from '../ledger/record-pass.js';
import { settle, totalCost } from '../ledger/spend.js';
import { finishedValue, type Results, type Route } from '../results/index.js';
import type { StopRecord } from '../stop.js';
import { withAnswers, withRepliesAnswered } from './ruling.js';
import type { Answer } from './schema.js';

export function failedOutcome({ reason, message }: StopRecord): Pick<Answer, 'outcome' | 'text'> {
  return reason === 'budget' ? { outcome: 'budget' } : { outcome: 'failed', text: cutEnd(message, 500) };
}

/** A failed pass answers its replies with the cause, so it is not tried again unless someone asks. */
export function recordReplyPass(before: Work, route: Route, results: Results): Work {
  const work = { ...before, account: settle(before.account, 'review', chargesOf('review', results, route.pass)) };
  const stop = firstFailure(route, results)?.stop;
  if (!stop) return withAnswers(work, finishedValue(results, 'triage')?.answers);
  // The review of the newer head rules on them.
  if (stop.reason === 'overtaken') return work;
  const discussions = route.reviewOrder?.discussions ?? [];
  // An answer would point at the line in question.
  if (stop.reason === 'vulnerability') return withHalt(withRepliesAnswered(work, discussions), stop);
  const usd = (totalCost(work.account.charges) - totalCost(before.account.charges)) / discussions.length;
  return withAnswers(
    work,
    discussions.map(({ posts: _posts, ...address }) => ({ ...address, ...failedOutcome(stop), usd })),
  );
}
