import { loadJson, type Services } from '../context/context.js';
import { isDiagnosisDue } from '../core/diagnose/rules.js';
import type { Work } from '../core/ledger/ledger.js';
import { Change, type KeptChange } from '../core/results/index.js';
import type { Prepare } from './pass-input.js';

/** Loads the unpublished commits that a pass will build on or validate, or reports that they cannot be used. */
export const prepareKeptCommits: Prepare = async (services, { situation }, { work, jobs }) => {
  if (!work.kept || !jobs.includes('validate')) return {};
  const change = await loadKeptChange(services, work.kept);
  // Commits that did reach the branch, as they are or signed, are built on there like any others.
  const isOnBranch = work.head !== null && (change?.head === work.head || change?.start !== work.head);
  // The configuration may have turned diagnosing off since.
  const isUnwanted = change?.reproduction && !isDiagnosisDue(work, situation.config);
  if (change && !isUnwanted && !(isOnBranch && jobs.includes('implement'))) return { route: { keptChange: change } };
  services.progress.warn('The unpublished commits have expired, or are on another machine, so they are made again.');
  return { facts: { keptCommitsLost: true } };
};

async function loadKeptChange(services: Services, kept: NonNullable<Work['kept']>): Promise<KeptChange | undefined> {
  if (kept.bundle && !(await services.store.get(kept.bundle))) return undefined;
  const change = await loadJson(services, kept.record, Change);
  return change && { ...change, record: kept.record };
}
