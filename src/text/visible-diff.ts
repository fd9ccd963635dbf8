/**
 * Makes a diff in which two different lines never look the same. Whatever a reader could not see gets a mark in ⟦ ⟧.
 */

import { isUtf8 } from 'node:buffer';
import { decodeText } from './decode.js';
import { type Patch, patchesOf } from './diff-parts.js';
import { hasMixedEndings } from './line-endings.js';
import { redact } from './redact.js';

export const MARKS_EXPLAINED =
  'Marks in ⟦ ⟧ are not in the files: ⟦0xE9⟧ is bytes that are not UTF-8, ⟦U+200B⟧ a character that is hard to see, ' +
  '⟦CR⟧ a carriage return, and ⟦hidden 1⟧ numbers redacted text, so that different numbers mean different text.';

const MARK = /⟦(?:0x([0-9A-F]+)|U\+([0-9A-F]{4,5}|10[0-9A-F]{4})|(CR)|hidden \d+)⟧/g;
const INVISIBLE = /(?![\t\r -~])[\p{DI}\p{Cc}\p{Cf}\p{Z}\u2800]/gu;

const asBytes = (text: string): string => Buffer.from(text).toString('latin1');
const markOf = (character: string): string =>
  `⟦U+${(character.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, '0')}⟧`;

export const hasMarks = (text: string): boolean => text.search(MARK) >= 0;

/** Turns a quotation from a marked diff back into the text of the decoded file. */
export function withoutMarks(text: string): string {
  return text.replace(MARK, (_mark, bytes?: string, codePoint?: string, carriageReturn?: string) => {
    // The space keeps the bytes from being taken for a byte order mark.
    if (bytes) return decodeText(Buffer.from(`20${bytes}`, 'hex')).slice(1);
    if (codePoint) return String.fromCodePoint(Number.parseInt(codePoint, 16));
    return carriageReturn ? '\r' : '';
  });
}

/** Each file's patch, redacted and marked. `diff` has one character for each byte that git printed. */
export function visiblePatches(diff: string): Patch[] {
  return diff.split(/(?<=\n)(?=diff --git )/).flatMap((patch) => patchesOf(visiblePatch(patch)));
}

function visiblePatch(patch: string): string {
  const start = patch.indexOf('\n@@ ') + 1 || patch.length;
  const header = decodeText(Buffer.from(patch.slice(0, start), 'latin1'));
  if (start === patch.length) return header;

  const lines = decodeText(Buffer.from(withBytesMarked(patch.slice(start)), 'latin1'))
    .replace(/\n$/, '')
    .split('\n');
  const signs = lines.map((line) => line.slice(0, 1));
  const contents = lines.map((line) => line.slice(1));
  // The last line of a file may have no ending at all.
  const ended = contents.filter((_, at) => /[-+ ]/.test(signs[at] ?? '') && signs[at + 1] !== '\\');
  const isAllCrlf = ended.length > 0 && !hasMixedEndings(`${ended.join('\n')}\n`) && ended[0]?.endsWith('\r');

  const marked = redactedAndNumbered(contents).map((content, at) => {
    const isUsualEnding = isAllCrlf && signs[at + 1] !== '\\';
    return content.replace(INVISIBLE, markOf).replace(isUsualEnding ? /\r(?!$)/g : /\r/g, '⟦CR⟧');
  });
  const shown = withLookalikesMarked(marked, signs);
  return `${header}${shown.map((content, at) => `${signs[at]}${content}\n`).join('')}`;
}

/** Marks bytes that are not UTF-8. It also marks the bracket itself, so that no text in a file can pass for a mark. */
function withBytesMarked(bytes: string): string {
  return bytes.replace(/[\x80-\xff]+/g, (run) => {
    const buffer = Buffer.from(run, 'latin1');
    if (!isUtf8(buffer)) return asBytes(`⟦0x${buffer.toString('hex').toUpperCase()}⟧`);
    return run.replaceAll(asBytes('⟦'), asBytes(markOf('⟦')));
  });
}

/**
 * Redacts the lines, and numbers each distinct hidden text. They are redacted together, since a private key spans many.
 */
function redactedAndNumbered(lines: string[]): string[] {
  const numbers = new Map<string, number>();
  return redact(lines.join('\n'))
    .split('\n')
    .map((redacted, at) => {
      const line = lines[at] ?? '';
      if (redacted === line) return line;
      const ending = line.endsWith('\r') ? '\r' : '';
      const shown = redacted.replace(/\r$/, '');
      const hidden = differingPart(line.replace(/\r$/, ''), shown);
      if (!numbers.has(hidden)) numbers.set(hidden, numbers.size + 1);
      return `${shown}⟦hidden ${numbers.get(hidden)}⟧${ending}`;
    });
}

/** What is left of `line` without the start and the end that it shares with `other`. */
function differingPart(line: string, other: string): string {
  const shorter = Math.min(line.length, other.length);
  let [start, end] = [0, 0];
  while (start < shorter && line[start] === other[start]) start++;
  while (start + end < shorter && line.at(-1 - end) === other.at(-1 - end)) end++;
  return line.slice(start, line.length - end);
}

/** Spells out a removed and an added line that differ only in Unicode normal form, or in white space at the end. */
function withLookalikesMarked(lines: string[], signs: string[]): string[] {
  const lookOf = (line: string): string => line.normalize('NFKC').trimEnd();
  const forms = { '-': new Map<string, Set<string>>(), '+': new Map<string, Set<string>>() };
  for (const [at, line] of lines.entries()) {
    const sign = signs[at];
    if (sign !== '-' && sign !== '+') continue;
    forms[sign].set(lookOf(line), (forms[sign].get(lookOf(line)) ?? new Set()).add(line));
  }
  return lines.map((line, at) => {
    const sign = signs[at];
    if (sign !== '-' && sign !== '+') return line;
    const opposite = forms[sign === '-' ? '+' : '-'].get(lookOf(line));
    if (!opposite || (opposite.size === 1 && opposite.has(line))) return line;
    const text = line.replace(/\r$/, '');
    const kept = text.trimEnd();
    const sameEnd = [...opposite].every((other) => other.trimEnd() === kept);
    const spelt = sameEnd ? kept : kept.replace(/[^\p{ASCII}⟦⟧]/gu, markOf);
    return spelt + text.slice(kept.length).replace(/./g, markOf) + line.slice(text.length);
  });
}
