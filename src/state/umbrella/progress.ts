import type { Outcome } from '../../core/ledger/ledger.js';
import { inTurn } from '../../core/umbrella/schema.js';
import { whatRemains } from '../../render/umbrella.js';
import type { Services } from '../../context/context.js';
import { marked, postOnce } from '../issue-state.js';
import { listItems } from './items.js';
import type { Survey } from '../survey.js';

/** Tells an umbrella what remains, once for each pull request: when it is ready, or was merged before that. */
export async function tellWhatRemains({ forge, progress }: Services, found: Survey, outcome: Outcome): Promise<void> {
  const { book, situation, pull } = found;
  const { ledger, config } = situation;
  const { item, partial = false } = ledger.work;
  const merged = pull?.state === 'merged';
  if (!item || !pull || !book.issue.open || !(merged || outcome === 'ready')) return;
  const told = await marked(forge, book.comments, 'remaining');
  if (told.some(({ fields }) => Number(fields.pull) === pull.number)) return;
  const items = situation.items ?? (await listItems(forge, book.issue, ledger, config));
  const [next] = inTurn(items, config.priorities);
  progress.note(next ? `the next item is: ${next.title}` : 'no other item can be taken now');
  const body = whatRemains({ item, pull: pull.number, merged, partial }, items, next);
  await postOnce(forge, book.issue.number, 'remaining', body);
}
