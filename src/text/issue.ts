/** Finds the acceptance criteria and the umbrella items in an issue's body, without a model. */

import { type FoundCriteria, findCriteria } from './issue/criteria.js';
import { outlineOf, type Part } from './issue/outline.js';
import { findUmbrellaItems, type UmbrellaItem } from './issue/umbrella.js';
import { visibleText } from './issue/visible.js';
import { parseMarkdown } from './markdown.js';

export { visibleText };

export interface ParsedIssue {
  /** As plain text. Empty if the issue lists none under a label, in which case a model has to find them. */
  criteria: string[];
  /** Whether the issue lists separate pieces of work. */
  umbrella: boolean;
  firstOpenItem: string | null;
}

const COLOUR_CODE = new RegExp(`${String.fromCharCode(27)}\\[[\\d;]{0,40}m`, 'g');
/** Matches only after other text, since four plain spaces at the start of a line would make it a code block. */
const ODD_SPACE = /(?<=\S)[\u00a0\u2000-\u200a\u202f\u3000]/g;

/** Outlines the body without the colour codes and odd spaces of pasted text, which stop Markdown from seeing a list. */
function outlineOfBody(body: string): Part[] {
  return outlineOf(parseMarkdown(visibleText(body.replace(COLOUR_CODE, '')).replace(ODD_SPACE, ' ')));
}

/** The separate pieces of work that an issue lists, done or not. None if it is about one thing. */
export function parseUmbrellaItems(body: string): UmbrellaItem[] {
  return findUmbrellaItems(outlineOfBody(body));
}

export function parseCriteria(body: string): FoundCriteria {
  return findCriteria(outlineOfBody(body));
}

export function parseIssue(body: string): ParsedIssue {
  const outline = outlineOfBody(body);
  const pieces = findUmbrellaItems(outline);
  return {
    criteria: findCriteria(outline).criteria,
    umbrella: pieces.length > 0,
    firstOpenItem: pieces.find((piece) => !piece.done)?.text ?? null,
  };
}
