/**
 * Parses GitHub's Markdown in bounded time. The parser is quadratic in the number of blocks and in the punctuation of
 * one paragraph, and recursive in nesting. So it gets one window of lines at a time. If a window is far more complex
 * than what people write, its costly constructs are read as plain text.
 */
import type { Nodes, Root, RootContent } from 'mdast';
import { fromMarkdown } from 'mdast-util-from-markdown';
import { gfmFromMarkdown } from 'mdast-util-gfm';
import { gfm } from 'micromark-extension-gfm';

const WINDOW_LINES = 400;
const WIDE_WINDOW_LINES = 1600;
const MAX_LINES = 10_000;
const MAX_PIPES = 5000;
const MAX_FOOTNOTES = 200;
/** Measured in marks times characters, since each mark may make the parser scan the rest of its paragraph. */
const MAX_INLINE_WORK = 5_000_000;

const DEEP_NESTING = /^(?:[ \t>]|[-+*][ \t]|\d{1,9}[.)][ \t]){60,200}(?:>|[-+*][ \t]|\d{1,9}[.)][ \t])/m;
const INLINE_MARK = /[*~`[\]<@]|(?<![a-z0-9])_|_(?![a-z0-9])|www\.|:\/\//gi;
const INLINE_CONSTRUCTS = [
  ...['attention', 'strikethrough', 'codeText', 'htmlText', 'labelStartImage', 'labelStartLink', 'labelEnd'],
  ...['autolink', 'emailAutolink', 'protocolAutolink', 'wwwAutolink', 'gfmFootnoteCall', 'gfmPotentialFootnoteCall'],
];

interface ParseState {
  source: string;
  disabled: string[];
  linesLeft: number;
  inlineWorkLeft: number;
}

/** `disabled` names constructs of the parser to read as text. Of a node's position, only the offsets are meaningful. */
export function parseMarkdown(source: string, disabled: string[] = []): Root {
  const state: ParseState = { source, disabled, linesLeft: MAX_LINES, inlineWorkLeft: MAX_INLINE_WORK };
  const children: RootContent[] = [];
  let start = 0;
  while (start < source.length && state.linesLeft > 0) {
    const { blocks, end } = readWholeBlocks(state, start);
    children.push(...blocks);
    start = end;
  }
  if (start < source.length) children.push(plainText(source, start, source.length));
  return { type: 'root', children };
}

/** The node and all below it, in the order of the text. */
export function* descendants(node: Nodes): Generator<Nodes> {
  const pending = [node];
  for (let next = pending.pop(); next; next = pending.pop()) {
    yield next;
    if ('children' in next) for (const child of next.children.toReversed()) pending.push(child);
  }
}

export function rangeOf(node: Nodes): { start: number; end: number } {
  return { start: node.position?.start.offset ?? 0, end: node.position?.end.offset ?? 0 };
}

/** Parses one window. Its last block may continue beyond it, so that block is left for the next window. */
function readWholeBlocks(state: ParseState, start: number): { blocks: RootContent[]; end: number } {
  const { source } = state;
  let window = { blocks: [] as RootContent[], end: start };
  for (const lines of [WINDOW_LINES, WIDE_WINDOW_LINES]) {
    const end = offsetAfterLines(source, start, lines);
    const blocks = parseWindow(state, start, end);
    state.linesLeft -= lines;
    window = { blocks, end };
    const [previous, last] = [blocks.at(-2), blocks.at(-1)];
    if (end === source.length || !last) break;
    if (previous) return { blocks: blocks.slice(0, -1), end: startOfLine(source, rangeOf(last).start) };
    if (last.type === 'list' && last.children.length > 1) {
      const lastItem = last.children.pop() ?? last;
      return { blocks, end: startOfLine(source, rangeOf(lastItem).start) };
    }
    const closed = endOfVerbatimBlock(source, last);
    if (closed) return { blocks: parse(state, start, closed, []), end: closed };
  }
  return window;
}

/** Finds the end of fenced code or an HTML comment. These are cheap to parse at any length, and are misread if cut. */
function endOfVerbatimBlock(source: string, block: RootContent): number | undefined {
  const { start } = rangeOf(block);
  const opening = /^(?:`{3,}|~{3,}| {0,3}<!--)/.exec(source.slice(start))?.[0];
  if (!opening || (block.type !== 'code' && block.type !== 'html')) return undefined;
  const closing =
    block.type === 'html' ? /-->/g : new RegExp(`[\r\n] {0,3}${opening[0]}{${opening.length},}[ \t]*(?![^\r\n])`, 'g');
  closing.lastIndex = start;
  return closing.test(source) ? offsetAfterLines(source, closing.lastIndex, 1) : source.length;
}

function parseWindow(state: ParseState, start: number, end: number): RootContent[] {
  const text = state.source.slice(start, end);
  const costly = [
    ...(DEEP_NESTING.test(text) ? ['list', 'blockQuote'] : []),
    ...(text.split('|').length > MAX_PIPES ? ['table'] : []),
    ...(text.split('[^').length > MAX_FOOTNOTES ? ['gfmFootnoteDefinition'] : []),
  ];
  let work = inlineWork(text);
  if (work > state.inlineWorkLeft / 10) {
    // Punctuation costs nothing in code and little in short paragraphs, so estimate again block by block before giving
    // up.
    const blocks = parse(state, start, end, [...costly, ...INLINE_CONSTRUCTS]);
    work = [...descendants({ type: 'root', children: blocks })]
      .filter((node) => ['paragraph', 'heading', 'tableCell'].includes(node.type))
      .map(rangeOf)
      .reduce((sum, range) => sum + inlineWork(state.source.slice(range.start, range.end)), 0);
    if (work > state.inlineWorkLeft) return blocks;
  }
  state.inlineWorkLeft -= work;
  return parse(state, start, end, costly);
}

function inlineWork(text: string): number {
  return (text.match(INLINE_MARK)?.length ?? 0) * text.length;
}

function parse(state: ParseState, start: number, end: number, costly: string[]): RootContent[] {
  try {
    // The parser would skip a byte order mark without counting it.
    const tree = fromMarkdown(state.source.slice(start, end).replace(/^\ufeff/, ' '), {
      extensions: [gfm(), { disable: { null: [...state.disabled, ...costly] } }],
      // The one transform is a second search for links, which makes nodes without positions.
      mdastExtensions: gfmFromMarkdown().map((extension) => ({ ...extension, transforms: [] })),
    });
    for (const node of descendants(tree)) node.position = span(start + rangeOf(node).start, start + rangeOf(node).end);
    return tree.children;
  } catch {
    // Odd input can trip the parser's own assertions, such as a checkbox on the line after an empty item.
    return [plainText(state.source, start, end)];
  }
}

function plainText(source: string, start: number, end: number): RootContent {
  const position = span(start, end);
  return { type: 'paragraph', position, children: [{ type: 'text', position, value: source.slice(start, end) }] };
}

function span(start: number, end: number): Nodes['position'] {
  return { start: { line: 1, column: 1, offset: start }, end: { line: 1, column: 1, offset: end } };
}

function offsetAfterLines(source: string, start: number, lines: number): number {
  const lineBreak = /\r\n?|\n/g;
  lineBreak.lastIndex = start;
  for (let line = 0; line < lines; line++) if (!lineBreak.test(source)) return source.length;
  return lineBreak.lastIndex;
}

function startOfLine(source: string, offset: number): number {
  let start = offset;
  while (start > 0 && source[start - 1] !== '\n' && source[start - 1] !== '\r') start--;
  return start;
}
