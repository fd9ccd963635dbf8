import { describe, expect, it } from 'vitest';
import {
  codeBlock,
  codeCell,
  codeSpan,
  commitText,
  inline,
  logText,
  plainLine,
  prose,
  summaryText,
} from '../../../src/text/escape.js';

const marked = (text: string): string => text.replaceAll('\u200b', '·');
const token = `ghp_${'a1'.repeat(18)}`;

describe('inline', () => {
  it.each([
    'Fix the off-by-one in parse_date (see #12), 2 * 3 < 7 & more.',
    'Call `npm i @scope/pkg` with items[0] from C:\\temp, as me@example.com said',
    'See https://example.com/a_b?c=1&d=2. It costs $5 or $10!',
  ])('leaves ordinary text as it is: %s', (text) => expect(inline(text)).toBe(text));

  it('shows markup as text, on one line', () => {
    expect(inline('# **a**\n<b> [c](d) | e')).toBe('\\# \\*\\*a\\*\\* &lt;b> \\[c\\](d) \\| e');
  });

  it('does not let an address swallow the backtick after it', () => {
    expect(inline('http://e.test/`<img src=x>`')).toBe('<http://e.test/>`<img src=x>`');
  });
});

describe('prose', () => {
  it('keeps lists, emphasis, tables and code', () => {
    const text = [
      'The **cause** is in __init__.py, *not* `a|b`:',
      '1. one\n   - nested\n2. two',
      '- [x] done',
      '> quoted',
      '| a | b |\n| --- | --- |\n| 1 | 2 |',
      '```sh\nnpm i @scope/pkg\n```',
    ].join('\n\n');
    expect(prose(text)).toBe(text);
  });

  it('makes headings bold, shows targets and tags, and closes a fence', () => {
    expect(prose('# Plan\n[docs](https://e.test/a) ![logo](https://e.test/b) List<T>\n```mermaid\nopen')).toBe(
      '**Plan**\n\ndocs (https://e.test/a) logo (https://e.test/b) List&lt;T>\n\n```\nopen\n```',
    );
  });

  it('falls back on plain text where the parser gives up', () => {
    expect(prose('-\n[ ] [ <b>')).toContain('&lt;b>');
  });

  it('sees through entities', () => {
    expect(marked(prose(`&#64;octocat &#103;${token.slice(1)}`))).toBe('@·octocat [REDACTED]');
  });

  it.each(['*a ', '>', '- ', '[', '*', '_a*'])('survives 64 KB of %j', (unit) => {
    expect(prose(`${unit.repeat(65_536 / unit.length)}end`)).toContain('end');
  });

  it('survives emphasis nested a thousand deep', () => {
    expect(prose(`${'*'.repeat(1100)}end${'*'.repeat(1100)}`)).toContain('end');
  });
});

describe('code', () => {
  const command = `npx @scope/tool --grep 'a|b'  "$HOME" <in >out`;

  it('stays copyable', () => {
    expect(codeSpan(command)).toBe(`\`${command}\``);
    expect(codeBlock(`${command}\n`, 'sh')).toBe(`\`\`\`sh\n${command}\n\`\`\``);
    expect(codeCell('a | b')).toBe('`a \\| b`');
  });

  it('outgrows the backticks in it, up to the length that GitHub counts', () => {
    expect(codeSpan('`a`')).toBe('`` `a` ``');
    expect(codeBlock('```')).toBe('````\n```\n````');
    expect(codeBlock('`'.repeat(300))).not.toContain('`'.repeat(80));
  });
});

describe('titles and commit messages', () => {
  it.each(['Fixes #1', 'closed: o/r#2', 'RESOLVE GH-3', 'fix\nhttps://github.com/o/r/issues/4', '**fixed** #5'])(
    'cannot close with %j',
    (text) => expect(marked(commitText(text))).toMatch(/^\W*\w·/),
  );

  it('reads only so far for a reference, and takes a longer list or URL for one', () => {
    const isDefused = (text: string) => marked(commitText(text)).startsWith('F·ixes');
    const keys = (count: number) => `Fixes ${'ABC-1, '.repeat(count)}`;
    for (let count = 0; count < 8; count++) expect(isDefused(`${keys(count)}#2`)).toBe(true);
    expect([`${keys(5)}etc`, `Fixes https://a.test/${'x'.repeat(400)} #2`].map(isDefused)).toEqual([true, true]);
    expect([`${keys(4)}etc`, 'Fixes https://a.test/x too'].map(isDefused)).toEqual([false, false]);
  });

  it.each(['#12 again', 'o/r#12', '(GH-12)', 'https://github.com/o/r/issues/12'])(
    "cannot close with %j after a pattern's own `fix: `",
    (text) => {
      for (const escaped of [plainLine, commitText, prose]) expect(marked(escaped(text))).toContain('·12');
    },
  );

  it('keep ordinary words', () => {
    expect(plainLine(' fix: close the\n<file> *once* (#12)')).toBe('fix: close the <file> *once* (#12)');
  });

  it('cannot skip CI or speak for someone', () => {
    expect(commitText('a [skip ci] [CI SKIP] [no ci]\n\nskip-checks: true\nCo-authored-by: A <a@e.test>')).toBe(
      'a (skip ci) (CI SKIP) (no ci)\n\nskip checks: true\nCo-authored by: A <a@e.test>',
    );
  });
});

it("gives no order to another bot, or through a squash merge's message", () => {
  expect(marked(prose('/lgtm\n/usr/bin is fine [skip ci]\nCo-authored-by: A'))).toBe(
    '/·lgtm\n/usr/bin is fine [·skip ci]\nCo-authored·-by: A',
  );
});

it('keeps a summary from closing its element, even from inside backticks', () => {
  expect(marked(summaryText('`</summary>`\n\n@octocat'))).toBe('`&lt;/summary&gt;` @·octocat');
});

it('shows workflow commands as text, and leaves paths of code alone', () => {
  expect(logText('  ::add-mask::x\r::set-output name=a::b\nsee ##[error] \x1b[31mstd::error::Error')).toBe(
    '  : :add-mask::x\n: :set-output name=a::b\nsee ## [error] std::error::Error',
  );
});

it.each(Object.entries({ inline, prose, codeSpan, codeCell, codeBlock, plainLine, commitText, logText }))(
  '%s redacts a token, even one split by a colour code',
  (_name, escaped) => expect(escaped(`${token} ${token.slice(0, 9)}\x1b[0m${token.slice(9)}`)).not.toContain('a1a1'),
);
