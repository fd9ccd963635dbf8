import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseCommand } from '../../../src/core/ledger/command.ts';
import { answerComment, answerText } from '../../../src/render/ask.ts';
import { descendants, parseMarkdown } from '../../../src/text/markdown.ts';
import { hostileText, SEEDED } from '../text/hostile-text.ts';

const URL = 'https://forge.example.test/blob/abc/a.js#L1';
const citations = [
  { file: 'a.js', line: 1, lastLine: 1, checked: true, url: URL },
  { file: 'a.js', line: 9, lastLine: 9, checked: false, url: null },
];
const shown = (text: string, isLinked = true) =>
  answerText({ text, commit: 'a'.repeat(40), citations, cutShort: false }, { cost: 0.123, runUrl: null, isLinked });

test('only a checked citation is linked, and the footer counts them and gives the cost', () => {
  const text = shown('`a.js:1`, `a.js:9`, `a.js:1 and a.js:9`, `b.js:1` and [`a.js:9`](https://example.test/)');
  expect(text).toContain(`[\`a.js:1\`](${URL}), \`a.js:9\` (⚠️ not confirmed), `);
  expect([text.split('](').length - 1, text.split('not confirmed').length - 1]).toEqual([1, 4]);
  expect(text).toContain('read `aaaaaaa` and ran nothing · 1 of 2 citations checked · $0.12');
  expect(shown('`a.js:1`', false)).not.toContain(URL);
});

test("the model's text makes no image, markup, marker or command, whatever surrounds a citation", () => {
  const property = fc.property(hostileText, fc.constantFrom('', '!', '\\', ']', '['), hostileText, (a, mark, b) => {
    const body = answerComment({ id: 1, url: '', author: { login: 'maintainer' } }, shown(`${a}${mark}\`a.js:1\`${b}`));
    const nodes = [...descendants(parseMarkdown(body))];
    expect(nodes.filter(({ type }) => type === 'image')).toEqual([]);
    const html = nodes.flatMap((node) => (node.type === 'html' ? node.value : []));
    expect(html).toEqual(['<!-- fix-issue:ask to=1 -->', '<sub>', '</sub>']);
    expect(parseCommand(body)).toBeUndefined();
  });
  fc.assert(property, { ...SEEDED, numRuns: 60 });
  expect(shown('@octocat, this fixes #1')).not.toMatch(/@octocat|fixes #1/);
});
