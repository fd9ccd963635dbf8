import type { Services } from '../../context/context.js';
import type { Outcome } from '../../core/ledger/ledger.js';
import { itemsByPriority } from '../../core/umbrella/schema.js';
import { remainingItemsComment } from '../../render/umbrella.js';
import { findOwnComments, postOnce } from '../issue-state.js';
import type { Survey } from '../survey.js';
import { listItems } from './items.js';

/**
 * Comments on an umbrella with the remaining items, once for each pull request: when it is ready, or merged if earlier.
 */
export async function postRemainingItems(
  { forge, progress }: Services,
  survey: Survey,
  outcome: Outcome,
): Promise<void> {
  const { state, situation, pull } = survey;
  const { ledger, config } = situation;
  const { item, partial = false } = ledger.work;
  const merged = pull?.state === 'merged';
  if (!item || !pull || !state.issue.open || !(merged || outcome === 'ready')) return;
  const posted = await findOwnComments(forge, state.comments, 'remaining');
  if (posted.some(({ fields }) => Number(fields.pull) === pull.number)) return;
  const items = situation.items ?? (await listItems(forge, state.issue, ledger, config));
  const [next] = itemsByPriority(items, config.priorities);
  progress.note(next ? `the next item is: ${next.title}` : 'no other item can be taken now');
  const body = remainingItemsComment({ item, pull: pull.number, merged, partial }, items, next, forge);
  await postOnce(forge, state.issue, 'remaining', body);
}
