import { expect, it } from 'vitest';
import { markdownForTerminal } from '../../../../src/cli/terminal/markdown.js';
import { inline } from '../../../../src/text/escape.js';
import { printable } from '../../../../src/text/printable.js';

const plain = (markdown: string, width = 40): string => markdownForTerminal(markdown, { colour: false, width });

it('renders a report', () => {
  const report = [
    '<!-- marker -->\n## Plan',
    '> [!NOTE]\n> Run `npm test` first, then read [the docs](https://e.test/d).',
    '- [x] A \\*finished\\* task &amp; a long line that wraps\n- [ ] Open\n  1. nested',
    '<details>\n<summary><b>Log</b> of <code>test</code></summary>',
    '```\na line of code that is longer than the terminal is wide\n```',
    '</details>',
    '<sub>Cost: $0.12</sub>',
  ].join('\n\n');
  expect(plain(report).split('\n')).toEqual([
    'Plan',
    '════',
    '',
    '│ Note',
    '│ Run `npm test` first, then read the',
    '│ docs (https://e.test/d).',
    '',
    '[x] A *finished* task & a long line that',
    '    wraps',
    '[ ] Open',
    '    1. nested',
    '',
    '▾ Log of test',
    '',
    '    a line of code that is longer than the terminal is wide',
    '',
    'Cost: $0.12',
  ]);
});

it('aligns a table by columns on screen, and wraps its widest column', () => {
  expect(
    plain('| stage | note | $ |\n|-|-|-:|\n| ✅ 计划 | went well on it the second time | 1.50 |', 30).split('\n'),
  ).toEqual([
    'stage    note                $',
    '───────  ───────────────  ────',
    '✅ 计划  went well on it  1.50',
    '         the second time',
  ]);
});

it('shows escaped text as it was written', () => {
  const text = '@octocat: fixes #1 in a_*b*_ <T>';
  expect(plain(inline(text))).toBe(text);
});

it('adds only colour of its own', () => {
  const coloured = markdownForTerminal('**a** \x1b]0;title\x07&#27;[2J b', { colour: true, width: 40 });
  expect(coloured).toMatch('\x1b[1ma\x1b[22m ');
  expect(coloured.split('\x1b')).toHaveLength(3);
  expect(printable(coloured)).not.toContain('title');
});

it('does not let wrapping start a line with a workflow command', () => {
  expect(plain('aaaaaaaaaa ::custom::b', 12)).toBe('aaaaaaaaaa\n: :custom::b');
});
