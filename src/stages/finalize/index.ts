import type { Context } from '../../context/context.js';
import { readUntilFresh } from '../../core/clock.js';
import type { Ledger, Work } from '../../core/ledger/ledger.js';
import { nextStep } from '../../core/ledger/next-step.js';
import { firstFailure, withHalt } from '../../core/ledger/record.js';
import { finished, type Value } from '../../core/results/index.js';
import { stopRecord } from '../../core/stop.js';
import type { Draft } from '../../state/draft.js';
import {
  conclusionOf,
  pullInPass,
  readClaimedIssueState,
  readIssueState,
  saveLedger,
  saveWork,
} from '../../state/issue-state.js';
import { mentionRequester, withReviewersAsked } from '../../state/notifications.js';
import { clearOvertakenOutcome } from '../../state/outcome.js';
import { savedReview } from '../../state/salvage.js';
import { survey } from '../../state/survey.js';
import { handOnWithdrawal, withdrawIfSuspected } from '../../state/withdraw.js';
import { conclude, termsOf } from './conclude.js';
import { tellPeople } from './notify.js';
import { takeIn } from './record-results.js';

/** Ends every pass: records it, posts the review, minds CI, releases the claim, reports, and starts the next pass. */
export async function finalizePr(handed: Context<'finalize-pr'>): Promise<Value<'finalize-pr'>> {
  await catchUp(handed);
  const found = await readClaimedIssueState(handed, { pull: pullInPass(handed), settings: true });
  const saved = handed.results.triage ? undefined : await savedReview(handed, found.ledger);
  const context = { ...handed, results: { ...handed.results, ...saved } };
  const { route, results, forge, mode, signal } = context;
  const taken = await takeIn(context, found.ledger);
  const withdrawn = await withdrawIfSuspected(context, found, taken);
  const state = withdrawn ?? found;
  const draft: Draft = {
    ledger: withdrawn?.ledger ?? { ...state.ledger, work: taken },
    async save(work) {
      draft.ledger = { ...draft.ledger, work };
      await mentionRequester(context, { state, ledger: draft.ledger, config: route.config });
      await saveWork(context, { ...state, ledger: draft.ledger }, work);
    },
  };
  const halted = (error: unknown, work = draft.ledger.work): Work => ({
    ...withHalt(work, stopRecord(error)),
    outcome: 'halted',
  });

  // What was paid for is safe before anything else can fail.
  if (finished(results, 'triage')) await draft.save(draft.ledger.work);
  let isOwnerInDoubt = mode.kind === 'terminal';
  const concluded = await conclude(context, draft, state).catch((error) => {
    isOwnerInDoubt = true;
    return halted(error);
  });
  // A cancelled run starts no other, so it must not say that it does.
  const work = signal.aborted && concluded.outcome === 'continuing' ? halted(signal.reason, concluded) : concluded;
  // The claim may be the very thing that was lost, and then the ledger is no longer ours to write.
  if (isOwnerInDoubt || signal.aborted) await readClaimedIssueState(context);
  const released: Ledger = {
    ...draft.ledger,
    work: await withReviewersAsked(context, work, route.config),
    owner: null,
  };
  await tellPeople(context, state, released);
  await saveLedger(context, state, released, route.config);

  const again = work.outcome === 'continuing' || (!signal.aborted && (await hasNews(context, released)));
  if (!again) await handOnWithdrawal(context, state);
  try {
    if (again && mode.kind === 'workflow') await forge.dispatch(state.issue.number);
  } catch (error) {
    const now = await readUntilFresh(
      () => readIssueState(forge, state.issue.number),
      ({ ledger }) => ledger?.owner?.claim === route.claim,
    );
    const idle = now.ledger?.owner === null && now.ledger;
    if (idle) {
      const stuck = { ...idle, work: halted(error, idle.work) };
      await mentionRequester(context, { state: now, ledger: stuck, config: route.config });
      await saveLedger(context, now, stuck, route.config);
    }
    throw error;
  }
  return { ...conclusionOf(context, state, released, route.config), again };
}

/** A job that writes the ledger and was never heard of has left no count of its saves, so any read may be stale. */
async function catchUp({ forge, route, results, seen }: Context<'finalize-pr'>): Promise<void> {
  const job = firstFailure(route, results)?.job;
  if (!seen || (job !== 'plan' && job !== 'publish') || results[job] !== undefined) return;
  const look = async (): Promise<void> => {
    seen.serial = Math.max(seen.serial, (await readIssueState(forge, route.issue.number)).ledger?.serial ?? 0);
  };
  await readUntilFresh(look, () => true);
}

/** Whatever came in while we held the claim was turned away, so it is looked for once more now that we do not. */
async function hasNews(context: Context<'finalize-pr'>, ledger: Ledger): Promise<boolean> {
  const { forge, route } = context;
  const state = await readIssueState(forge, route.issue.number, { pull: ledger.work.pull?.number });
  const found = await survey(context, state, { ...termsOf(route), ledger });
  await clearOvertakenOutcome(context, found);
  const { step } = nextStep(found.situation);
  // Going back to draft has just failed, and another pass would fail alike.
  const isStuck = step.kind === 'pass' && step.task === 'demote' && ledger.work.demoting;
  return !route.reviewOnly && (found.situation.commands.length > 0 || (step.kind !== 'rest' && !isStuck));
}
