import type { List, Root, RootContent } from 'mdast';
import { parseMarkdown } from '../markdown.js';
import { collapseWhitespace } from '../whitespace.js';
import { joinLines, type Line, linesOf, withoutTags } from './lines.js';

export interface Item {
  /** Its own lines, and then those of the items nested in it. */
  lines: Line[];
  nested: Item[];
  /** Its first paragraph. */
  text: string;
  checked: boolean | null;
  struck: boolean;
}

/** One part of an issue's outline, which is a flat list of what the reader sees, whichever syntax produced it. */
export type Part =
  | { kind: 'heading'; depth: number; line: Line }
  | { kind: 'line'; line: Line; opensParagraph: boolean }
  | { kind: 'list'; ordered: boolean; items: Item[] }
  | { kind: 'table'; header: string[]; rows: string[][] }
  | { kind: 'code' | 'rule' | 'details-end' };

/** A `<summary>` counts as a heading, one level below `<h6>`. */
export const SUMMARY_DEPTH = 7;

const BOX = /^\[ ?[ xX]? ?\](?: |$)/;
/** With no space after it, a dash or a number is a bullet only before a word that opens a sentence: not in "-v" or "3.x". */
const PASTED_BULLET =
  /^(?:[•◦▪▫‣●○■□◆▼·・–—☐☑☒✅✔✓❌]\ufe0f?|-?\[[ xX]?\]|\d{1,3}[、）]|[(（]\d{1,3}[)）]|[①-⑳]|[a-h]\) |(?:-|\d{1,2}\.)(?=\p{Lu}\p{Ll}|\p{Lo}))\s*/u;
/** Hashes with no plain space after them, and the headings of Jira and of wikis. */
const UNPARSED_HEADING = /^(?:(#{2,6})(?=\p{L})|(#{1,6}) |h([1-6])\. |(={2,6}) (?=.* =+$))/u;
const HTML_LANDMARK =
  /(<summary\b[^<>]*>.{0,500}?<\/summary>|<h[1-6]\b[^<>]*>.{0,500}?<\/h[1-6]>|<\/details>|<hr\b[^<>]*>)/is;
const MAX_REPARSED_HTML = 4000;

export function outlineOf(tree: Root): Part[] {
  return tree.children.flatMap(partsOf);
}

function partsOf(node: RootContent): Part[] {
  switch (node.type) {
    case 'heading':
      return headingParts(linesOf(node), node.depth);
    case 'paragraph':
      return paragraphParts(linesOf(node));
    case 'list':
      return [{ kind: 'list', ordered: node.ordered === true, items: itemsOf(node, 2) }];
    case 'table': {
      const [header = [], ...rows] = node.children.map((row) => row.children.map((cell) => joinLines(linesOf(cell))));
      return [{ kind: 'table', header, rows }];
    }
    case 'blockquote':
      return node.children.flatMap(partsOf);
    case 'html':
      return node.value
        .split(HTML_LANDMARK)
        .flatMap((html, index) => (index % 2 ? landmarkParts(html) : htmlParts(html)));
    case 'code':
      return [{ kind: 'code' }];
    case 'thematicBreak':
      return [{ kind: 'rule' }];
    default:
      return [];
  }
}

/** A rule typed right under a paragraph turns it into a heading, which its author did not mean. */
function headingParts(lines: Line[], depth: number): Part[] {
  const [line] = lines;
  if (lines.length > 1) return [...paragraphParts(lines), { kind: 'rule' }];
  return line ? [{ kind: 'heading', depth, line }] : [];
}

function paragraphParts(lines: Line[]): Part[] {
  const parts: Part[] = [];
  for (const [index, line] of lines.entries()) {
    const bullet = PASTED_BULLET.exec(line.text)?.[0];
    const [mark, tight, spaced, level, wiki] = UNPARSED_HEADING.exec(line.text) ?? [];
    const last = parts.at(-1);
    if (mark) {
      const depth = (tight ?? spaced ?? wiki)?.length ?? Number(level);
      parts.push({ kind: 'heading', depth, line: { ...line, text: line.text.slice(mark.length) } });
    } else if (bullet) {
      const text = line.text.slice(bullet.length);
      const checked = /[☑☒✅✔✓xX]/.test(bullet) || (/[☐□[]/.test(bullet) ? false : null);
      const item = { lines: [{ ...line, text, lead: '' }], nested: [], text, checked, struck: line.struck };
      if (last?.kind === 'list') last.items.push(item);
      else parts.push({ kind: 'list', ordered: /[\d①-⑳]/.test(bullet), items: [item] });
    } else {
      parts.push({ kind: 'line', line, opensParagraph: index === 0 || last?.kind !== 'line' });
    }
  }
  return parts;
}

function itemsOf(list: List, levels: number): Item[] {
  return list.children.map((item) => {
    const own = item.children[0] ? linesOf(item.children[0]) : [];
    // A box that was typed with a space too many or too few.
    const box = BOX.exec(own[0]?.text ?? '')?.[0];
    const unboxed = (lines: Line[]): Line[] =>
      lines.map((line, index) => (box && index === 0 ? { ...line, text: line.text.slice(box.length) } : line));
    return {
      lines: unboxed(linesOf(item)),
      nested:
        levels > 1 ? item.children.flatMap((child) => (child.type === 'list' ? itemsOf(child, levels - 1) : [])) : [],
      text: joinLines(unboxed(own)),
      checked: item.checked ?? (box ? /x/i.test(box) : null),
      struck: own[0]?.struck ?? false,
    };
  });
}

function landmarkParts(html: string): Part[] {
  if (/^<hr/i.test(html)) return [{ kind: 'rule' }];
  if (html.startsWith('</')) return [{ kind: 'details-end' }];
  const text = collapseWhitespace(withoutTags(html));
  const depth = Number(/^<h(\d)/i.exec(html)?.[1] ?? SUMMARY_DEPTH);
  return [{ kind: 'heading', depth, line: { text, lead: '', struck: false } }];
}

/** Reads lists and bold labels written in HTML, and Markdown that follows a tag with no blank line between. */
function htmlParts(html: string): Part[] {
  if (/<(?:pre|script|style)\b/i.test(html) || html.length > MAX_REPARSED_HTML) return [{ kind: 'code' }];
  const markdown = withoutTags(
    html
      .replace(/^[ \t]+/gm, '')
      .replace(/<li\b[^<>]*>\s*(?:<p>)?/gi, '\n- ')
      .replace(/:?<\/(?:th|dt)>\s*<(?:td|dd)\b[^<>]*>/gi, ': ')
      .replace(/<\/(?:p|ul|ol|div|tr|dd)>/gi, '\n\n')
      .replace(/<\/?(?:b|strong)>/gi, '**'),
  );
  if (markdown.trim() === '') return [];
  return parseMarkdown(markdown, ['htmlFlow', 'htmlText']).children.flatMap(partsOf);
}
