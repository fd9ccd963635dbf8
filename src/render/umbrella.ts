import { LINKS_END, LINKS_START, marker } from '../core/ledger/markers.js';
import {
  type ChosenItem,
  type ClosingScope,
  closingReferences,
  type Item,
  type ListedItem,
} from '../core/umbrella/schema.js';
import { capitalised } from '../core/wording.js';
import type { Conventions } from '../forge/conventions.js';
import { inline } from '../text/escape.js';
import { blocks, bullets, pullMention } from './markdown.js';

const MAX_LISTED = 50;

export function itemName({ number, title }: Item): string {
  return number === null ? inline(title) : `#${number} ${inline(title)}`;
}

export function chosenItemLine(item: ChosenItem): string {
  return `**Item:** ${itemName(item)} (chosen because ${inline(item.why)})`;
}

/**
 * The block that links the issues. It has the only closing keywords that GitHub acts on, since a model's are defused.
 */
export function linksBlock(scope: ClosingScope): string {
  const line = scope.item?.number === null && `Item: ${itemName(scope.item)}`;
  return blocks(LINKS_START, ...closingReferences(scope), line, LINKS_END);
}

/** Replaces our block of links in a body. If a person has removed it, it is not put back. */
export function withLinks(body: string, block: string): string {
  const start = body.indexOf(LINKS_START);
  const end = body.indexOf(LINKS_END, start);
  return start < 0 || end < 0 ? body : body.slice(0, start) + block + body.slice(end + LINKS_END.length);
}

/** The comment that lists an umbrella's remaining items, posted when the work on one item has ended. */
export function remainingItemsComment(
  ended: { item: Item; pull: number; merged: boolean; partial: boolean },
  items: ListedItem[],
  next: Item | undefined,
  forge: Conventions,
): string {
  const { item, pull, merged, partial } = ended;
  const rest = items.filter(({ key, done }) => !done && (key !== item.key || partial));
  const lines = rest.map((left) => `${itemName(left)}${left.held ? ` (${inline(left.held)})` : ''}`);
  return `${marker('remaining', { pull })}\n${blocks(
    `${capitalised(pullMention(pull, forge))} ${merged ? 'is merged' : 'is ready for review'}. It deals with ${partial ? 'part of ' : ''}${itemName(item)}`,
    rest.length === 0
      ? `Nothing else remains. Close this issue ${merged ? 'if you agree' : `once its ${forge.wording.pullRequest}s are merged`}.`
      : blocks(
          'What remains:',
          bullets([...lines.slice(0, MAX_LISTED), rest.length > MAX_LISTED && `and ${rest.length - MAX_LISTED} more`]),
        ),
    next &&
      `**Next:** ${forge.wording.instruction({})}${forge.wording.startsByItself ? ' here' : ''} to start on ${itemName(next)}`,
  )}`;
}
