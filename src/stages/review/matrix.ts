import { loadJson, type Services, storeJson } from '../../context/context.js';
import { merge } from '../../core/ledger/spend.js';
import { type Panel, type Result, type ReviewOrder, type Route, resultSchema } from '../../core/results/index.js';
import { lensNamed } from '../../core/review/lenses.js';
import { newStopRecord } from '../../core/stop.js';
import { readOwnLenses } from '../../workspace/own-lenses.js';
import { panelOf } from './select-lenses.js';

/** The legs of a matrix share one set of job outputs, so each hands its lens on as an artifact of the run. */

type Leg = Result<'review-lens'>;

const nameOf = (lens: string, { head }: ReviewOrder): string => `${lensNamed(lens)}-lens-${head.slice(0, 12)}`;

const NOT_HEARD = newStopRecord(
  'cancelled',
  'Its job handed on nothing for this commit.',
  'Re-run that job, or add the lens to the matrix.',
);

/** One that stopped is handed on as well, for its cause and what it spent. */
export async function handOn(services: Services, order: ReviewOrder, leg: Leg): Promise<void> {
  if (order.only) await storeJson(services, nameOf(order.only, order), leg);
}

/** The legs as one panel. A lens that was not heard from has not finished. */
export async function gatherLegs(services: Services, { config }: Route, order: ReviewOrder): Promise<Leg> {
  const repository = await services.workspace.requireClone();
  const rules = order.tip ?? order.base;
  await repository.obtain(rules);
  const panel: Panel = { order, lenses: [], idle: [], unseen: [] };
  const charges: Leg['charges'] = [];

  for (const lens of panelOf(order, config, await readOwnLenses(repository, rules))) {
    const stored = await services.store.find(services.run.id, `${nameOf(lens, order)}.json`);
    const leg = stored && (await loadJson(services, stored, resultSchema('review-lens')));
    charges.push(...(leg?.charges ?? []));
    const { value, stop } = leg ?? {};
    const sameDiff = value?.order.head === order.head && value.order.base === order.base;
    const entries = value?.lenses.filter((entry) => entry.lens === lens) ?? [];
    if (stop || !value || !sameDiff || (entries.length === 0 && !value.idle.includes(lens))) {
      panel.lenses.push({ lens, scope: '', findings: [], stop: stop ?? NOT_HEARD });
      continue;
    }
    panel.lenses.push(...entries);
    panel.idle.push(...value.idle);
    panel.unseen = [...new Set([...panel.unseen, ...value.unseen])];
    panel.leftOut ??= value.leftOut;
    panel.lockFiles ??= value.lockFiles;
    panel.outsideLenses ??= value.outsideLenses;
  }
  return { value: panel, charges: merge(charges) };
}
