/** Truncates text. It is redacted before it is cut, since half a secret would no longer be recognised. */

import { redact } from './redact.js';
import { escapeRegExp } from './regexp.js';

const ELLIPSIS = '…';

/** The start of the text, ending in an ellipsis if anything was dropped. Lengths count UTF-16 units. */
export function cutEnd(whole: string, maxChars: number): string {
  const text = whole.length > maxChars ? redact(whole) : whole;
  if (text.length <= maxChars) return text.toWellFormed();
  return maxChars >= 1 ? head(text, Math.floor(maxChars) - 1) + ELLIPSIS : '';
}

/**
 * The start and the end of the text, with a note of how many characters were omitted. `alreadyOmitted` is added to that
 * count.
 */
export function cutMiddle(whole: string, maxChars: number, alreadyOmitted = 0): string {
  const text = whole.length > maxChars ? redact(whole) : whole;
  if (text.length <= maxChars) return text.toWellFormed();
  const gap = text.includes('\n') ? '\n' : ' ';
  const note = (dropped: number): string => `${gap}[… ${alreadyOmitted + dropped} characters omitted …]${gap}`;
  const room = Math.floor(maxChars) - note(text.length).length;
  if (room < 2) return cutEnd(text, maxChars);
  const start = head(text, Math.ceil(room / 2));
  const end = tail(text, Math.floor(room / 2));
  return start + note(text.length - start.length - end.length) + end;
}

/** Matches a text however its words are spaced. */
export const looselySpaced = (text: string): RegExp =>
  new RegExp(text.trim().split(/\s+/).map(escapeRegExp).join('\\s+'));

/** The part of the text that has `focus` in its middle. Like `cutMiddle` if it does not have `focus`. */
export function cutAround(whole: string, focus: string | null | undefined, maxChars: number): string {
  const text = whole.length > maxChars ? redact(whole) : whole;
  const found = focus && text.length > maxChars && looselySpaced(focus).exec(text);
  if (!found) return cutMiddle(text, maxChars);
  const room = maxChars - 2 * ELLIPSIS.length;
  const before = Math.max(0, Math.floor((room - found[0].length) / 2));
  const start = Math.max(0, Math.min(found.index - before, text.length - room));
  const part = head(tail(text, text.length - start), room);
  return `${start > 0 ? ELLIPSIS : ''}${part}${start + room < text.length ? ELLIPSIS : ''}`;
}

/** Like `cutEnd`, for a limit in bytes of UTF-8. */
export function cutBytes(whole: string, maxBytes: number): string {
  const text = Buffer.byteLength(whole) > maxBytes ? redact(whole) : whole;
  if (Buffer.byteLength(text) <= maxBytes) return text.toWellFormed();
  const mark = maxBytes >= Buffer.byteLength(ELLIPSIS) ? ELLIPSIS : '';
  const room = new Uint8Array(Math.max(0, Math.floor(maxBytes) - Buffer.byteLength(mark)));
  // encodeInto never writes part of a character.
  const { written } = new TextEncoder().encodeInto(text, room);
  return Buffer.from(room.buffer, 0, written).toString() + mark;
}

function head(text: string, length: number): string {
  return text.slice(0, splitsPair(text, length) ? length - 1 : length).toWellFormed();
}

function tail(text: string, length: number): string {
  const start = text.length - length;
  return text.slice(splitsPair(text, start) ? start + 1 : start).toWellFormed();
}

function splitsPair(text: string, index: number): boolean {
  return (text.codePointAt(index - 1) ?? 0) > 0xffff;
}
