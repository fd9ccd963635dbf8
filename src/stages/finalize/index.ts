import { type Context, requireEngine } from '../../context/context.js';
import { readUntilFresh } from '../../core/clock.js';
import type { Ledger, Work } from '../../core/ledger/ledger.js';
import { nextStep } from '../../core/ledger/next-step.js';
import { firstFailure, withHalt } from '../../core/ledger/record-pass.js';
import { finishedValue, type Value } from '../../core/results/index.js';
import { stopRecord } from '../../core/stop.js';
import {
  conclusionOf,
  pullNumberOfPass,
  readClaimedIssueState,
  readIssueState,
  saveLedger,
  saveWork,
} from '../../state/issue-state.js';
import type { LedgerDraft } from '../../state/ledger-draft.js';
import { mentionRequester, requestReviewers } from '../../state/notifications.js';
import { clearOutcomeLabelIfMoved } from '../../state/outcome-label.js';
import { loadSavedReview } from '../../state/saved-results.js';
import { readSurvey } from '../../state/survey.js';
import { dispatchWithdrawal, withdrawIfSuspected } from '../../state/withdraw.js';
import { conclude, surveyOptionsFor } from './conclude.js';
import { postNotifications } from './notify.js';
import { recordResults } from './record-results.js';

/**
 * Ends every pass: records its results, posts the review, waits for CI, releases the claim, notifies people and starts
 * the next pass.
 */
export async function finalizePr(given: Context<'finalize-pr'>): Promise<Value<'finalize-pr'>> {
  await readLatestSerial(given);
  const initialState = await readClaimedIssueState(given, { pull: pullNumberOfPass(given), settings: true });
  const saved = given.results.triage ? undefined : await loadSavedReview(given, initialState.ledger);
  const context = { ...given, results: { ...given.results, ...saved } };
  const { route, results, forge, mode, signal } = context;
  const recorded = await recordResults(context, initialState.ledger);
  const withdrawn = await withdrawIfSuspected(context, initialState, recorded);
  const state = withdrawn ?? initialState;
  const draft: LedgerDraft = {
    ledger: withdrawn?.ledger ?? { ...state.ledger, work: recorded },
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

  // Save the review first, so that a later failure cannot lose what was paid for.
  if (finishedValue(results, 'triage')) await draft.save(draft.ledger.work);
  let mayHaveLostClaim = mode.kind === 'terminal';
  const concluded = await conclude(context, draft, state).catch((error) => {
    mayHaveLostClaim = true;
    return halted(error);
  });
  // A cancelled run starts no other run, so its outcome must not be `continuing`.
  const work = signal.aborted && concluded.outcome === 'continuing' ? halted(signal.reason, concluded) : concluded;
  // This throws if the claim was lost, since we may then no longer write the ledger.
  if (mayHaveLostClaim || signal.aborted) await readClaimedIssueState(context);
  const released: Ledger = {
    ...draft.ledger,
    work: await requestReviewers(context, work, route.config),
    owner: null,
  };
  await postNotifications(context, state, released);
  await saveLedger(context, state, released, route.config);

  const again = work.outcome === 'continuing' || (!signal.aborted && (await hasNewWork(context, released)));
  if (!again) await dispatchWithdrawal(context, state);
  try {
    if (again && mode.kind === 'workflow') await requireEngine(context).dispatch(state.issue);
  } catch (error) {
    const now = await readUntilFresh(
      () => readIssueState(forge, state.issue),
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

/**
 * Finds the ledger's latest serial by reading it several times. A `plan` or `publish` job that died without a result
 * may have saved the ledger without reporting the serial, so any single read may be stale.
 */
async function readLatestSerial({ forge, route, results, latestSave }: Context<'finalize-pr'>): Promise<void> {
  const job = firstFailure(route, results)?.job;
  if (!latestSave || (job !== 'plan' && job !== 'publish') || results[job] !== undefined) return;
  const readSerial = async (): Promise<void> => {
    latestSave.serial = Math.max(latestSave.serial, (await readIssueState(forge, route.thread)).ledger?.serial ?? 0);
  };
  await readUntilFresh(readSerial, () => true);
}

/** Looks for commands and events once more after the claim is released, since runs that came meanwhile did nothing. */
async function hasNewWork(context: Context<'finalize-pr'>, ledger: Ledger): Promise<boolean> {
  const { forge, route } = context;
  const state = await readIssueState(forge, route.thread, { pull: ledger.work.pull?.number });
  const survey = await readSurvey(context, state, { ...surveyOptionsFor(route), ledger });
  await clearOutcomeLabelIfMoved(context, survey);
  const { step } = nextStep(survey.situation);
  // Converting to draft has just failed, and would fail again in another pass.
  const isStuck = step.kind === 'pass' && step.task === 'demote' && ledger.work.demoting;
  return !route.reviewOnly && (survey.situation.commands.length > 0 || (step.kind !== 'idle' && !isStuck));
}
