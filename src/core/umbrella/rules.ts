// Decides which item of an umbrella a piece of work is about.

import type { Command } from '../ledger/command.js';
import { COMMANDS } from '../ledger/command-table.js';
import { withCommitsDropped } from '../ledger/earlier-commits.js';
import { type Ledger, newWork, type Work } from '../ledger/ledger.js';
import type { Situation } from '../ledger/situation.js';
import { withoutPlan } from '../ledger/work.js';
import { newStopRecord, type StopRecord } from '../stop.js';
import { giveCommand, phrase } from '../wording.js';
import { itemsByPriority, type ListedItem } from './schema.js';

const MAX_TAKEN_ITEMS = 100;
const PLAN_AS_WHOLE_REMEDY = phrase`To have it planned as one piece of work, ${giveCommand(undefined, { item: 'all' })}.`;

function noItemStop(items: ListedItem[]): StopRecord {
  const held = items.filter(({ done }) => !done);
  const named = held.slice(0, 5).map(({ number, title, held }) => `${number ? `#${number}` : `"${title}"`} ${held}`);
  const message =
    held.length === 0
      ? 'Every item of this issue is done.'
      : `No item of this issue can be taken now: ${named.join('; ')}${held.length > named.length ? '; and more' : ''}.`;
  return newStopRecord('blocked', message, PLAN_AS_WHOLE_REMEDY);
}

/** Sets the work's item. A previous item's commits and diagnosis are dropped, since they say nothing about this one. */
function withItemSet(work: Work, item: Work['item']): Work {
  const found = work.diagnosis?.found?.outcome;
  const diagnosis = found === 'loop' || found === 'no-loop' ? undefined : work.diagnosis;
  return work.item ? withCommitsDropped({ ...work, item, diagnosis }, 'other-item') : { ...work, item };
}

/**
 * Chooses the item for work that is about to be planned: the current one while it is open, or else the next by
 * priority.
 */
export function withItem(work: Work, { items, config }: Situation): Work {
  if (items === undefined || work.plan || work.pull || work.halt || work.pause || work.whole) return work;
  if (items.length === 0) return { ...work, item: null };
  const open = itemsByPriority(items, config.priorities);
  if (open.some(({ key }) => key === work.item?.key)) return work;
  return open[0] ? withItemSet(work, open[0]) : { ...work, halt: noItemStop(items) };
}

function itemAt(pick: string | undefined, items: ListedItem[]): ListedItem | undefined {
  return pick?.startsWith('#') ? items.find(({ number }) => `#${number}` === pick) : items[Number(pick) - 1];
}

/** Whether the work is on that item already, so that repeating a command continues it. */
function isPicked({ whole, item }: Work, pick: string | undefined, items: ListedItem[]): boolean {
  return pick === 'all' ? Boolean(whole) : Boolean(item) && itemAt(pick, items)?.key === item?.key;
}

/**
 * Applies a maintainer's choice of item: `all`, a position in the list, or an issue's number. A string result says why
 * it is refused.
 */
export function withItemChosen(work: Work, { item: pick, by }: Command, { items = [] }: Situation): Work | string {
  if (isPicked(work, pick, items)) return work;
  if (work.pull) return 'A change has been published already, so it is too late to choose another item.';
  if (pick === 'all') return { ...withItemSet(withoutPlan(work), null), whole: true };
  const item = itemAt(pick, items);
  if (!item) return items.length === 0 ? 'This issue lists no separate items.' : `This issue has no item ${pick}.`;
  if (item.done || item.held) return `Item ${pick} ${item.held ?? 'is done'}.`;
  const { key, title, number } = item;
  return { ...withItemSet(withoutPlan(work), { key, title, number, why: `${by} chose it` }), whole: false };
}

/**
 * Whether a command begins the umbrella's next item. It does once the current item's pull request is merged or ready.
 */
export function asksForNextItem(work: Work, command: Command, situation: Situation): boolean {
  const { pull, midPass, items = [], config } = situation;
  const { takesNextItem, startsOver } = COMMANDS[command.verb];
  if (!takesNextItem || !work.item || !work.pull || command.thread?.kind === 'pull') return false;
  if (isPicked(work, command.item, items)) return false;
  const ready = pull?.state === 'open' && work.outcome === 'ready' && work.promoted === work.head && !work.pause;
  const hasNext = itemsByPriority(items, config.priorities).length > 0;
  return pull?.state === 'merged' || (ready && hasNext && !midPass && !startsOver);
}

/** The ledger with fresh work in it, or the reason why there is none to begin. */
export function atNextItem(ledger: Ledger, { by, item: pick }: Command, situation: Situation): Ledger | string {
  const { work } = ledger;
  const { items = [], config, pull, issue, now } = situation;
  if (!work.item || !work.pull) return ledger;
  if (pick !== 'all' && itemsByPriority(items, config.priorities).length === 0) return noItemStop(items).message;
  const { key } = work.item;
  const taken = { key, pull: work.pull.number, partial: work.partial ?? false, merged: pull?.state === 'merged' };
  const fresh = newWork({ requester: by, base: work.base, budget: config.budget, now });
  return {
    ...ledger,
    taken: [...(ledger.taken ?? []).filter((earlier) => earlier.key !== key), taken].slice(-MAX_TAKEN_ITEMS),
    work: { ...fresh, labelled: issue.labelled, revision: work.revision, escalations: work.escalations },
  };
}
