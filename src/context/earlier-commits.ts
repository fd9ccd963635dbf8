// Carries commits that were made for an earlier plan over to the next planner and implementer.
import type { EarlierCommits } from '../core/ledger/earlier-commits.js';
import { Change, type Order } from '../core/results/index.js';
import { Stop } from '../core/stop.js';
import { commandName, giveCommand, phrase } from '../core/wording.js';
import { type ChangeRange, fetchChange } from './changes.js';
import { type AnyContext, loadJson } from './context.js';

export interface EarlierChange {
  change: Change;
  diff: string;
  /** Why that attempt stopped. Empty if it did not. */
  ending: string;
}

/** Fetches the commits into the clone. Undefined if there are none, or they are no longer available. */
export async function loadEarlierChange(
  context: AnyContext,
  earlier: EarlierCommits | undefined,
): Promise<EarlierChange | undefined> {
  if (!earlier) return undefined;
  const change = (await context.store.get(earlier.bundle)) && (await loadJson(context, earlier.record, Change));
  if (!change) {
    context.progress.warn("The earlier attempt's commits have expired, or are on another machine.");
    return undefined;
  }
  const repository = await fetchChange(context, change);
  const ending = [earlier.stop?.message, earlier.stop?.detail].filter(Boolean).join('\n\n');
  return { change, diff: await repository.diff(change.base, change.head), ending };
}

/** Moves the commits onto the current tip of the base, which may have gained what a failed check needed. */
export async function moveToCurrentBase(
  { workspace, forge, progress }: AnyContext,
  { start, base, head }: Change,
  order: Order,
): Promise<ChangeRange> {
  // They may build on commits that were already pushed, which a shallow clone lacks.
  if (start !== base) await workspace.repository.fetchCommit(start, (await forge.compare(order.base, start)).ahead + 1);
  const tip = await workspace.repository.fetchBranch(order.base);
  if (tip === base) return { start: base, base, head };
  const moved = await workspace.withTree(tip, async (tree) => {
    const picked = await tree.git.tryRun(['cherry-pick', '--keep-redundant-commits', `${base}..${head}`]);
    if (picked !== undefined) return tree.head();
    await tree.git.tryRun(['cherry-pick', '--abort']);
    return undefined;
  });
  if (moved) {
    progress.note(`the earlier commits are moved onto the current ${order.base}`);
    return { start: tip, base: tip, head: moved };
  }
  // They conflict. If their base is still part of the target, they stay on it and the conflict is merged later.
  if ((await forge.compare(order.base, base)).ahead === 0) return { start: base, base, head };
  throw new Stop(
    'blocked',
    `The earlier attempt's commits were made on another base, and conflict with \`${order.base}\`. They are still kept.`,
    phrase`To drop them, ${giveCommand('code')}. To keep them, go back to their base with ${commandName('plan', { base: 'NAME' })}.`,
  );
}
