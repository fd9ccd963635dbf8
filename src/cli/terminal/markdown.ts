import type { Blockquote, List, Nodes, PhrasingContent, RootContent, Table } from 'mdast';
import { toString as textOf } from 'mdast-util-to-string';
import picocolors from 'picocolors';
import { defuseWorkflowCommands, ZERO_WIDTH_SPACE } from '../../text/escape/defuse.js';
import { parseMarkdown } from '../../text/markdown.js';
import { printableAndRedacted } from '../../text/printable.js';
import { displayWidth, type Span, wrapSpans } from '../../text/wrap.js';

type Paint = (text: string) => string;

interface Layout {
  colours: ReturnType<typeof picocolors.createColors>;
  width: number;
}

const MIN_WIDTH = 10;
const CELL_GAP = '  ';
const ALERT_COLOURS = { NOTE: 'blue', TIP: 'green', IMPORTANT: 'magenta', WARNING: 'yellow', CAUTION: 'red' } as const;
const NO_STYLE: Paint = (text) => text;

/** Renders our GitHub Markdown as wrapped text for a terminal. Code is never wrapped, so that it can be copied. */
export function markdownForTerminal(markdown: string, options: { colour: boolean; width: number }): string {
  const layout = { colours: picocolors.createColors(options.colour), width: options.width || 80 };
  const tree = parseMarkdown(printableAndRedacted(markdown));
  // Defuse workflow commands last, since wrapping decides what starts a line.
  return defuseWorkflowCommands(blocks(tree.children, layout).join('\n'));
}

function blocks(nodes: RootContent[], layout: Layout, spaced = true): string[] {
  return nodes
    .map((node) => block(node, layout))
    .filter((lines) => lines.length > 0)
    .flatMap((lines, index) => (spaced && index > 0 ? ['', ...lines] : lines));
}

function block(node: RootContent, layout: Layout): string[] {
  const { bold, dim, underline } = layout.colours;
  switch (node.type) {
    case 'paragraph':
      return wrapInline(node.children, layout);
    case 'heading': {
      const lines = wrapInline(node.children, layout, node.depth <= 2 ? (text) => bold(underline(text)) : bold);
      const needsRule = !layout.colours.isColorSupported && lines.length > 0;
      return needsRule ? [...lines, (node.depth <= 2 ? '═' : '─').repeat(maxWidth(lines))] : lines;
    }
    case 'code':
      return node.value.split('\n').map((line) => `    ${paintCode(sanitize(line), node.lang, layout)}`.trimEnd());
    case 'blockquote':
      return blockquote(node, layout);
    case 'list':
      return list(node, layout);
    case 'table':
      return table(node, layout);
    case 'thematicBreak':
      return [dim('─'.repeat(Math.max(layout.width, MIN_WIDTH)))];
    case 'html':
      return html(node.value, layout);
    default:
      return [];
  }
}

function paintCode(line: string, language: string | null | undefined, { colours }: Layout): string {
  if (language !== 'diff') return line;
  if (line.startsWith('+')) return colours.green(line);
  if (line.startsWith('-')) return colours.red(line);
  return line.startsWith('@@') ? colours.cyan(line) : line;
}

function blockquote(node: Blockquote, layout: Layout): string[] {
  const [first, ...rest] = node.children;
  const [opening, ...others] = first?.type === 'paragraph' ? first.children : [];
  const alert = Object.entries(ALERT_COLOURS).find(([name]) => opening && textOf(opening).startsWith(`[!${name}]`));
  const paint = layout.colours[alert?.[1] ?? 'dim'];
  const bar = (line: string): string => `${paint('│')} ${line}`.trimEnd();
  if (!alert) return blocks(node.children, narrower(layout, 2)).map(bar);
  const [name] = alert;
  const text: PhrasingContent = { type: 'text', value: textOf(opening).slice(`[!${name}]`.length).trimStart() };
  const body = blocks([{ type: 'paragraph', children: [text, ...others] }, ...rest], narrower(layout, 2));
  return [paint(layout.colours.bold(name.slice(0, 1) + name.slice(1).toLowerCase())), ...body].map(bar);
}

function list(node: List, layout: Layout): string[] {
  return node.children.flatMap((item, index) => {
    const number = node.ordered ? `${(node.start ?? 1) + index}. ` : '';
    const box = item.checked ? `[${layout.colours.green('x')}] ` : '[ ] ';
    const marker = typeof item.checked === 'boolean' ? number + box : number || '• ';
    const indent = displayWidth(marker);
    const [first = '', ...rest] = blocks(item.children, narrower(layout, indent), item.spread === true);
    const lines = [marker + first, ...rest.map((line) => ' '.repeat(indent) + line)].map((line) => line.trimEnd());
    return node.spread && index > 0 ? ['', ...lines] : lines;
  });
}

