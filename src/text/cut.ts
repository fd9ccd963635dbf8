/** Truncates text. It is redacted before it is cut, since half a secret would no longer be recognised. */

import { redact } from './redact.js';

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
