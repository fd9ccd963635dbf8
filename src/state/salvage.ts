import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import { loadJson, type Services, storeJson } from '../context/context.js';
import type { Ledger, Work } from '../core/ledger/ledger.js';
import { chargesOf, withChange } from '../core/ledger/record-pass.js';
import { reserve, settle } from '../core/ledger/spend.js';
import {
  ChangeRecord,
  changeRecordName,
  finishedValue,
  type Results,
  type Route,
  resultOf,
  resultSchema,
} from '../core/results/index.js';
import { withReview } from '../core/review/apply-review.js';
import type { Stored } from '../core/store.js';
import { withUnjudgedKept } from './unjudged.js';

/** Jobs that cannot write the ledger also save what they paid for as artifacts, in case their outputs never arrive. */

const SavedReview = z.object({ 'review-lens': resultSchema('review-lens'), triage: resultSchema('triage').optional() });

const isSuspected = (results: Results): boolean => resultOf(results, 'triage')?.stop?.reason === 'vulnerability';

/**
 * Any job of a run can upload under any name. So a review's name is drawn only now, when the jobs that ran the
 * change's code have ended, and they cannot have left a clean review under it.
 */
export function withReviewBegun(work: Work): Work {
  return { ...work, account: reserve(work.account, 'review'), reviewTicket: randomUUID().slice(0, 18) };
}

/** Called as each of the review's two stages ends. Lenses that leave the judge nothing to do are saved with its result. */
export async function saveReview(
  services: Services,
  stage: keyof z.infer<typeof SavedReview>,
  { route, results }: { route: Route; results: Results },
): Promise<void> {
  const panel = finishedValue(results, 'review-lens');
  if (!panel?.order.ticket || isSuspected(results)) return;
  // Artifacts are public there, and the judge may yet see a vulnerability in a finding.
  if (stage === 'review-lens' && route.discreet) return;
  const { order, lenses } = panel;
  if (stage === 'review-lens' && order.earlier.length + lenses.flatMap(({ findings }) => findings).length === 0) return;
  const saved = { 'review-lens': results['review-lens'], triage: results.triage };
  // Only a second line of defence, for which no review should fail.
  await storeJson(services, `${stage}-${order.ticket}`, saved).catch((error: Error) =>
    services.progress.warn(error.message),
  );
}

async function found<T>(
  services: Services,
  run: string,
  name: string,
  schema: z.ZodType<T>,
): Promise<(T & { record: Stored }) | undefined> {
  const record = await services.store.find(run, `${name}.json`);
  const value = record && (await loadJson(services, record, schema));
  return record && value ? { ...value, record } : undefined;
}

/** What the review job of the ledger's owner saved, if it is still to report. */
export async function savedReview(services: Services, { owner, work }: Ledger): Promise<Results | undefined> {
  if (!owner || !work.reviewTicket || work.account.reserved.review === undefined) return undefined;
  for (const stage of ['triage', 'review-lens']) {
    const saved = await found(services, owner.id, `${stage}-${work.reviewTicket}`, SavedReview);
    if (saved) return { 'review-lens': saved['review-lens'], triage: saved.triage };
  }
  return undefined;
}

/** The commits of an `implement` job that is still to report. They pass the checks again before they go anywhere. */
export async function withSavedChange(services: Services, { owner, work }: Ledger): Promise<Work> {
  if (!owner || work.account.reserved.implement === undefined) return work;
  const change = await found(services, owner.id, changeRecordName(owner.claim), ChangeRecord);
  return change
    ? withChange({ ...work, account: settle(work.account, 'implement', change.charges) }, change, null)
    : work;
}

/** Keeps the lenses that finished in an incomplete review, and their findings if the judge did not finish. */
export async function withPanelKept(services: Services, work: Work, results: Results): Promise<Work> {
  const panel = resultOf(results, 'review-lens')?.value;
  if (!panel) return work;
  const review = finishedValue(results, 'triage');
  if (review?.gaps.length === 0 || isSuspected(results)) return { ...work, keptPanel: null };
  const raised = review ? [] : panel.lenses.flatMap(({ findings }) => findings);
  const recorded = await withUnjudgedKept(services, work, raised);
  // The findings are in the ledger now. If the lenses cannot be kept, they are only paid for again.
  const lenses = panel.lenses.map((lens) => ({ ...lens, findings: [] }));
  return { ...recorded, keptPanel: await storeJson(services, 'panel', { ...panel, lenses }).catch(() => null) };
}

/** The ledger with what a run saved before it died. */
export async function salvaged(services: Services, ledger: Ledger): Promise<Ledger> {
  let work = await withSavedChange(services, ledger);
  const results = await savedReview(services, ledger);
  if (!results) return { ...ledger, work };
  const review = finishedValue(results, 'triage');
  work = { ...work, account: settle(work.account, 'review', chargesOf('review', results)) };
  return { ...ledger, work: await withPanelKept(services, review ? withReview(work, review) : work, results) };
}
