// Saves and recovers results that cost money. Jobs that cannot write the ledger also store their results as artifacts,
// in case their outputs never reach `finalize`.

import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import { loadJson, type Services, storeJson } from '../context/context.js';
import type { Ledger, Work } from '../core/ledger/ledger.js';
import { chargesOf, withChange } from '../core/ledger/record-pass.js';
import { marginOf, marginRecordName, PaidJob, reserve, settle } from '../core/ledger/spend.js';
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
import { saveUnjudged } from './unjudged.js';

const SavedReview = z.object({ 'review-lens': resultSchema('review-lens'), triage: resultSchema('triage').optional() });

const suspectsVulnerability = (results: Results): boolean =>
  (['review-lens', 'triage'] as const).some((stage) => resultOf(results, stage)?.stop?.reason === 'vulnerability');

/**
 * Reserves the review's allowance, and picks the random name under which it saves its results. Any job can upload an
 * artifact under any name, so the name is picked only now, after the jobs that ran the change's code have ended. That
 * way they cannot have forged a clean review.
 */
export function withReviewBegun(work: Work, maxAllowance?: number): Work {
  return { ...work, account: reserve(work.account, 'review', maxAllowance), reviewTicket: randomUUID().slice(0, 18) };
}

/**
 * Saves the review so far, after the lenses and again after the judge. If the lenses leave the judge nothing to do,
 * only the second save is made.
 */
export async function saveReview(
  services: Services,
  stage: keyof z.infer<typeof SavedReview>,
  { route, results }: { route: Route; results: Results },
): Promise<void> {
  const panel = finishedValue(results, 'review-lens');
  if (!panel?.order.ticket || suspectsVulnerability(results)) return;
  // A public repository's artifacts are public, and the judge may still find that a finding is a vulnerability.
  if (stage === 'review-lens' && route.discreet) return;
  const { order, lenses } = panel;
  if (stage === 'review-lens' && order.earlier.length + lenses.flatMap(({ findings }) => findings).length === 0) return;
  const saved = { 'review-lens': results['review-lens'], triage: results.triage };
  // This is only a backup, so failing to store it must not fail the review.
  await storeJson(services, `${stage}-${order.ticket}`, saved).catch((error: Error) =>
    services.progress.warn(error.message),
  );
}

async function loadArtifact<T>(
  services: Services,
  run: string,
  name: string,
  schema: z.ZodType<T>,
): Promise<(T & { record: Stored }) | undefined> {
  const record = await services.store.find(run, `${name}.json`);
  const value = record && (await loadJson(services, record, schema));
  return record && value ? { ...value, record } : undefined;
}

/** Loads what the review job of the ledger's owner saved, if its result has not been recorded yet. */
export async function loadSavedReview(services: Services, { owner, work }: Ledger): Promise<Results | undefined> {
  if (!owner || !work.reviewTicket || work.account.reserved.review === undefined) return undefined;
  for (const stage of ['triage', 'review-lens']) {
    const saved = await loadArtifact(services, owner.id, `${stage}-${work.reviewTicket}`, SavedReview);
    if (saved) return { 'review-lens': saved['review-lens'], triage: saved.triage };
  }
  return undefined;
}

/**
 * Adds the saved commits of an `implement` job whose result has not been recorded yet. They are validated again before
 * they are pushed.
 */
export async function recoverSavedChange(services: Services, { owner, work }: Ledger): Promise<Work> {
  if (!owner || work.account.reserved.implement === undefined) return work;
  const change = await loadArtifact(services, owner.id, changeRecordName(owner.claim), ChangeRecord);
  return change
    ? withChange({ ...work, account: settle(work.account, 'implement', change.charges) }, change, null)
    : work;
}

/**
 * Adds its margin to the reservation of each job that did not report, if it stored that it might use the margin. The
 * whole reservation then counts as spent, so later jobs cannot take the total past the budget.
 */
export async function withMarginsReserved(
  { store }: Services,
  { owner, work }: Ledger,
  hasReported: (job: PaidJob) => boolean = () => false,
): Promise<Work> {
  const reserved = { ...work.account.reserved };
  for (const job of PaidJob.options) {
    const allowance = reserved[job];
    if (!owner || allowance === undefined || hasReported(job)) continue;
    const record = await store.find(owner.id, `${marginRecordName(job, owner.claim)}.json`);
    if (record) reserved[job] = allowance + marginOf(job, allowance);
  }
  return { ...work, account: { ...work.account, reserved } };
}

/** Keeps the lenses that finished in an incomplete review, with their findings and tests if the judge did not. */
export async function keepFinishedLenses(services: Services, before: Work, results: Results): Promise<Work> {
  const work = { ...before, tester: resultOf(results, 'triage')?.value?.testerState ?? before.tester };
  // The findings of such a review are not kept, so the next one has to read everything to find them again.
  if (suspectsVulnerability(results)) return { ...work, keptPanel: null, completeReview: undefined };
  const panel = resultOf(results, 'review-lens')?.value;
  if (!panel) return work;
  const review = finishedValue(results, 'triage');
  if (review?.gaps.length === 0) return { ...work, keptPanel: null };
  const unjudged = review ? [] : panel.lenses.flatMap(({ findings }) => findings);
  const recorded = await saveUnjudged(services, work, unjudged);
  // The findings are in the ledger now. If storing the lenses fails, the only cost is that they run again.
  const lenses = panel.lenses.map((lens) => ({ ...lens, findings: [] }));
  return { ...recorded, keptPanel: await storeJson(services, 'panel', { ...panel, lenses }).catch(() => null) };
}

/** Adds to the ledger the commits and the review that a run saved before it died. */
export async function recoverSavedResults(services: Services, ledger: Ledger): Promise<Ledger> {
  let work = await recoverSavedChange(services, ledger);
  const results = await loadSavedReview(services, ledger);
  work = await withMarginsReserved(services, { ...ledger, work });
  if (!results) return { ...ledger, work };
  const review = finishedValue(results, 'triage');
  work = { ...work, account: settle(work.account, 'review', chargesOf('review', results)) };
  return { ...ledger, work: await keepFinishedLenses(services, review ? withReview(work, review) : work, results) };
}
