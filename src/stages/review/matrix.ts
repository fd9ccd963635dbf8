// For a review whose lenses run as a job matrix. A matrix's jobs share one set of outputs, so each stores its result as
// an artifact of the run, and the judge's job gathers them.
import { loadJson, type Services, storeJson } from '../../context/context.js';
import { mergeCharges } from '../../core/ledger/spend.js';
import { type Panel, type Result, type ReviewOrder, type Route, resultSchema } from '../../core/results/index.js';
import { lensNamed } from '../../core/review/lenses.js';
import { newStopRecord } from '../../core/stop.js';
import { readCustomLenses } from '../../workspace/project/custom-lenses.js';
import { selectLenses } from './select-lenses.js';

type LensResult = Result<'review-lens'>;

const artifactName = (lens: string, { head }: ReviewOrder): string => `${lensNamed(lens)}-lens-${head.slice(0, 12)}`;

const NO_RESULT = newStopRecord(
  'cancelled',
  'Its job left no result for this commit.',
  'Re-run that job, or add the lens to the matrix.',
);

/** Stores a matrix job's result. A job that stopped is stored too, for its cause and what it spent. */
export async function storeLensResult(services: Services, order: ReviewOrder, result: LensResult): Promise<void> {
  if (order.only) await storeJson(services, artifactName(order.only, order), result);
}

/** Merges the matrix jobs' results into one panel. A lens with no result counts as unfinished. */
export async function gatherLensResults(
  services: Services,
  { config }: Route,
  order: ReviewOrder,
): Promise<LensResult> {
  const repository = await services.workspace.requireClone();
  const rules = order.tip ?? order.base;
  await repository.fetchCommit(rules);
  const panel: Panel = { order, lenses: [], idle: [], unseen: [] };
  const charges: LensResult['charges'] = [];

  for (const lens of selectLenses(
    order,
    config,
    await readCustomLenses(repository, rules, services.forge.paths.config),
  )) {
    const stored = await services.store.find(services.run.id, `${artifactName(lens, order)}.json`);
    const result = stored && (await loadJson(services, stored, resultSchema('review-lens')));
    charges.push(...(result?.charges ?? []));
    const { value, stop } = result ?? {};
    const sameDiff = value?.order.head === order.head && value.order.base === order.base;
    const entries = value?.lenses.filter((entry) => entry.lens === lens) ?? [];
    if (stop || !value || !sameDiff || (entries.length === 0 && !value.idle.includes(lens))) {
      panel.lenses.push({ lens, scope: '', findings: [], stop: stop ?? NO_RESULT });
      continue;
    }
    panel.lenses.push(...entries);
    panel.idle.push(...value.idle);
    panel.unseen = [...new Set([...panel.unseen, ...value.unseen])];
    panel.leftOut ??= value.leftOut;
    panel.lockFiles ??= value.lockFiles;
    panel.outsideLenses ??= value.outsideLenses;
    panel.since ??= value.since;
    if (value.coverage)
      panel.coverage = { ...value.coverage, lenses: { ...panel.coverage?.lenses, ...value.coverage.lenses } };
  }
  if (panel.since) panel.since.except = [...new Set(panel.lenses.flatMap(({ lens, since }) => (since ? [] : lens)))];
  return { value: panel, charges: mergeCharges(charges) };
}
