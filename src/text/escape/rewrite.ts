import type { List, Nodes, PhrasingContent, RootContent, Table } from 'mdast';
import { toString as textOf } from 'mdast-util-to-string';
import { parseMarkdown } from '../markdown.js';
import { printableAndRedacted } from '../printable.js';
import { cellSpanOf, fencedBlockOf, spanOf } from './code.js';
import { ZERO_WIDTH_SPACE } from './defuse.js';
import { escapeLineStarts, escapeLiteral } from './literal.js';

/** With these off, the parser hands them over as text, which is then shown as it was typed. */
const SHOWN_AS_TYPED = [
  'autolink',
  'htmlFlow',
  'htmlText',
  'definition',
  'gfmFootnoteDefinition',
  'gfmFootnoteCall',
  'gfmPotentialFootnoteCall',
];

interface WriteContext {
  source: string;
  span: (code: string) => string;
}

/**
 * Parses Markdown and writes it again from a short list of safe constructs, so that none of the original markup is
 * trusted.
 */
export function rewriteMarkdown(source: string): string {
  return writeBlocks(parseMarkdown(source, SHOWN_AS_TYPED).children, source, '\n\n');
}

function writeBlocks(nodes: RootContent[], source: string, separator: string): string {
  return nodes
    .map((node) => writeBlock(node, source))
    .filter((block) => block !== '')
    .join(separator);
}

function writeBlock(node: RootContent, source: string): string {
  switch (node.type) {
    case 'paragraph':
      return writeParagraph(node.children, source);
    case 'heading':
      return writeParagraph([{ type: 'strong', children: node.children.flatMap(withoutStrong) }], source);
    case 'code':
      // In a review comment, a suggestion block would come with a button that commits it.
      return fencedBlockOf(node.value, node.lang?.replace(/^suggestion(?::.*)?$/i, '') ?? '');
    case 'blockquote':
      return writeBlocks(node.children, source, '\n\n')
        .replace(/^(?=.)/gm, '> ')
        .replace(/\n(?=\n)/g, '\n>');
    case 'list':
      return writeList(node, source);
    case 'table':
      return writeTable(node, source);
    default:
      return '';
  }
}

function writeList(list: List, source: string): string {
  const items = list.children.flatMap((item, index) => {
    const [first, second, ...others] = item.children;
    const tight = !item.spread && others.length === 0 && first?.type === 'paragraph' && startsWithoutGap(second);
    const body = writeBlocks(item.children, source, tight ? '\n' : '\n\n');
    if (body === '') return [];
    const marker = list.ordered ? `${Math.min((list.start ?? 1) + index, 999_999_999)}. ` : '- ';
    const box = typeof item.checked === 'boolean' && hasText(first) ? `[${item.checked ? 'x' : ' '}] ` : '';
    return [marker + box + body.replace(/\n(?=.)/g, `\n${' '.repeat(marker.length)}`)];
  });
  return items.join(list.spread ? '\n\n' : '\n');
}

/** Only these can follow a paragraph with no blank line and still be read as a block of their own. */
function startsWithoutGap(node: RootContent | undefined): boolean {
  if (node?.type !== 'list') return node?.type === 'code';
  return !node.ordered || (node.start === 1 && hasText(node.children[0]?.children[0]));
}

function hasText(node: Nodes | undefined): boolean {
  return node?.type === 'paragraph' && printableAndRedacted(textOf(node)).trim() !== '';
}

function writeTable(table: Table, source: string): string {
  const [header = [], ...rows] = table.children.map((row) =>
    row.children.map((cell) => writePhrasing(cell.children, { source, span: cellSpanOf }, false).replaceAll('\n', ' ')),
  );
  return [header, header.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n');
}

function writeParagraph(nodes: PhrasingContent[], source: string): string {
  const lines = writePhrasing(nodes, { source, span: spanOf }, false)
    .split('\n')
    .map((line) => line.trim())
    .filter((line) => line !== '');
  return escapeLineStarts(lines.join('\n'));
}

function writePhrasing(nodes: PhrasingContent[], context: WriteContext, enclosed: boolean): string {
  let result = '';
  let text = '';
  const flush = (touchesMarkup: boolean): void => {
    // Entities have been decoded by now, and may have spelled a secret or a control character.
    result += escapeLiteral(printableAndRedacted(text), touchesMarkup);
    text = '';
  };
  for (const node of nodes.flatMap(withTargetShown)) {
    const markup = node.type === 'text' ? '' : writeMarkup(node, context);
    if (markup === '') {
      text += node.type === 'break' ? '\n' : textOf(node);
      continue;
    }
    flush(true);
    // Two spans that touch would read as one longer fence.
    result += result.endsWith('`') && markup.startsWith('`') ? ZERO_WIDTH_SPACE + markup : markup;
  }
  flush(enclosed);
  return result;
}

function writeMarkup(node: PhrasingContent, context: WriteContext): string {
  if (node.type === 'inlineCode') return context.span(node.value.replaceAll('\n', ' '));
  if (node.type !== 'emphasis' && node.type !== 'strong' && node.type !== 'delete') return '';
  const content = writePhrasing(node.children, context, true).trim();
  // The author's own mark is kept, so that `__init__.py` can still be read from the raw text.
  const mark = context.source[node.position?.start.offset ?? -1] === '_' ? '_' : '*';
  const marks = { emphasis: mark, strong: mark + mark, delete: '~~' }[node.type];
  // Three tildes would open a fence.
  if (content === '' || (node.type === 'delete' && content.startsWith('~'))) return content;
  return marks + content + marks;
}

function withTargetShown(node: PhrasingContent): PhrasingContent[] {
  if (node.type !== 'link' && node.type !== 'image') return [node];
  const label: PhrasingContent[] =
    node.type === 'link' ? node.children.flatMap(withTargetShown) : [{ type: 'text', value: node.alt ?? '' }];
  const words = textOf(node);
  if (['', words, `http://${words}`, `mailto:${words}`].includes(node.url)) return label;
  return [...label, { type: 'text', value: words === '' ? node.url : ` (${node.url})` }];
}

function withoutStrong(node: PhrasingContent): PhrasingContent[] {
  return node.type === 'strong' ? node.children : [node];
}
