import { orderOf } from '../../context/changes.js';
import type { AnyContext, Context } from '../../context/context.js';
import { rebuildSnapshotIfExpired } from '../../context/snapshots.js';
import type { Change, Validation } from '../../core/results/index.js';
import { findNewDependencies } from '../../workspace/diff/new-dependencies.js';
import { validateChange } from './index.js';

/** Validates the current branch, after somebody else has changed its head or base. It calls no model. */
export async function recheck(context: Context<'validate'>): Promise<Validation> {
  const change = await changeOnBranch(context);
  const dependencies = await findNewDependencies(context.workspace.repository, change);
  return validateChange(context, change, { files: change.files, dependencies });
}

/** The branch as a change with no commits of ours to add. */
async function changeOnBranch(context: AnyContext): Promise<Change> {
  const { from, exam, extras } = orderOf(context);
  if (!from || !exam) throw new Error('A recheck needs a branch and its checks');
  const repository = await context.workspace.requireClone();
  for (const commit of [from.head, from.base]) await repository.fetchCommit(commit);
  return {
    ...from,
    start: from.head,
    bundle: null,
    files: await repository.listChangedFiles(from.base, from.head),
    exam,
    extras: { ...extras, red: extras.red && (await rebuildSnapshotIfExpired(context, extras.red, from)) },
    blockedHosts: [],
    submission: null,
  };
}
