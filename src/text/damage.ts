/**
 * Detects accidental damage to a file, caused by copying it from a truncated or redacted view, or by a tool that
 * assumes UTF-8 and LF.
 */

import { decodeText } from './decode.js';
import { ENCODING_NAMES, isAscii, type TextFile, textFileOf } from './encoding.js';
import { hasMixedEndings, type Line, splitLines } from './line-endings.js';
import { REDACTED, redact } from './redact.js';

export interface Damage {
  kind: 'encoding' | 'characters' | 'line-endings' | 'placeholder' | 'cut';
  /** The rest of a sentence that begins with the file's name. */
  cause: string;
}

/** `grep` truncates its lines at this length. `read` allows longer ones. */
const MIN_CUT_LENGTH = 299;
/** The most that one call of `read` shows. The characters include the line numbers. */
const SHOWN_AT_ONCE = { lines: 1_000, characters: 29_800, ofLine: 1_000 };
const CUT_NOTE = /\[… \d+ characters omitted …\]|^\[lines \d+-\d+ of \d+\]\r?$/gm;

interface Change {
  before: TextFile;
  after: TextFile;
  oldLines: Line[];
  newLines: Line[];
  /** The exact text of the lines that only one side has. */
  removed: string[];
  added: string[];
}

/** The first sign that `after` is a damaged copy of `before`, rather than an edit of it. */
export function findDamage(beforeBytes: Buffer, afterBytes: Buffer): Damage | undefined {
  const before = textFileOf(beforeBytes);
  if (!before || before.text === '' || afterBytes.length === 0) return undefined;
  const after = textFileOf(afterBytes);
  if (!after) return { kind: 'encoding', cause: `was text in ${ENCODING_NAMES[before.encoding]}, and is now binary.` };
  const [oldLines, newLines] = [splitLines(before.exact), splitLines(after.exact)];
  const [removed, added] = [onlyIn(oldLines, newLines), onlyIn(newLines, oldLines)];
  const change = { before, after, oldLines, newLines, removed, added };
  return (
    changedEncoding(change) ??
    lostCharacters(change) ??
    addedPlaceholder(change) ??
    truncatedText(change) ??
    changedEndings(change)
  );
}

function onlyIn(lines: Line[], others: Line[]): string[] {
  const known = new Set(others.map(({ text }) => text));
  return lines.map(({ text }) => text).filter((text) => !known.has(text));
}

const countOf = (text: string, sought: string | RegExp): number => text.split(sought).length - 1;
const gained = ({ before, after }: Change, sought: string | RegExp): boolean =>
  countOf(after.text, sought) > countOf(before.text, sought);

function changedEncoding({ before, after }: Change): Damage | undefined {
  // Deleting the last line with non-ASCII bytes leaves plain ASCII, which is not a change of encoding.
  const isPlain = before.encoding === 'other' && after.encoding === 'utf-8' && isAscii(after.text);
  if (before.encoding === after.encoding || isPlain) return undefined;
  const cause = `was in ${ENCODING_NAMES[before.encoding]}, and is now in ${ENCODING_NAMES[after.encoding]}.`;
  return { kind: 'encoding', cause };
}

function lostCharacters(change: Change): Damage | undefined {
  const { before, removed, added } = change;
  const isOther = before.encoding === 'other';
  const replacement = isOther ? Buffer.from('\ufffd').toString('latin1') : '\ufffd';
  const nonAscii = removed.filter((line) => !isAscii(line));
  const garbled = new Set(nonAscii.flatMap((line) => garbledForms(line, isOther)));
  const hasReplacements = countOf(change.after.exact, replacement) > countOf(before.exact, replacement);
  if (!(hasReplacements && nonAscii.length > 0) && !added.some((line) => garbled.has(line))) return undefined;
  return { kind: 'characters', cause: 'has lines whose letters beyond ASCII were replaced, dropped or re-encoded.' };
}

/** The forms that a line takes when it is read in the wrong encoding, or written in one that lacks its characters. */
function garbledForms(line: string, isBytes: boolean): string[] {
  const encodedTwice = Buffer.from(line).toString('latin1');
  // In Unicode text, removing an odd character is a common fix, so that does not count.
  const replacements = isBytes ? ['?', ''] : ['?'];
  // In Shift-JIS and the like, a letter is two bytes.
  const letters = isBytes ? [/\P{ASCII}/gu, /\P{ASCII}[@-\xff]/gu] : [/\P{ASCII}/gu];
  const replaced = letters.flatMap((letter) => replacements.map((replacement) => line.replace(letter, replacement)));
  const throughWindows = decodeText(Buffer.from(line), 'windows-1252');
  return [encodedTwice, throughWindows, ...replaced].filter((form) => form.trim());
}

