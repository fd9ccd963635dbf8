import { isOtherBasis, withReviewOutdated } from '../../core/ledger/basis.js';
import { withDismissed } from '../../core/review/dismissal.js';
import type { Work } from '../../core/ledger/ledger.js';
import { type FailOn, failureOf } from '../../core/review/review-check.js';
import type { Pull } from '../../forge/forge.js';
import type { Services } from '../../context/context.js';
import { homeOf } from '../../state/adopt.js';
import { type Book, readBook, readConfig } from '../../state/issue-state.js';
import { dismissalsOf } from '../../state/dismissals.js';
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
  const workIn = async ({ ledger }: Book, { base }: Pull): Promise<Work | undefined> => {
    if (ledger?.work.head !== head) return ledger?.work;
    const { mergeBase } = await forge.compare(base, head);
    return isOtherBasis(ledger.work, { head, base, mergeBase }) ? withReviewOutdated(ledger.work) : ledger.work;
  };
  const isToCome = async (book: Book): Promise<boolean> => {
    const pull = await forge.pull(number);
    const work = await workIn(book, pull);
    if (!work || (work.review?.head === head && work.review.gaps.length === 0) || pull.head !== head) return false;
    return (await isAtWork(services, book)) || (!work.watched && Date.now() < relayedBy);
  };
  const book = await waitWhile(services, await homeOf(forge, await readBook(forge, number)), isToCome);
  const work = await workIn(book, await forge.pull(number));
  const review = work && withDismissed(work, await dismissalsOf(forge, work)).review;
  return review?.head === head ? failureOf(review, level) : `${head.slice(0, 7)} has no review.`;
}
