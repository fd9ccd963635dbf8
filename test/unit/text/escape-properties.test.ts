import fc from 'fast-check';
import type { Nodes, Root } from 'mdast';
import { fromMarkdown } from 'mdast-util-from-markdown';
import { gfmFromMarkdown } from 'mdast-util-gfm';
import { toString as textOf } from 'mdast-util-to-string';
import { gfm } from 'micromark-extension-gfm';
import { describe, expect, it } from 'vitest';
import { markdownForTerminal } from '../../../src/cli/terminal/markdown.js';
import {
  codeBlock,
  codeCell,
  codeSpan,
  commitText,
  inline,
  logText,
  plainLine,
  prose,
} from '../../../src/text/escape.js';
import { descendants } from '../../../src/text/markdown.js';
import { printable } from '../../../src/text/printable.js';
import { hostileText, SEEDED } from './hostile-text.js';

const MENTION = /(?:^|\W)@[a-z0-9][a-z0-9-]*(?![\w-]|\.\w)/i;
const CLOSING =
  /\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):?\s+(?:(?:[\w-]+\/[\w-]+)?#\d|GH-\d|https:\/\/github\.com\/\w+\/\w+\/issues\/\d)/i;
const CONTROL = /[^\P{Cc}\n\t]|\p{Bidi_Control}/u;
const FORBIDDEN = /^(?:html|image|heading|definition|footnote|linkReference)/;

function parse(markdown: string): Root {
  return fromMarkdown(markdown, { extensions: [gfm()], mdastExtensions: [gfmFromMarkdown()] });
}

function holds(property: (text: string) => void): void {
  fc.assert(fc.property(hostileText, property), SEEDED);
}

function expectHarmlessRaw(output: string): void {
  expect(output).not.toMatch(CONTROL);
  expect(output).not.toMatch(/<!--|^\s*\/fix-issue/m);
  expect(output.isWellFormed()).toBe(true);
}

function expectHarmless(nodes: Nodes[]): void {
  for (const node of nodes.flatMap((top) => [...descendants(top)])) {
    expect(node.type).not.toMatch(FORBIDDEN);
    if (node.type === 'link')
      expect(node.url.replace(/^(?:mailto:|http:\/\/)/, '')).toBe(textOf(node).replace(/^http:\/\//, ''));
    if (node.type === 'paragraph' || node.type === 'tableCell') expect(textOf(node)).not.toMatch(CLOSING);
    if (!('children' in node) || node.type === 'link') continue;
    for (const child of node.children) if (child.type === 'text') expect(child.value).not.toMatch(MENTION);
  }
}

function childrenOf(node: Nodes | undefined): Nodes[] {
  return node && 'children' in node ? node.children : [];
}

describe('whatever the text', () => {
  it.each(Object.entries({ inline, prose, codeSpan, codeCell, codeBlock, plainLine, commitText }))(
    '%s leaves no marker, command, closing word or control character',
    (_name, escaped) =>
      holds((text) => {
        expectHarmlessRaw(escaped(text));
        expect(escaped(text)).not.toMatch(CLOSING);
      }),
  );

  it.each(Object.entries({ inline, codeSpan }))('%s stays inside a list item and a heading', (_name, escaped) =>
    holds((text) => {
      const line = escaped(text);
      const [list, heading, ...rest] = parse(`- ${line}\n- next\n\n## ${line}\n`).children;
      const [item, next] = childrenOf(list);
      expect([textOf(next), heading?.type, rest]).toEqual(['next', 'heading', []]);
      expect(item).toMatchObject({ checked: null, children: line === '' ? [] : [{ type: 'paragraph' }] });
      expect(textOf(heading)).toBe(textOf(item));
      expectHarmless(childrenOf(item));
    }),
  );

  it.each(Object.entries({ inline, codeCell }))('%s stays inside a table cell', (_name, escaped) =>
    holds((text) => {
      const [table] = parse(`| a | b |\n|---|---|\n| ${escaped(text)} | next |\n`).children;
      const cells = childrenOf(childrenOf(table)[1]);
      expect(cells.slice(1).map((cell) => textOf(cell))).toEqual(['next']);
      expectHarmless(cells);
    }),
  );

  it('inline shows text without backticks exactly as it was typed', () =>
    holds((text) => {
      const typed = text.replaceAll('`', '');
      const words = (line: string): string => line.replaceAll('\u200b', '').replace(/\s+/g, ' ').trim();
      fc.pre(!inline(typed).includes('REDACTED'));
      expect(words(textOf(parse(inline(typed))))).toBe(words(printable(typed)));
    }));

  it('prose holds only harmless constructs, and leaves what follows it alone', () =>
    holds((text) => {
      const nodes = parse(`<details>\n\n${prose(text)}\n\n</details>\n\n## Ours`).children;
      expect(nodes.slice(-2)).toMatchObject([{ type: 'html', value: '</details>' }, { type: 'heading' }]);
      expectHarmless(nodes.slice(1, -2));
    }));

  it('codeBlock is one block', () =>
    holds((text) => {
      expect(parse(`${codeBlock(text, text)}\nours`).children).toMatchObject([{ type: 'code' }, { type: 'paragraph' }]);
    }));

  it.each(Object.entries({ plainLine, commitText }))('%s mentions nobody and skips no CI', (_name, escaped) =>
    holds((text) => {
      expect(escaped(text)).not.toMatch(MENTION);
      expect(escaped(text)).not.toContain('[skip ci]');
    }),
  );

  it.each(
    Object.entries({ logText, terminal: (text: string) => markdownForTerminal(text, { colour: false, width: 12 }) }),
  )('%s runs no workflow command or escape sequence', (_name, escaped) =>
    holds((text) => {
      expect(escaped(text)).not.toMatch(CONTROL);
      expect(escaped(text).replaceAll('\u200b', '')).not.toMatch(/^\s*::|##\[/m);
    }),
  );
});
