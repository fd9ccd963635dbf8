/** The `edit` tool's logic: replaces text, and leaves every other byte of the file as it was. */

import { diffArrays } from 'diff';
import { cutEnd, cutMiddle } from '../../text/cut.js';
import { isAscii, type TextFile } from '../../text/encoding.js';
import {
  endingsFor,
  hasMixedEndings,
  joinLines,
  type Line,
  type LineEnding,
  splitLines,
  withEnding,
} from '../../text/line-endings.js';
import { findNearestLines } from '../../text/nearest-lines.js';
import { REDACTED, redact } from '../../text/redact.js';
import { withoutWhitespace } from '../../text/whitespace.js';
import { MAX_LINE } from './lines-shown.js';
import { refusePlaceholder, refuseSecondEncoding } from './rewrite-file.js';
import { ToolError } from './tool.js';

const MAX_NEAREST = 6_000;

export interface Edit {
  old: string;
  replacement: string;
  all: boolean;
}

/** A match in the file's exact content. `line` counts from 0. */
interface Match {
  start: number;
  end: number;
  line: number;
  column: number;
}

/** Returns the file's new exact content, and the number of replacements. */
export function applyEdit(file: TextFile, { old, replacement, all }: Edit): { exact: string; count: number } {
  // Some files, such as a logger's tests, contain the placeholder themselves, and may be edited with it.
  if (!file.text.includes(REDACTED) || redact(old) !== old) refusePlaceholder(file, old + replacement);
  refuseSecondEncoding(file, old + replacement);
  // `read` shows no carriage returns. If `old` has one, the model knows the line endings, so they are matched
  // literally.
  const isLiteral = old.includes('\r');
  const matches = findMatches(file.exact, old, isLiteral);
  if (matches.length === 0) {
    refusePlaceholder(file, old);
    const hint = old.includes('…') ? ' A … at the end of a long line is where `read` cut it.' : '';
    throw new ToolError(`\`old\` is not in the file.${hint} ${describeNearestMatch(file, old)}`);
  }
  if (matches.length > 1 && !all) {
    throw new ToolError(`\`old\` is there ${matches.length} times. Give more of it, or set \`all\`.`);
  }
  refuseHiddenMatches(file, old, matches);

  const lines = splitLines(file.exact);
  const endingAt = endingsFor(lines);
  const isMixed = hasMixedEndings(file.exact);
  let exact = '';
  let done = 0;
  for (const [index, { start, end, line }] of matches.entries()) {
    // A match that reaches the end of its line includes the line ending, so that the line keeps it when lines are
    // added.
    const ending = /^\r?\n/.exec(file.exact.slice(end, end + 2))?.[0];
    const takesEnding = !isLiteral && ending && !old.endsWith('\n') && matches[index + 1]?.start !== end;
    const until = takesEnding ? end + ending.length : end;
    const found = splitLines(file.exact.slice(start, until));
    const given = takesEnding ? `${replacement}\n` : replacement;
    exact += file.exact.slice(done, start);
    // If the file has only one kind of line ending, old and new lines need not be paired up.
    exact += isLiteral ? given : withEndings(given, isMixed ? found : [], line, endingAt);
    done = until;
  }
  return { exact: exact + file.exact.slice(done), count: matches.length };
}

/** Shows the lines that are most like `old`, as `read` would, so that the model can correct its edit at once. */
function describeNearestMatch(file: TextFile, old: string): string {
  const lines = redact(file.text).split(/\r?\n/);
  const nearest = findNearestLines(lines, old);
  if (!nearest) return 'Nothing in it is like that text. Read it again.';
  const found = lines.slice(nearest.start, nearest.start + nearest.count);
  const numbered = found.map((line, index) => `${nearest.start + index + 1}\t${cutEnd(line, MAX_LINE)}`);
  const isSpacing = withoutWhitespace(found.join('')).includes(withoutWhitespace(old));
  return `The nearest match${isSpacing ? ', which differs only in white space' : ''}:\n${cutMiddle(numbered.join('\n'), MAX_NEAREST)}`;
}

/** Unless `isLiteral`, a newline in `old` matches either line ending. */
function findMatches(exact: string, old: string, isLiteral: boolean): Match[] {
  const searched = isLiteral ? exact : exact.replaceAll('\r\n', '\n');
  // A cursor that moves through the searched text and the exact text together.
  let [searchedAt, exactAt, line, column] = [0, 0, 0, 0];
  function moveTo(target: number): number {
    for (; searchedAt < target; searchedAt++, exactAt++, column++) {
      if (searched[searchedAt] !== '\n') continue;
      if (exact[exactAt] === '\r') exactAt++;
      line++;
      column = -1;
    }
    return exactAt;
  }
  const matches: Match[] = [];
  for (let at = searched.indexOf(old); at >= 0; at = searched.indexOf(old, at + old.length)) {
    const start = moveTo(at);
    const place = { line, column };
    matches.push({ start, end: moveTo(at + old.length), ...place });
  }
  return matches;
}

/** Refuses a match in text that the model could not have seen. */
function refuseHiddenMatches(file: TextFile, old: string, matches: Match[]): void {
  const countIn = (text: string): number => findMatches(text, old, old.includes('\r')).length;
  const redacted = redact(file.text);
  if (redacted !== file.text && redact(old) === old && countIn(redacted) < countIn(file.text)) {
    throw new ToolError('`old` also matches text that is hidden from you. Give more of it, and edit around that.');
  }
  const beyondCut = matches.find(({ column }) => column >= MAX_LINE);
  if (matches.length > 1 && beyondCut) {
    const place = `line ${beyondCut.line + 1}, past where \`read\` cuts it`;
    throw new ToolError(`\`old\` is also in ${place}. Give more of it, and replace one place at a time.`);
  }
  // In Shift-JIS, Big5 and GBK, the second byte of a character can look like an ASCII letter.
  const maySplit = ({ start }: Match): boolean => !isAscii(file.exact[start - 1] ?? '') && /^[@-~]/.test(old);
  if (file.encoding === 'other' && matches.some(maySplit)) {
    throw new ToolError(
      'The file is not UTF-8, and `old` begins right after a byte that cannot be shown, so it may begin inside a ' +
        'character. Let it begin elsewhere, or use the shell.',
    );
  }
}

/**
 * Sets the replacement's line endings. Kept lines, and lines replaced one for one, keep theirs. New lines get those of
 * their neighbours.
 */
function withEndings(
  replacement: string,
  found: Line[],
  firstLine: number,
  endingAt: (index: number) => LineEnding,
): string {
  const lines = splitLines(replacement);
  const result: Line[] = [];
  const add = (line: Line, ending: Line['ending'] | undefined, foundAt: number): void => {
    result.push(withEnding(line, ending || endingAt(firstLine + foundAt)));
  };
  const changes = diffArrays(found, lines, { comparator: (left, right) => left.text === right.text });
  let [foundAt, replaced]: [number, Line[]] = [0, []];
  for (const { added, removed, count } of changes) {
    if (!removed) {
      const counterparts = added ? replaced : found.slice(foundAt, foundAt + count);
      for (let step = 0; step < count; step++) add(lines[result.length] as Line, counterparts[step]?.ending, foundAt);
    }
    replaced = removed ? found.slice(foundAt, foundAt + count) : [];
    if (!added) foundAt += count;
  }
  return joinLines(result);
}
