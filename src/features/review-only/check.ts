// The review workflow's status check, which passes or fails a pull request on its review.

import type { Services } from '../../context/context.js';
import { isOtherBasis, withReviewOutdated } from '../../core/ledger/basis.js';
import type { Work } from '../../core/ledger/ledger.js';
import { withDismissed } from '../../core/review/dismissal.js';
import { type FailOn, whyReviewCheckFails } from '../../core/review/review-check.js';
import { pullThread } from '../../core/thread.js';
import type { Pull } from '../../forge/pulls.js';
import { findLedgerHolder } from '../../state/adopt.js';
import { isOwnerRunning } from '../../state/busy.js';
import { readDismissals } from '../../state/dismissals.js';
import { readFindingThreads } from '../../state/finding-threads.js';
import { type IssueState, readConfig, readIssueState } from '../../state/issue-state.js';
import { waitWhile } from './wait-for-turn.js';

/** How long the main workflow may take to notice a push and claim the work. */
const RELAY_MS = 3 * 60_000;

/**
 * Returns why the check fails for this head, or undefined if it passes. It reads the ledger, so either workflow may
 * have done the review, and it waits for a review that is still coming.
 */
export async function checkReview(
  services: Services,
  { number, head, level }: { number: number; head: string; level: FailOn },
): Promise<string | undefined> {
  const { forge } = services;
  if (level === 'none' || (await readConfig(services)).review.length === 0) return undefined;
  const relayDeadline = Date.now() + RELAY_MS;
  /** The ledger's work, with its review marked outdated if it was made against another base. */
  const currentWork = async ({ ledger }: IssueState, { base }: Pull): Promise<Work | undefined> => {
    if (ledger?.work.head !== head) return ledger?.work;
    const { mergeBase } = await forge.compare(base, head);
    return isOtherBasis(ledger.work, { head, base, mergeBase }) ? withReviewOutdated(ledger.work) : ledger.work;
  };
  const isReviewPending = async (state: IssueState): Promise<boolean> => {
    const pull = await forge.readPull(number);
    const work = await currentWork(state, pull);
    if (!work || (work.review?.head === head && work.review.gaps.length === 0) || pull.head !== head) return false;
    return (await isOwnerRunning(services, state.ledger?.owner)) || (!work.watched && Date.now() < relayDeadline);
  };
  const state = await waitWhile(
    services,
    await findLedgerHolder(forge, await readIssueState(forge, pullThread(number))),
    isReviewPending,
  );
  const work = await currentWork(state, await forge.readPull(number));
  const review =
    work && withDismissed(work, await readDismissals(forge, work, await readFindingThreads(forge, work))).review;
  return review?.head === head ? whyReviewCheckFails(review, level) : `${head.slice(0, 7)} has no review.`;
}
