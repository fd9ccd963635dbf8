import type { Services } from '../../context/context.js';
import { isOtherBasis, withReviewOutdated } from '../../core/ledger/basis.js';
import type { Work } from '../../core/ledger/ledger.js';
import { withDismissed } from '../../core/review/dismissal.js';
import { type FailOn, whyReviewCheckFails } from '../../core/review/review-check.js';
import type { Pull } from '../../forge/forge.js';
import { homeOf } from '../../state/adopt.js';
import { dismissalsOf } from '../../state/dismissals.js';
import { type IssueState, readConfig, readIssueState } from '../../state/issue-state.js';
import { isAtWork, waitWhile } from './wait-for-turn.js';

/** How long the pipeline may take to hear of a push, and to claim the work. */
const RELAY_MS = 3 * 60_000;

/** Why the check fails for this head, or undefined when it passes. It reads the ledger, whichever workflow reviewed. */
export async function checkReview(
  services: Services,
  { number, head, level }: { number: number; head: string; level: FailOn },
): Promise<string | undefined> {
  const { forge } = services;
  if (level === 'none' || (await readConfig(services)).review.length === 0) return undefined;
  const relayedBy = Date.now() + RELAY_MS;
  /** The work, with its review outdated if that was against another base. */
  const workIn = async ({ ledger }: IssueState, { base }: Pull): Promise<Work | undefined> => {
    if (ledger?.work.head !== head) return ledger?.work;
    const { mergeBase } = await forge.compare(base, head);
    return isOtherBasis(ledger.work, { head, base, mergeBase }) ? withReviewOutdated(ledger.work) : ledger.work;
  };
  const isToCome = async (state: IssueState): Promise<boolean> => {
    const pull = await forge.pull(number);
    const work = await workIn(state, pull);
    if (!work || (work.review?.head === head && work.review.gaps.length === 0) || pull.head !== head) return false;
    return (await isAtWork(services, state)) || (!work.watched && Date.now() < relayedBy);
  };
  const state = await waitWhile(services, await homeOf(forge, await readIssueState(forge, number)), isToCome);
  const work = await workIn(state, await forge.pull(number));
  const review = work && withDismissed(work, await dismissalsOf(forge, work)).review;
  return review?.head === head ? whyReviewCheckFails(review, level) : `${head.slice(0, 7)} has no review.`;
}
