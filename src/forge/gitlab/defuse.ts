// Makes a finished text inert for GitLab, which runs `/close` in any note or description, and again at each edit. The
// renderers have escaped each piece. This is for what only the whole shows, and for a piece that they missed.
import type { Nodes } from 'mdast';
import { LINKS_END, LINKS_START, openingMarkersOf, opensWithMarker, readMarker } from '../../core/ledger/markers.js';
import { breakCommitDirectives } from '../../text/escape/defuse.js';
import { descendants, parseMarkdown, rangeOf } from '../../text/markdown.js';
import { CLOSING_WORD } from './closing-words.js';

/** Invisible. It is not the renderers' zero-width space, so that `restoreNote` can take out just what was put in here. */
const WORD_JOINER = '\u2060';

/** Any name, since GitLab keeps adding commands. In code too, since its versions differ on what is code. */
const COMMAND = /^\/(?=[a-z]\w*(?:\s|$))/gimu;

/** An `@`, or what Markdown or a link may turn into a part of one. An email address is matched only to be passed over. */
const MENTION =
  /(?<=^|[\s(])(?<email>[a-z0-9][a-z0-9.+-]{0,63}(?<=[a-z0-9])@)|@(?!\s|$)|&#(?:x[0-9a-f]+|\d+);?|&(?:commat|percnt);|(?<![a-z0-9/=])%40/gi;
const BREAKS = /[\u200b\u2060]/;

/** Front matter and `>>>` quotes are GitLab's own. They end a code block that every other parser goes on with. */
const FRONT_MATTER = /^\s*(?:---|\+\+\+|;;;)/;
const FENCED_QUOTE = /^[ \t>*+\d.)-]*>>>/gm;
const MAX_PASSES = 3;

type Range = { start: number; end: number };

/** Tells in constant time whether an offset is in one of the ranges, of which a text can have thousands. */
function insideOf(ranges: Range[], text: string): (offset: number) => boolean {
  const covered = new Uint8Array(text.length);
  for (const { start, end } of ranges) covered.fill(1, start, end);
  return (offset) => covered[offset] === 1;
}

/** The code spans and `<https://…>` links of a block. A formula or a wiki link may swallow a backtick, and undo them. */
function verbatimSpans(block: Nodes, text: string): Range[] {
  const nodes = [...descendants(block)];
  const source = (node: Nodes): string => text.slice(rangeOf(node).start, rangeOf(node).end);
  if (nodes.some((node) => node.type === 'text' && /(?<!\\)\$\S|\[\[/.test(source(node)))) return [];
  return nodes
    .filter((node) => node.type === 'inlineCode' || (node.type === 'link' && /^<https?:/.test(source(node))))
    .map(rangeOf);
}

/** Where GitLab is sure to find no mention. Code there must stay exact, for people copy it, and suggestions commit it. */
function verbatimRanges(text: string): Range[] {
  if (FRONT_MATTER.test(text)) return [];
  const nodes = [...descendants(parseMarkdown(text))];
  const blocks = nodes.filter(({ type }) => type === 'code').map(rangeOf);
  const isInBlock = insideOf(blocks, text);
  if ([...text.matchAll(FENCED_QUOTE)].some(({ 0: line, index }) => !isInBlock(index + line.length - 1))) return [];
  const withSpans = nodes.filter(({ type }) => type === 'paragraph' || type === 'heading' || type === 'tableCell');
  return [...blocks, ...withSpans.flatMap((block) => verbatimSpans(block, text))];
}

function breakMentions(text: string, isSpared: (offset: number) => boolean): string {
  return text.replace(MENTION, (match, email: string | undefined, offset: number) =>
    email || BREAKS.test(text.charAt(offset + match.length)) || isSpared(offset) ? match : match + WORD_JOINER,
  );
}

/** `deliberate` is the offset of a mention that is to work. */
function defuseMentions(text: string, deliberate = -1): string {
  const isDeliberate = (offset: number): boolean => offset === deliberate;
  if (breakMentions(text, isDeliberate) === text) return text;
  // A break can change what is code, as it does in an email link that holds a backtick.
  let current = text;
  for (let pass = 0; pass < MAX_PASSES; pass++) {
    const isVerbatim = insideOf(verbatimRanges(current), current);
    const next = breakMentions(current, (offset) => isDeliberate(offset) || isVerbatim(offset));
    if (next === current) return current;
    current = next;
  }
  return breakMentions(current, isDeliberate);
}

/** GitLab deletes carriage returns before it looks for commands, and white space at the end before it stores a text. */
const normalised = (text: string): string => text.replace(/\r\n?/g, '\n').trimEnd();
const defuseCommands = (text: string): string => text.replace(COMMAND, `/${WORD_JOINER}`);
const defuseClosingWords = (text: string): string =>
  text.replace(CLOSING_WORD, (word) => word.slice(0, 1) + WORD_JOINER + word.slice(1));

/** For a note. Only the mention that opens one with a `call` marker notifies. Closing words do nothing in a note. */
export function defuseNote(body: string): string {
  const text = defuseCommands(normalised(body).replaceAll(WORD_JOINER, WORD_JOINER.repeat(2)));
  return defuseMentions(text, readMarker(text, 'call') && openingMarkersOf(text).length);
}

/** Undoes `defuseNote` in a note of ours, so that its digests hold. Word joiners of its own were doubled there. */
export function restoreNote(stored: string): string {
  return opensWithMarker(stored) ? stored.replace(/\u2060(\u2060?)/g, '$1') : stored;
}

/** Only a line such as `Fixes #7` in our block of links closes an issue. */
function defuseWholeDescription(text: string): string {
  const start = text.indexOf(LINKS_START);
  const end = start < 0 ? -1 : text.indexOf(LINKS_END, start);
  const withoutClosing = text.replace(/^.+$/gm, (line, offset: number) =>
    start <= offset && offset < end && /^\w+ #\d+$/.test(line) ? line : defuseClosingWords(line),
  );
  return defuseMentions(defuseCommands(withoutClosing));
}

/** For a description. A line that already mentions or closes something in the `current` one is a person's, and stays. */
export function defuseDescription(body: string, current = ''): string {
  const linesOf = (text: string): { line: string; defused: string }[] => {
    const defused = defuseWholeDescription(normalised(text)).split('\n');
    return normalised(text)
      .split('\n')
      .map((line, index) => ({ line, defused: defused[index] as string }));
  };
  const theirs = new Set(linesOf(current).flatMap(({ line, defused }) => (line === defused ? [] : line)));
  return linesOf(body)
    .map(({ line, defused }) => (theirs.has(line) ? defuseCommands(line) : defused))
    .join('\n');
}

/** For a title, which is not Markdown, and which a merge puts into a commit message. */
export function defuseTitle(title: string, { mayClose = false } = {}): string {
  const line = breakCommitDirectives(title.replace(/\s+/g, ' ').trim());
  return breakMentions(mayClose ? line : defuseClosingWords(line), () => false);
}
