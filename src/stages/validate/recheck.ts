import { orderOf } from '../../context/changes.js';
import type { AnyContext } from '../../context/context.js';
import { withExpiredSnapshotRemade } from '../../context/snapshots.js';
import type { Change, Validation } from '../../core/results/index.js';
import { newDependencies } from '../../workspace/dependencies.js';

/** A recheck validates the branch as it stands, after its head or base was changed by somebody else. It calls no model. */

/** The branch as a change with no commits of ours to add. */
export async function changeOnBranch(context: AnyContext): Promise<Change> {
  const { from, exam, extras } = orderOf(context);
  if (!from || !exam) throw new Error('A recheck needs a branch and its checks');
  const repository = await context.workspace.requireClone();
  for (const commit of [from.head, from.base]) await repository.obtain(commit);
  return {
    ...from,
    start: from.head,
    bundle: null,
    files: await repository.changedFiles(from.base, from.head),
    exam,
    extras: { ...extras, red: extras.red && (await withExpiredSnapshotRemade(context, extras.red, from)) },
    blockedHosts: [],
    submission: null,
  };
}

/** What the pull request's test plan says of the diff. `publish` works that out itself, but a recheck has no `publish`. */
export async function diffFactsOf(context: AnyContext, change: Change): Promise<Validation['diff']> {
  if (context.route.pass !== 'recheck') return undefined;
  return { files: change.files, dependencies: await newDependencies(context.workspace.repository, change) };
}
