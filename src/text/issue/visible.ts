import type { Nodes } from 'mdast';
import { descendants, parseMarkdown, rangeOf } from '../markdown.js';

/** Joiners and selectors that shape an emoji or a word are part of what the reader sees. */
const SHAPING = [
  String.raw`\p{Emoji}[\ufe0e\ufe0f](?:\u200d(?=\p{Extended_Pictographic}))?`,
  String.raw`[\p{Extended_Pictographic}\p{Emoji_Modifier}]\u200d(?=\p{Extended_Pictographic})`,
  String.raw`[\p{sc=Arabic}\u0900-\u0dff][\u200c\u200d](?=[\p{sc=Arabic}\u0900-\u0dff])`,
].join('|');
const INVISIBLE = new RegExp(String.raw`(${SHAPING})|\p{DI}|[^\P{Cc}\n\r\t]`, 'gu');
/**
 * Hidden messages in code: tag characters and long invisible runs. A single invisible character stays, since it may be
 * the bug.
 */
const MESSAGE_IN_CODE = /(\u{1f3f4}[\u{e0061}-\u{e007a}]{5}\u{e007f})|\p{DI}{8,}|[\u{e0000}-\u{e007f}]/gu;

/** The text without what a person looking at the page cannot see: comments and invisible characters. */
export function visibleText(body: string): string {
  const source = body.replace(/^\ufeff/, '').toWellFormed();
  if (!/<!--|\]:|\p{DI}|[^\P{Cc}\n\r\t]/u.test(source)) return source;
  const nodes = [...descendants(parseMarkdown(source))];
  const referred = new Set(nodes.map((node) => ('referenceType' in node ? node.identifier : '')));
  let result = '';
  let done = 0;
  for (const node of nodes) {
    const { start, end } = rangeOf(node);
    if (end <= done || 'children' in node) continue;
    result += withoutInvisible(source.slice(done, Math.max(start, done)));
    const text = source.slice(Math.max(start, done), end);
    done = end;
    if (node.type === 'code' || node.type === 'inlineCode') {
      result += visibleCode(text);
    } else if (!isUnusedDefinition(node, referred)) {
      const { shown, unclosed } = splitComments(text);
      // A comment that raw HTML leaves open hides the blocks after it too. In a paragraph it is only text.
      if (unclosed && node.type === 'html') done = endOfComment(source, end);
      result += withoutInvisible(node.type === 'html' ? shown : shown + unclosed);
    }
  }
  return result + withoutInvisible(source.slice(done));
}

/** Removes only the characters that must be a hidden message, from code or a file. */
export function visibleCode(text: string): string {
  return text.replace(MESSAGE_IN_CODE, '$1');
}

/** `[//]: # (words)` is Markdown's other way to write a comment. */
function isUnusedDefinition(node: Nodes, referred: Set<string>): boolean {
  return node.type === 'definition' && !referred.has(node.identifier);
}

function splitComments(text: string): { shown: string; unclosed: string } {
  let shown = '';
  let done = 0;
  for (let start = text.indexOf('<!--'); start >= 0; start = text.indexOf('<!--', done)) {
    shown += text.slice(done, start);
    const close = text.indexOf('-->', start + '<!'.length);
    if (close < 0) return { shown, unclosed: text.slice(start) };
    done = close + '-->'.length;
  }
  return { shown: shown + text.slice(done), unclosed: '' };
}

function endOfComment(source: string, from: number): number {
  const close = source.indexOf('-->', from);
  return close < 0 ? source.length : close + '-->'.length;
}

function withoutInvisible(text: string): string {
  return text.replace(INVISIBLE, '$1');
}
