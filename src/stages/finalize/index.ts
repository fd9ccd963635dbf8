import { outwaitLag } from '../../core/clock.js';
import type { Ledger, Work } from '../../core/ledger/ledger.js';
import { nextStep } from '../../core/ledger/next-step.js';
import { firstFailure, withHalt } from '../../core/ledger/record.js';
import { finished, type Value } from '../../core/results/index.js';
import { stopRecord } from '../../core/stop.js';
import type { Context } from '../../context/context.js';
import { conclusionOf, ownedBook, pullInPass, readBook, saveLedger, saveWork } from '../../state/issue-state.js';
import { callRequester, withReviewersAsked } from '../../state/notifications.js';
import { clearOvertakenOutcome } from '../../state/outcome.js';
import { savedReview } from '../../state/salvage.js';
import { survey } from '../../state/survey.js';
import { handOnWithdrawal, withdrawIfSuspected } from '../../state/withdraw.js';
import { conclude, type Draft, termsOf } from './conclude.js';
import { takeIn } from './record-results.js';
import { tellPeople } from './notify.js';

/** Ends every pass: records it, posts the review, minds CI, releases the claim, reports, and starts the next pass. */
export async function finalizePr(handed: Context<'finalize-pr'>): Promise<Value<'finalize-pr'>> {
  await catchUp(handed);
  const found = await ownedBook(handed, { pull: pullInPass(handed), settings: true });
  const saved = handed.results.triage ? undefined : await savedReview(handed, found.ledger);
  const context = { ...handed, results: { ...handed.results, ...saved } };
  const { route, results, forge, door, signal } = context;
  const taken = await takeIn(context, found.ledger);
  const withdrawn = await withdrawIfSuspected(context, found, taken);
  const book = withdrawn ?? found;
  const draft: Draft = {
    ledger: withdrawn?.ledger ?? { ...book.ledger, work: taken },
    async save(work) {
      draft.ledger = { ...draft.ledger, work };
      await callRequester(context, { book, ledger: draft.ledger, config: route.config });
      await saveWork(context, { ...book, ledger: draft.ledger }, work);
    },
  };
  const halted = (error: unknown, work = draft.ledger.work): Work => ({
    ...withHalt(work, stopRecord(error)),
    outcome: 'halted',
  });

  // What was paid for is safe before anything else can fail.
  if (finished(results, 'triage')) await draft.save(draft.ledger.work);
  let isOwnerInDoubt = door.kind === 'terminal';
  const concluded = await conclude(context, draft, book).catch((error) => {
    isOwnerInDoubt = true;
    return halted(error);
  });
  // A cancelled run starts no other, so it must not say that it does.
  const work = signal.aborted && concluded.outcome === 'continuing' ? halted(signal.reason, concluded) : concluded;
  // The claim may be the very thing that was lost, and then the ledger is no longer ours to write.
  if (isOwnerInDoubt || signal.aborted) await ownedBook(context);
  const released: Ledger = {
    ...draft.ledger,
    work: await withReviewersAsked(context, work, route.config),
    owner: null,
  };
  await tellPeople(context, book, released);
  await saveLedger(context, book, released, route.config);

  const again = work.outcome === 'continuing' || (!signal.aborted && (await hasNews(context, released)));
  if (!again) await handOnWithdrawal(context, book);
  try {
    if (again && door.kind === 'workflow') await forge.dispatch(book.issue.number);
  } catch (error) {
    const now = await outwaitLag(
      () => readBook(forge, book.issue.number),
      ({ ledger }) => ledger?.owner?.claim === route.claim,
    );
    const idle = now.ledger?.owner === null && now.ledger;
    if (idle) {
      const stuck = { ...idle, work: halted(error, idle.work) };
      await callRequester(context, { book: now, ledger: stuck, config: route.config });
      await saveLedger(context, now, stuck, route.config);
    }
    throw error;
  }
  return { ...conclusionOf(context, book, released, route.config), again };
}

/** A job that writes the ledger and was never heard of has left no count of its saves, so any read may be stale. */
async function catchUp({ forge, route, results, seen }: Context<'finalize-pr'>): Promise<void> {
  const job = firstFailure(route, results)?.job;
  if (!seen || (job !== 'plan' && job !== 'publish') || results[job] !== undefined) return;
  const look = async (): Promise<void> => {
    seen.serial = Math.max(seen.serial, (await readBook(forge, route.issue.number)).ledger?.serial ?? 0);
  };
  await outwaitLag(look, () => true);
}

/** Whatever came in while we held the claim was turned away, so it is looked for once more now that we do not. */
async function hasNews(context: Context<'finalize-pr'>, ledger: Ledger): Promise<boolean> {
  const { forge, route } = context;
  const book = await readBook(forge, route.issue.number, { pull: ledger.work.pull?.number });
  const found = await survey(context, book, { ...termsOf(route), ledger });
  await clearOvertakenOutcome(context, found);
  const { step } = nextStep(found.situation);
  // Going back to draft has just failed, and another pass would fail alike.
  const isStuck = step.kind === 'pass' && step.demote && ledger.work.demoting;
  return !route.reviewOnly && (found.situation.commands.length > 0 || (step.kind !== 'rest' && !isStuck));
}
