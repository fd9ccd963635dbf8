// The items of an umbrella, which is an issue that lists separate pieces of work. Each pull request covers one item.

import { z } from 'zod';
import { sameLabel } from '../ledger/labels.js';

export const Item = z.object({
  /** An id that stays the same when the list is reordered or ticked. */
  key: z.string(),
  title: z.string(),
  /** The item's own issue, or null for a line of the umbrella's text. */
  number: z.int().nullable(),
});
export type Item = z.infer<typeof Item>;

export const ChosenItem = Item.extend({ why: z.string() });
export type ChosenItem = z.infer<typeof ChosenItem>;

/** An item that has had a pull request. We never tick a box in a person's text, so the ledger remembers. */
export const TakenItem = z.object({ key: z.string(), pull: z.int(), partial: z.boolean(), merged: z.boolean() });
export type TakenItem = z.infer<typeof TakenItem>;

export interface ListedItem extends Item {
  done: boolean;
  /** Why it is skipped, though it is not done. */
  held: string | null;
  labels: string[];
}

const NO_PRIORITY = 10;
/** The usual priority labels, without punctuation, and their ranks. A low priority ranks after no label at all. */
const USUAL_PRIORITIES: [RegExp, number][] = [
  [/^(?:critical|urgent|blocker|highest)(?: \w+)?$/, 0],
  [/^(?:high|important(?: soon)?|major)$/, 1],
  [/^(?:medium|normal|moderate|important longterm)$/, 2],
  [/^(?:low|minor|backlog)$/, NO_PRIORITY + 1],
  [/^(?:lowest|trivial)$/, NO_PRIORITY + 2],
];

function usualRank(label: string): number | undefined {
  const words = (label.toLowerCase().match(/[a-z]+\d?|\d+/g) ?? []).join(' ');
  const level = words.replace(/\b(?:priority|prio|pri)(?![a-z])|^p /g, '').trim();
  const digit = (level === words ? /^p(\d)\b/ : /^p?(\d)\b/).exec(level)?.[1];
  return digit ? Number(digit) : USUAL_PRIORITIES.find(([name]) => name.test(level))?.[1];
}

function priorityOf(labels: string[], configured: string[]): { rank: number; label?: string } {
  const ranked = labels.flatMap((label) => {
    const place = configured.findIndex((name) => sameLabel(name, label));
    const rank = configured.length > 0 ? (place < 0 ? undefined : place - configured.length) : usualRank(label);
    return rank === undefined ? [] : [{ rank, label }];
  });
  return ranked.sort((a, b) => a.rank - b.rank)[0] ?? { rank: NO_PRIORITY };
}

/** The open items in the order in which they will be worked on, each with the reason why it would come first. */
export function itemsByPriority(items: ListedItem[], priorities: string[]): ChosenItem[] {
  const open = items.filter(({ done, held }) => !done && !held);
  const ranked = open.map((item) => ({ item, ...priorityOf(item.labels, priorities) })).sort((a, b) => a.rank - b.rank);
  return ranked.map(({ item, rank, label }) => {
    const byPriority = `its label "${label}" is the most urgent`;
    const first = item === open[0] ? 'it is the first that is open' : 'it is the first whose priority is not low';
    const why = label && rank < NO_PRIORITY ? byPriority : first;
    return { key: item.key, title: item.title, number: item.number, why };
  });
}

export interface ClosingScope {
  /** The issue that holds the ledger. */
  issue: number;
  item: Item | null;
  /** Something of the issue, or of the item, is left undone. */
  partial: boolean;
  /** The issue's own parent, as the forge links it. */
  parent: string | null;
}

/**
 * The "Fixes #N" and "Part of #N" lines of a pull request. Only an issue that is fully done is closed, and never an
 * umbrella.
 */
export function closingReferences({ issue, item, partial, parent }: ClosingScope): string[] {
  const own = (number: number): string => `${partial ? 'Part of' : 'Fixes'} #${number}`;
  if (!item) return parent ? [own(issue), `Part of ${parent}`] : [own(issue)];
  return item.number === null ? [`Part of #${issue}`] : [own(item.number), `Part of #${issue}`];
}
