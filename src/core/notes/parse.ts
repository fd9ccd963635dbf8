// Reads the notes file. It is plain Markdown, in which each list item or paragraph is one note.

import type { RootContent } from 'mdast';
import { visibleText } from '../../text/issue/visible.js';
import { parseMarkdown, rangeOf } from '../../text/markdown.js';
import { scopeOf } from './scope.js';

export interface Note {
  /** As it is written, without its bullet and the link to its source. */
  text: string;
  /** The headings above it and the sentence that introduces its list, outermost first. They may give it its sense. */
  context: string[];
  /** The path patterns that it and its context name. A file must match one of each list. */
  scopes: string[][];
  /** Where it came from, if `remember` wrote it. */
  source: string | undefined;
}

const SOURCE_LINK = /\(\[source\]\(([^\s[]+)\)\)$/;
const BULLET = /^\s*(?:[-+*]|\d+[.)])[ \t]*/;
const PASTED_BULLET = /^\s*(?:[•◦▪]\s*|-(?=[\p{Lu}`]))/u;
const STRUCK_OUT = /^~~(?:(?!~~).)+~~\.?$/s;
/** The file's own title, and the heading that `remember` adds, say nothing about the notes below them. */
const NEUTRAL_TITLE = /\b(?:notes|memory)\b/i;
export const NEUTRAL_HEADING = 'Other notes';

export const sourceLink = (url: string): string => `([source](${url}))`;

function itemText(item: string): string {
  const indent = new RegExp(`^[ \\t]{0,${BULLET.exec(item)?.[0].length ?? 0}}`, 'gm');
  return item.replace(BULLET, '').replace(indent, '').trim();
}

/** People also write one note to a line, with no bullets or with pasted ones, which Markdown takes for one paragraph. */
function notesInParagraph(paragraph: string): string[] {
  const notes: string[][] = [];
  for (const line of paragraph.split('\n')) {
    const text = line.replace(PASTED_BULLET, '');
    const opensNote = text !== line || (line.startsWith('In ') && scopeOf(line).length > 0);
    if (opensNote || notes.length === 0) notes.push([]);
    notes.at(-1)?.push(text);
  }
  return notes.map((lines) => lines.join('\n'));
}

/** Whether a paragraph only introduces the block after it. */
function isLeadIn(text: string, next: RootContent | undefined): boolean {
  if (!/:[*_]*$/.test(text)) return false;
  return next?.type === 'list' || (next?.type === 'paragraph' && scopeOf(text).length > 0);
}

function toNote(written: string, context: string[]): Note {
  const text = written.replace(SOURCE_LINK, '').trimEnd();
  const scopes = [...context, text].map(scopeOf).filter((globs) => globs.length > 0);
  return { text, context, scopes, source: SOURCE_LINK.exec(written)?.[1] };
}

/** What a reader of the rendered file cannot see, such as a comment, is no note. Nor is one that is struck out. */
export function parseNotes(file: string): Note[] {
  const source = visibleText(file.replace(/\r\n?/g, '\n').replaceAll('\u00a0', ' '));
  const textOf = (node: RootContent): string => source.slice(rangeOf(node).start, rangeOf(node).end).trim();
  const blocks = parseMarkdown(source).children.filter(({ type }) => type !== 'thematicBreak' && type !== 'definition');
  const found: { text: string; context: string[] }[] = [];
  let headings: { depth: number; text: string }[] = [];
  let leadIn: string[] = [];

  for (const [index, block] of blocks.entries()) {
    const text = textOf(block);
    const context = [...headings.map((heading) => heading.text), ...leadIn];
    const noteBefore = blocks[index - 1]?.type === 'heading' ? undefined : found.at(-1);
    leadIn = [];
    if (block.type === 'heading') {
      const words = text.replace(/^#+|\s#+$|\n[ \t]*[=-]+$/g, '').trim();
      const isTitle = index === 0 && NEUTRAL_TITLE.test(words) && scopeOf(words).length === 0;
      headings = headings.filter(({ depth }) => depth < block.depth);
      if (words && !isTitle && words !== NEUTRAL_HEADING) headings.push({ depth: block.depth, text: words });
    } else if (block.type === 'list') {
      found.push(...block.children.map((item) => ({ text: itemText(textOf(item)), context })));
    } else if (block.type === 'paragraph' && isLeadIn(text, blocks[index + 1])) {
      leadIn = [text];
    } else if (block.type === 'paragraph') {
      found.push(...notesInParagraph(text).map((note) => ({ text: note, context })));
    } else if (noteBefore) {
      // An example, a table or a quotation belongs to the note before it.
      noteBefore.text += `\n\n${text}`;
    } else {
      found.push({ text, context });
    }
  }
  return found
    .map(({ text, context }) => toNote(text, context))
    .filter(({ text }) => /[\p{L}\p{N}]/u.test(text) && !STRUCK_OUT.test(text));
}

/** A note as models and people are shown it. */
export const noteAsText = ({ context, text }: Pick<Note, 'context' | 'text'>): string =>
  context.length > 0 ? `(${context.join(' > ')}) ${text}` : text;
