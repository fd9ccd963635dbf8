/**
 * The `write` tool's logic for a file that exists. The model knows the file only as `read` showed it. So each line that
 * it repeats from that view keeps its real bytes, and a line that it could not see in full may not be changed or
 * dropped.
 */

import { diffArrays } from 'diff';
import { cutEnd } from '../../text/cut.js';
import { isAscii, type TextFile } from '../../text/encoding.js';
import { endingsFor, hasMixedEndings, joinLines, type Line, splitLines, withEnding } from '../../text/line-endings.js';
import { REDACTED, redact } from '../../text/redact.js';
import { MAX_LINE } from './lines-shown.js';
import { ToolError } from './tool.js';

/** The time taken to match lines grows with the square of this. */
const MAX_CHANGED_LINES = 4_000;

const TO_REPLACE_IT = 'To replace all of the file on purpose, delete it with the shell first.';

const HIDDEN = {
  bytes: 'has bytes that are not UTF-8, which `read` shows as \ufffd. Use `edit` on the text around them.',
  secret: `has text that is hidden from you, for which ${REDACTED} stands. Edit around it.`,
  cut: 'is longer than `read` shows. Use `edit` on a part of it.',
  unread: 'is in a part that you have not read. Read the rest first, or use `edit`.',
};

interface OldLine extends Line {
  /** The line as `read` shows it. */
  shown: string;
  /** The line uncut and unredacted, which a model may know from elsewhere. */
  whole: string;
  hidden: keyof typeof HIDDEN | undefined;
}

/**
 * Refuses text with the redaction placeholder. The model never sees a file's passwords, real or fake, and must not
 * overwrite them.
 */
export function refusePlaceholder(file: TextFile, added: string): void {
  if (added.includes(REDACTED) && redact(file.text) !== file.text) {
    throw new ToolError(`${REDACTED} stands for text in this file that is hidden from you. Edit around it.`);
  }
}

export function refuseSecondEncoding(file: TextFile, added: string): void {
  if (file.encoding === 'other' && !isAscii(added)) {
    throw new ToolError(
      'The file is not UTF-8, and \ufffd stands for bytes that cannot be shown. Only ASCII text can be matched or added ' +
        "here, so edit around them. For other letters, use the shell and write bytes in the file's own encoding.",
    );
  }
}

/** Given a file's line count, returns a test for whether `read` left out the line with a given number. */
type LeftOut = (lineCount: number) => (number: number) => boolean;

/**
 * Returns the file's new exact content. A secret may be removed from an uncommitted file, since the commit tool demands
 * that.
 */
export function applyRewrite(file: TextFile, content: string, leftOut: LeftOut, isCommitted: boolean): string {
  refusePlaceholder(file, content);
  const old = oldLines(file, leftOut);
  const lookalikes = lookalikesIn(old);
  const given = splitLines(file.encoding === 'utf-8' ? content : content.replace(/^\ufeff/, ''));
  const endingAt = endingsFor(old);
  const result: Line[] = [];

  function replace(from: number, count: number, added: Line[]): void {
    const lost = old
      .slice(from, from + count)
      .findIndex(({ hidden }) => hidden && (isCommitted || hidden !== 'secret'));
    const hidden = old[from + lost]?.hidden;
    if (lost >= 0 && hidden) {
      const cause = `Nothing was written: this would change or drop line ${from + lost + 1}, which ${HIDDEN[hidden]}`;
      throw new ToolError(`${cause} ${TO_REPLACE_IT}`);
    }
    const isUnclear = [old[from - 1], old[from + count]].some((line) => line?.hidden && lookalikes.has(line.shown));
    if (isUnclear && count + added.length > 0) {
      const cause = `Nothing was written: next to the change at line ${from + 1} is a line that \`read\` shows like another`;
      throw new ToolError(`${cause}, though they differ. Use \`edit\`.`);
    }
    refuseSecondEncoding(file, joinLines(added));
    for (const [index, line] of added.entries()) {
      const replaced = index < count ? old[from + index]?.ending : undefined;
      result.push(withEnding(line, replaced || endingAt(from + count)));
    }
  }

  const needsMatching = hasMixedEndings(file.exact) || old.some(({ hidden }) => hidden);
  if (!needsMatching) {
    replace(0, old.length, given);
    return joinLines(result);
  }

  let [oldAt, givenAt] = [0, 0];
  for (const [oldIndex, givenIndex] of matchLines(old, given)) {
    replace(oldAt, oldIndex - oldAt, given.slice(givenAt, givenIndex));
    const { text, ending } = old[oldIndex] as OldLine;
    result.push(withEnding({ text, ending: (given[givenIndex] as Line).ending }, ending || endingAt(oldIndex)));
    [oldAt, givenAt] = [oldIndex + 1, givenIndex + 1];
  }
  replace(oldAt, old.length - oldAt, given.slice(givenAt));
  return joinLines(result);
}

/**
 * Finds lines that `read` shows alike but that differ. Next to a change, there is no telling which of them the model
 * meant.
 */
function lookalikesIn(lines: OldLine[]): Set<string> {
  const first = new Map<string, string>();
  const lookalikes = new Set<string>();
  for (const { shown, text } of lines) {
    if (!first.has(shown)) first.set(shown, text);
    if (first.get(shown) !== text) lookalikes.add(shown);
  }
  return lookalikes;
}

function oldLines(file: TextFile, leftOut: LeftOut): OldLine[] {
  const decoded = splitLines(file.text);
  const isUnread = leftOut(decoded.length);
  const redacted = splitLines(redact(file.text));
  return splitLines(file.exact).map((line, index) => {
    const whole = decoded[index]?.text ?? '';
    const visible = redacted[index]?.text ?? '';
    const shown = cutEnd(visible, MAX_LINE);
    let hidden: OldLine['hidden'];
    if (visible !== whole) hidden = 'secret';
    else if (whole !== line.text) hidden = 'bytes';
    else if (shown !== whole) hidden = 'cut';
    else if (isUnread(index + 1)) hidden = 'unread';
    return { ...line, shown, whole, hidden };
  });
}

/** Pairs the unchanged lines: each one's index in the old file and in the given text. */
function matchLines(old: OldLine[], given: Line[]): [number, number][] {
  const changes = diffArrays<OldLine, Line>(old, given, {
    comparator: ({ shown, whole }, { text }) => shown === text || whole === text,
    maxEditLength: MAX_CHANGED_LINES,
  });
  if (!changes) {
    const cause = 'Nothing was written: so much changes that what `read` did not show of the file cannot be kept.';
    throw new ToolError(`${cause} Use \`edit\`. ${TO_REPLACE_IT}`);
  }
  const pairs: [number, number][] = [];
  let [oldAt, givenAt] = [0, 0];
  for (const { added, removed, count } of changes) {
    if (!added && !removed) for (let step = 0; step < count; step++) pairs.push([oldAt + step, givenAt + step]);
    if (!added) oldAt += count;
    if (!removed) givenAt += count;
  }
  return pairs;
}