function addedPlaceholder(change: Change): Damage | undefined {
  if (!gained(change, REDACTED)) return undefined;
  const visible = new Set(splitLines(redact(change.before.exact)).map(({ text }) => text));
  if (change.removed.every((line) => visible.has(line))) return undefined;
  return { kind: 'placeholder', cause: `now has ${REDACTED} in place of text that is hidden from you.` };
}

function truncatedText(change: Change): Damage | undefined {
  const long = change.removed.filter((line) => line.length > MIN_CUT_LENGTH);
  const byStart = new Map(long.map((line) => [line.slice(0, MIN_CUT_LENGTH - 50), line]));
  const isCut = (line: string): boolean => {
    const whole = byStart.get(line.slice(0, MIN_CUT_LENGTH - 50));
    if (whole === undefined || line.length > SHOWN_AT_ONCE.ofLine + 10) return false;
    if (/…\W{0,4}$/.test(line) && !/…\W{0,4}$/.test(whole)) return whole.length > line.length;
    return whole.length > SHOWN_AT_ONCE.ofLine && line.length >= SHOWN_AT_ONCE.ofLine - 1 && whole.startsWith(line);
  };
  if (change.added.some(isCut)) return { kind: 'cut', cause: 'has a long line that was cut short.' };
  if (change.removed.length > 0 && gained(change, CUT_NOTE)) {
    return { kind: 'cut', cause: "now has a tool's note on omitted text in place of that text." };
  }
  return hasLostTail(change)
    ? { kind: 'cut', cause: 'has lost all its lines from where `read` stops showing it.' }
    : undefined;
}

/** The line numbers at which `read` stops, when a file is read part by part. */
function endsOfParts(lines: Line[]): number[] {
  const ends: number[] = [];
  let size = 0;
  for (const [index, { text }] of lines.entries()) {
    const length = `${index + 1}\t\n`.length + Math.min(text.length, SHOWN_AT_ONCE.ofLine);
    size += length;
    if (size <= SHOWN_AT_ONCE.characters && index - (ends.at(-1) ?? 0) < SHOWN_AT_ONCE.lines) continue;
    ends.push(index);
    size = length;
  }
  return ends;
}

/** Whether a long file now ends where `read` stopped. If it ends elsewhere, its last lines were deleted on purpose. */
function hasLostTail({ oldLines, newLines }: Change): boolean {
  const linesBefore = (lines: Line[], end: number): string =>
    lines
      .slice(Math.max(0, end - 5), end)
      .map(({ text }) => text)
      .join('\n')
      .trimEnd();
  const last = linesBefore(newLines, newLines.length);
  if (newLines.length >= oldLines.length || last === linesBefore(oldLines, oldLines.length)) return false;
  // Redaction can shift that place by a few lines.
  return endsOfParts(oldLines).some((end) => [-2, -1, 0, 1, 2].some((by) => linesBefore(oldLines, end + by) === last));
}

function changedEndings({ before, after, oldLines, newLines }: Change): Damage | undefined {
  const damage: Damage = { kind: 'line-endings', cause: 'has other line endings than before.' };
  if (!hasMixedEndings(before.exact)) {
    const [was] = oldLines;
    return was?.ending && newLines.some(({ ending }) => ending && ending !== was.ending) ? damage : undefined;
  }
  // In a file with mixed endings, look for a line that occurs as often as before, but with the other ending.
  const counts = new Map<string, { lf: number; crlf: number }>();
  for (const [lines, step] of [
    [oldLines, -1],
    [newLines, 1],
  ] as const) {
    for (const { text, ending } of lines.filter((line) => line.ending)) {
      const count = counts.get(text) ?? { lf: 0, crlf: 0 };
      count[ending === '\n' ? 'lf' : 'crlf'] += step;
      counts.set(text, count);
    }
  }
  const hasFlipped = ([text, { lf, crlf }]: [string, { lf: number; crlf: number }]): boolean =>
    lf * crlf < 0 && (/\w/.test(text) || !hasMixedEndings(after.exact));
  return [...counts].some(hasFlipped) ? damage : undefined;
}
