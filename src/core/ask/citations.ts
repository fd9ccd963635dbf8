// Finds the `file:line` citations in an answer, and checks each against the model's quotation of that place.

import { descendants, parseMarkdown, rangeOf } from '../../text/markdown.js';
import type { Citation, DraftAnswer } from './schema.js';

export type Place = Pick<Citation, 'file' | 'line' | 'lastLine'>;

/** Whether the commit has this file. */
type IsFile = (path: string) => boolean;

const LINES = String.raw`:L?(\d{1,7})(?:[-–]L?(\d{1,7}))?(?::\d{1,4})?`;
const PATH_CHARACTER = String.raw`[\p{L}\p{N}_@+./-]`;
/** A path that follows a colon is part of a URL. */
const IN_TEXT = new RegExp(String.raw`(?<!${PATH_CHARACTER}|:)(${PATH_CHARACTER}{1,300})${LINES}(?!\w)`, 'gu');
/** A code span that holds nothing else may have any character in its path, as `app/[id]/page.tsx:3` does. */
const WHOLE_SPAN = new RegExp(`^(.{1,300}?)${LINES}$`);
const LINES_ALONE = new RegExp(`^()${LINES}$`);
/** The rest of `list.js:12, 20-22`. */
const FURTHER_LINES = /^(?:, ?:?\d{1,7}(?:[-–]\d{1,7})?)+/;
const EXTENSION = /\.\p{L}[a-z\d]*$/iu;
/** The endings that are usual in a host's name, and rare in a file's. */
const HOST = /^[^.].*\.(?:com|org|net|edu|gov|io|ai|co|de|uk|dev|app|cloud|internal|local|localhost|test|example)$/i;
/** A shorter quotation is found almost anywhere, so it counts only as a whole line. */
const MIN_QUOTE = 8;

export const placeKey = ({ file, line, lastLine }: Place): string =>
  `${file}:${line}${lastLine === line ? '' : `-${lastLine}`}`;

const placeOf = ([, path = '', line, lastLine = line]: string[]): Place => ({
  file: path.replace(/^\.\//, ''),
  line: Number(line),
  lastLine: Number(lastLine),
});

/** Tells a missing file from `12:30`, `31/Dec/2026:10:30`, `node:20`, `ghcr.io/octo/app:2` and `example.com:8080`. */
function looksLikeAPath(file: string): boolean {
  const parts = file.split('/');
  const [first = '', name = ''] = [parts[0], parts.at(-1)];
  if (EXTENSION.test(name)) return !HOST.test(name);
  return parts.length > 1 && /^\p{L}/u.test(name) && !HOST.test(first);
}

const isCitation = ({ file }: Place, isFile: IsFile): boolean => isFile(file) || looksLikeAPath(file);

/** The places that one code span cites. */
export function placesInSpan(code: string, isFile: IsFile): Place[] {
  const whole = WHOLE_SPAN.exec(code);
  if (whole && isFile(placeOf(whole).file)) return [placeOf(whole)];
  // A line without its file cannot be checked, so it counts as a citation of no file.
  const alone = LINES_ALONE.exec(code);
  if (alone) return [placeOf(alone)];
  return [...code.matchAll(IN_TEXT)].flatMap((match) => {
    const place = placeOf(match);
    const list = FURTHER_LINES.exec(code.slice(match.index + match[0].length))?.[0] ?? '';
    const further = [...list.matchAll(/(\d+)(?:[-–](\d+))?/g)].map(([, ...lines]) =>
      placeOf(['', place.file, ...lines]),
    );
    return isCitation(place, isFile) ? [place, ...further] : [];
  });
}

/** Puts backticks around the citations that lack them, so that every citation is in a code span. */
export function withCitationsAsCode(markdown: string, isFile: IsFile): string {
  const texts = [...descendants(parseMarkdown(markdown))].filter(({ type }) => type === 'text').map(rangeOf);
  return markdown.replace(IN_TEXT, (written, path, line, lastLine, offset: number) => {
    const isInText = texts.some(({ start, end }) => offset < end && offset + written.length > start);
    return isInText && isCitation(placeOf([written, path, line, lastLine]), isFile) ? `\`${written}\`` : written;
  });
}

/** Each place that the code spans cite, once. A fenced block quotes code or output, and cites nothing. */
export function placesCitedIn(markdown: string, isFile: IsFile): Place[] {
  const places = [...descendants(parseMarkdown(markdown))].flatMap((node) =>
    node.type === 'inlineCode' ? placesInSpan(node.value, isFile) : [],
  );
  return [...new Map(places.map((place) => [placeKey(place), place])).values()];
}

const squeezed = (line: string): string => line.trim().replace(/\s+/g, ' ');

/** The numbers of the lines at which a quotation starts. */
function linesQuoted(lines: string[], quote: string): number[] {
  const quoted = quote.trim().split('\n').map(squeezed);
  const mayBePart = quoted.join('').length >= MIN_QUOTE;
  const matches = (part: string, line: string | undefined): boolean =>
    line !== undefined && (mayBePart ? line.includes(part) : line === part);
  return [...lines.keys()].filter((at) => quoted.every((part, n) => matches(part, lines[at + n]))).map((at) => at + 1);
}

/** Why a citation is wrong, in words for the model. Undefined if it is right. `content` is undefined if there is no such file. */
export function problemWith(
  place: Place,
  content: string | undefined,
  quotes: DraftAnswer['quotes'],
): string | undefined {
  const { line, lastLine } = place;
  if (content === undefined)
    return 'there is no such file. Give the whole path from the root, in backticks. If this is no citation, write it another way.';
  const lines = content.split('\n').map(squeezed);
  if (line < 1 || lastLine < line || lastLine > lines.length) return `the file has lines 1 to ${lines.length}.`;
  const given = quotes.filter(({ at }) =>
    placesInSpan(at.replaceAll('`', ''), (path) => path === place.file).some(
      (one) => placeKey(one) === placeKey(place),
    ),
  );
  if (given.length === 0) return '`quotes` needs an entry for exactly this place.';
  const found = given.flatMap(({ quote }) => linesQuoted(lines, quote));
  if (found.some((number) => number >= line && number <= lastLine)) return undefined;
  const [nearest] = found.sort((a, b) => Math.abs(a - line) - Math.abs(b - line));
  return nearest
    ? `your quotation is not there, but at line ${nearest}.`
    : 'your quotation is no line of that file. Read the place again, and copy a whole line.';
}
