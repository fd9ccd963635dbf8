import { loadJson, type Services } from '../context/context.js';
import { isDiagnosisDue } from '../core/diagnose/rules.js';
import type { Work } from '../core/ledger/ledger.js';
import { Change, type KeptChange } from '../core/results/index.js';
import type { PreparePass } from './pass-input.js';

/** Loads the unpublished commits that a pass will build on or validate, or reports that they cannot be used. */
export const prepareKeptCommits: PreparePass = async (services, { situation }, { work, jobs }) => {
  if (!work.kept || !jobs.includes('validate')) return {};
  const change = await loadKeptChange(services, work.kept);
  // Commits that already reached the branch, unchanged or signed, are built on from there like any others.
  const isOnBranch = work.head !== null && (change?.head === work.head || change?.start !== work.head);
  // Diagnosis may have been turned off in the configuration since the reproduction was made.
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
