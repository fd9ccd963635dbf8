// What `implement`, `validate` and `publish` share about a change as it passes from one job to the next.
import { changedAssertions } from '../core/checks/assertions.js';
import { type Change, finishedValue, type KeptChange, type Order } from '../core/results/index.js';
import { Stop } from '../core/stop.js';
import { phrase, START } from '../core/wording.js';
import type { Repository } from '../workspace/git/repository.js';
import { type AnyContext, missingResult } from './context.js';

/** The commits that bound a change: where its own commits start, its merge base, and its head. */
export type ChangeRange = Pick<Change, 'start' | 'base' | 'head'>;

/** The order for the change, from whichever stage made it in this pass. */
export function orderOf({ route, results }: AnyContext): Order {
  const order = finishedValue(results, 'approve')?.order ?? finishedValue(results, 'plan')?.order ?? route.order;
  if (order) return order;
  throw new Stop(
    'gate',
    'No approved plan was passed to this step.',
    'Run it only after `approve` has succeeded, with that result as its input.',
  );
}

/** The change that `implement` made in this pass, or the one kept from an earlier pass. */
export function changeOf({ route, results }: AnyContext): KeptChange {
  const change = route.jobs.includes('implement') ? finishedValue(results, 'implement') : route.keptChange;
  if (!change?.submission && !change?.reproduction) throw missingResult('`implement`');
  return change;
}

/** Brings a change's commits into the clone from its bundle, whose hash the store has verified. */
export async function fetchChange({ workspace, store }: AnyContext, change: Change): Promise<Repository> {
  const repository = await workspace.requireClone();
  await repository.fetchCommit(change.start);
  await repository.fetchCommit(change.base);
  const bundle = change.bundle && (await store.get(change.bundle));
  if (bundle) await repository.unbundle(bundle);
  if (
    bundle !== undefined &&
    (await repository.has(change.head)) &&
    (await repository.isAncestor(change.start, change.head))
  ) {
    return repository;
  }
  throw new Stop(
    'checks',
    'The bundle of commits has expired, or is not the one that was made.',
    phrase`${START} to have it made again.`,
  );
}

/** The files that our own commits change, without those that were already changed on the branch or its base. */
async function ownFiles(repository: Repository, change: ChangeRange): Promise<string[]> {
  const sinceStart = new Set((await repository.listChangedFiles(change.start, change.head)).map(({ path }) => path));
  if (change.base === change.start) return [...sinceStart];
  return (await repository.listChangedFiles(change.base, change.head))
    .map(({ path }) => path)
    .filter((path) => sinceStart.has(path));
}

/** Says how the change breaks `assertions: keep`, if it does. The rules for its commits are in commit-policy.ts. */
export async function findAssertionViolation(
  { route, workspace }: AnyContext,
  change: ChangeRange,
): Promise<string | undefined> {
  if (route.config.assertions !== 'keep') return undefined;
  const { repository } = workspace;
  const files = await ownFiles(repository, change);
  if (files.length === 0) return undefined;
  const lines = changedAssertions(await repository.diff(change.base, change.head, files));
  if (lines.length === 0) return undefined;
  return `The configuration says \`assertions: keep\`, and the change alters existing tests at ${lines.slice(0, 10).join(', ')}.`;
}