function table(node: Table, layout: Layout): string[] {
  const cellLines = (widthOf: (column: number) => number): string[][][] =>
    node.children.map((row, index) =>
      row.children.map((cell, column) =>
        wrapInline(cell.children, { ...layout, width: widthOf(column) }, index === 0 ? layout.colours.bold : NO_STYLE),
      ),
    );
  const widthsOf = (rows: string[][][]): number[] =>
    (rows[0] ?? []).map((_cell, column) => maxWidth(rows.flatMap((row) => row[column] ?? [])));

  // Only the widest columns are narrowed, until the table fits or its words would have to be broken.
  const natural = widthsOf(cellLines(() => layout.width));
  const total = (limit: number): number =>
    natural.reduce((sum, width) => sum + Math.min(width, limit) + CELL_GAP.length, 0);
  let limit = Math.max(...natural);
  while (limit > MIN_WIDTH && total(limit) - CELL_GAP.length > layout.width) limit--;
  const rows = cellLines(() => limit);
  const widths = widthsOf(rows);

  const [header = [], ...body] = rows.map((row) =>
    Array.from({ length: Math.max(...row.map((cell) => cell.length)) }, (_line, index) =>
      widths
        .map((width, column) => pad(row[column]?.[index] ?? '', width, node.align?.[column] === 'right'))
        .join(CELL_GAP)
        .trimEnd(),
    ),
  );
  const rule = layout.colours.dim(widths.map((width) => '─'.repeat(width)).join(CELL_GAP));
  return [...header, ...(header.length > 0 ? [rule] : []), ...body.flat()];
}

/** A terminal cannot fold, so details are shown open under their summary. */
function html(source: string, layout: Layout): string[] {
  return source
    .replace(/<!--.*?(?:-->|$)/gs, '')
    .split(/<summary>(.*?)<\/summary>/is)
    .flatMap((part, index) => {
      const content = parseMarkdown(part.replace(/<\/?(?:details|div|p)\b[^<>]*>/gi, '').trim(), ['htmlFlow']).children;
      if (index % 2 === 0) return blocks(content, layout);
      const words = content.flatMap((node) => (node.type === 'paragraph' ? node.children : []));
      return wrapInline([{ type: 'text', value: '▾ ' }, ...words], layout, layout.colours.bold);
    });
}

function wrapInline(nodes: PhrasingContent[], layout: Layout, paint: Paint = NO_STYLE): string[] {
  return wrapSpans(spansOf(nodes, layout, paint), layout.width);
}

function spansOf(nodes: PhrasingContent[], layout: Layout, outer: Paint): Span[] {
  const { bold, cyan, dim, italic, strikethrough, underline, isColorSupported } = layout.colours;
  let small = false;
  return nodes.flatMap((node): Span[] => {
    const paint: Paint = small ? (text) => dim(outer(text)) : outer;
    const withStyle =
      (inner: Paint): Paint =>
      (text) =>
        paint(inner(text));
    switch (node.type) {
      case 'html':
        if (/^<\/?su[bp]>$/i.test(node.value)) small = !node.value.startsWith('</');
        return /^<br\b/i.test(node.value) ? [{ text: '\n', paint }] : [];
      case 'break':
        return [{ text: '\n', paint }];
      case 'inlineCode':
        return [
          {
            text: isColorSupported ? sanitizedText(node) : `\`${sanitizedText(node)}\``,
            paint: withStyle(cyan),
            whole: true,
          },
        ];
      case 'strong':
      case 'emphasis':
      case 'delete':
        return spansOf(
          node.children,
          layout,
          withStyle({ strong: bold, emphasis: italic, delete: strikethrough }[node.type]),
        );
      case 'link': {
        const label = spansOf(node.children, layout, withStyle(underline));
        const showsTarget =
          node.url.replace(/^(?:https?:\/\/|mailto:)/, '') === textOf(node).replace(/^https?:\/\//, '');
        return showsTarget ? label : [...label, { text: ` (${sanitize(node.url)})`, paint: withStyle(dim) }];
      }
      default:
        return [{ text: sanitizedText(node), paint }];
    }
  });
}

function sanitizedText(node: Nodes): string {
  return sanitize(textOf(node));
}

/**
 * Makes parsed text safe to print, since a decoded entity may be a control character. It also removes the invisible
 * breaks that we insert for GitHub, which would spoil copied text.
 */
function sanitize(text: string): string {
  return defuseWorkflowCommands(printableAndRedacted(text.replaceAll(ZERO_WIDTH_SPACE, '')));
}

function narrower(layout: Layout, columns: number): Layout {
  return { ...layout, width: Math.max(layout.width - columns, MIN_WIDTH) };
}

function maxWidth(lines: string[]): number {
  return lines.reduce((max, line) => Math.max(max, displayWidth(line)), 0);
}

function pad(text: string, width: number, alignRight: boolean): string {
  const padding = ' '.repeat(Math.max(0, width - displayWidth(text)));
  return alignRight ? padding + text : text + padding;
}
