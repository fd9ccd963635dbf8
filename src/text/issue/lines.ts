import type { Nodes } from 'mdast';

/** A line as the reader sees it, with just enough of its styling to tell a label from a sentence. */
export interface Line {
  text: string;
  /** The emphasised words that open it. */
  lead: string;
  struck: boolean;
}

interface Run {
  text: string;
  emphasised: boolean;
  struck: boolean;
}

/** Known HTML tags. Other words in angle brackets, as in `List<T>`, are kept as text. */
const HTML_TAG =
  /<\/?(?:a|b|blockquote|br|center|code|del|dd|details|div|dl|dt|em|font|h[1-6]|hr|i|img|ins|kbd|li|mark|ol|p|picture|pre|s|samp|small|source|span|strike|strong|sub|summary|sup|table|tbody|td|th|thead|tr|tt|u|ul|video)(?:\s[^<>]*)?\/?>/gi;
/** Labels that Markdown does not parse: bold with a word right after the colon, and East Asian brackets. */
const UNPARSED_LABEL = /^(?:\*\* ?([^*]{1,80}[:：]) ?\*\*|【([^【】]{1,40})】[:：]?) ?/;
const BLOCKS = new Set(['paragraph', 'heading', 'tableCell']);

/** The lines of a node and all below it, without markup, images and blocks of code. */
export function linesOf(node: Nodes): Line[] {
  const lines: Run[][] = [[]];
  for (const run of runsOf(node)) {
    for (const [index, text] of run.text.split(/\r\n?|\n/).entries()) {
      if (index > 0) lines.push([]);
      lines.at(-1)?.push({ ...run, text });
    }
  }
  return lines.map(lineOf).filter((line) => line.text !== '');
}

export function joinLines(lines: Line[]): string {
  return lines.map((line) => line.text).join(' ');
}

export function withoutTags(html: string): string {
  return html.replace(HTML_TAG, (tag) => (/^<br/i.test(tag) ? '\n' : ''));
}

function runsOf(root: Nodes): Run[] {
  const runs: Run[] = [];
  const tags = { emphasised: false, struck: false };
  const pending = [{ node: root, emphasised: false, struck: false }];
  for (let next = pending.pop(); next; next = pending.pop()) {
    const { node } = next;
    if (node.type === 'html' && /^<\/?(?:b|strong)>$/i.test(node.value)) tags.emphasised = node.value[1] !== '/';
    if (node.type === 'html' && /^<\/?(?:s|del|strike)>$/i.test(node.value)) tags.struck = node.value[1] !== '/';
    const emphasised = next.emphasised || node.type === 'strong' || node.type === 'emphasis';
    const struck = next.struck || node.type === 'delete';
    runs.push({ text: ownText(node), emphasised: emphasised || tags.emphasised, struck: struck || tags.struck });
    if ('children' in node)
      for (const child of node.children.toReversed()) pending.push({ node: child, emphasised, struck });
  }
  return runs;
}

function ownText(node: Nodes): string {
  if (node.type === 'text') return node.value;
  if (node.type === 'inlineCode') return node.value.replace(/\s+/g, ' ');
  if (node.type === 'html') return withoutTags(node.value);
  return node.type === 'break' || BLOCKS.has(node.type) ? '\n' : '';
}

function lineOf(runs: Run[]): Line {
  const textOf = (some: Run[]): string =>
    some
      .map((run) => run.text)
      .join('')
      .replace(/\s+/g, ' ')
      .trim();
  const hasWords = (run: Run): boolean => /[\p{L}\p{N}]/u.test(run.text);
  const firstPlain = runs.findIndex((run) => hasWords(run) && !run.emphasised);
  const opening = firstPlain < 0 ? runs : runs.slice(0, firstPlain);
  const text = textOf(runs);
  const [marked, stars, brackets] = UNPARSED_LABEL.exec(text) ?? [];
  if (marked) {
    const lead = stars ?? `${brackets}:`;
    return { text: `${lead} ${text.slice(marked.length)}`.trim(), lead, struck: false };
  }
  return {
    text,
    lead: opening.some(hasWords) ? textOf(opening) : '',
    struck: runs.find(hasWords)?.struck ?? false,
  };
}
