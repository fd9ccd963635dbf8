/** Recognises a label within a line, such as `**Expected:** it opens`. */

import { isActualBehaviourLabel, type Meaning, meaningOf } from './labels.js';
import type { Line } from './lines.js';
import { SUMMARY_DEPTH } from './outline.js';

/** Labels rank below headings. A section ends at a label of its own rank or above. */
export const BOLD_RANK = SUMMARY_DEPTH + 1;
export const PLAIN_RANK = BOLD_RANK + 1;

const SCENARIO_WORD = /^(?:given|when|then|and|but|scenario)\b/i;
export const NUMBERED_CRITERION = /^(?:ac|fr|req|r)[ -]?\d/i;

export interface Label {
  meaning: Meaning;
  rank: number;
  /** What follows it on its line. */
  answer: string;
}

export function labelOf(line: Line): Label | undefined {
  if (SCENARIO_WORD.test(line.text) || NUMBERED_CRITERION.test(line.text)) return undefined;
  const bold = line.lead !== '';
  const beforeColon = labelBeforeColon(line, bold);
  if (beforeColon && (beforeColon.meaning !== 'unknown' || beforeColon.answer === '')) return beforeColon;
  const rest = line.text.slice(line.lead.length).trim();
  const answer = rest.replace(/^(?:[–—→]|-+>?|=>) /, '');
  if (bold && (answer !== rest || /^(?:\(.*\))?[:：]?$/.test(answer) || /[:：?？–—-]$/.test(line.lead))) {
    return { meaning: meaningOf(line.lead, true), rank: BOLD_RANK, answer: answer.replace(/^\(.*\)[:：]?$/, '') };
  }
  const [, name = '', after = ''] = /^(.{1,60}?) (?:[–—→]|-+>?|=>) (.+)$/.exec(line.text) ?? [];
  const dashed = meaningOf(name, false);
  if (dashed === 'criteria' || (dashed === 'other' && isActualBehaviourLabel(name)))
    return { meaning: dashed, rank: PLAIN_RANK, answer: after };
  // A sentence can be made of a label's words, but ends in a full stop.
  const meaning = /[.。]$/.test(line.text) ? 'unknown' : meaningOf(line.text, false);
  return meaning === 'unknown' ? undefined : { meaning, rank: PLAIN_RANK, answer: '' };
}

export function labelBeforeColon(line: Line, marked: boolean): Label | undefined {
  const [, name, answer] = /^((?::[a-z_]+: ?)?[^:：]{1,120})(?:：|:(?![:/]))\s*(.*)$/.exec(line.text) ?? [];
  if (name === undefined || answer === undefined) return undefined;
  const inLead = marked && (line.lead === '' || line.lead.length >= name.trimEnd().length);
  return { meaning: meaningOf(name, inLead), rank: inLead ? BOLD_RANK : PLAIN_RANK, answer };
}

/**
 * Whether the line looks like a template's field, in any language: a question, a line in capitals, or a few words and a
 * colon.
 */
export function looksLikeField({ text }: Line): boolean {
  if (SCENARIO_WORD.test(text) || NUMBERED_CRITERION.test(text)) return false;
  return /^.{1,120}[?？]$|^\p{Lu}{2}[\p{Lu} /]{4,60}$|^[\p{Lu}\p{Lo}][\p{L}\p{M}]*(?: [\p{L}\p{M}]+){0,3} ?(?:: |：)/u.test(
    text,
  );
}

/** Drops the actual behaviour from an answer: "it opens. Actual: it hangs" gives "it opens." */
export function beforeActualBehaviour(answer: string): string {
  for (const { 1: name = '', index } of answer.matchAll(/(?<=[.。;；,，] ?| [|/-] )([\p{L}][\p{L} ]{1,30})[:：]/gu))
    if (isActualBehaviourLabel(name)) return answer.slice(0, index).replace(/[;；,，|/\s-]+$/, '');
  return answer;
}
