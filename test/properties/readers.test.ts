import fc from 'fast-check';
import { expect, test } from 'vitest';
import { jsonText, logText } from '../../src/text/escape.ts';
import { parseIssue, visibleText } from '../../src/text/issue.ts';
import { digestLog } from '../../src/text/log-digest.ts';
import { descendants, parseMarkdown, rangeOf } from '../../src/text/markdown.ts';
import { redact } from '../../src/text/redact.ts';
import { hostileText, SEEDED } from '../unit/text/hostile-text.ts';

const TOKEN = `ghp_${'a1'.repeat(18)}`;

test('Markdown is read into blocks that lie in order within the text', () => {
  const property = fc.property(hostileText, hostileText, (a, b) => {
    const source = `${a}\n${b}`;
    const root = parseMarkdown(source);
    const edges = root.children.flatMap((block) => Object.values(rangeOf(block)));
    expect(edges).toEqual(edges.toSorted((x, y) => x - y));
    for (const node of descendants(root)) expect(rangeOf(node).end).toBeLessThanOrEqual(source.length);
  });
  fc.assert(property, SEEDED);
});

test('words in an HTML comment reach neither the model nor the criteria', () => {
  const property = fc.property(hostileText, hostileText, (inside, after) => {
    fc.pre(!inside.includes('>'));
    const body = `## Expected\n\nIt works.\n\n<!-- ${inside} unseen ${inside} -->\n\n${after}`;
    expect(visibleText(body) + parseIssue(body).criteria).not.toContain('unseen');
  });
  fc.assert(property, SEEDED);
});

test("a log's digest holds no piece of a token and no control character, wherever it is cut", async () => {
  const property = fc.asyncProperty(hostileText, fc.nat(400), fc.nat(300), async (text, padding, limit) => {
    const line = `Error: ${text}\nError: ${'x'.repeat(padding)} ${TOKEN} ${text}\n`;
    const { digest, failures } = await digestLog([line.repeat(3)], limit);
    expect(digest + failures).not.toContain('a1a1');
    expect(digest).not.toMatch(/[^\P{Cc}\n\t]/u);
    expect(logText(digest)).not.toMatch(/^\s*::|##\[/m);
  });
  await fc.assert(property, SEEDED);
});

test('printed JSON reads back as it was, and holds nothing for a terminal or the runner', () => {
  const property = fc.property(hostileText, (text) => {
    const printed = jsonText({ text: `${text}\x9b2J ${TOKEN}` }, 2);
    expect(JSON.parse(printed)).toEqual({ text: redact(`${text}\x9b2J ${TOKEN}`) });
    expect(printed.replaceAll('\u200b', '')).not.toMatch(/[^\P{Cc}\n]|\p{Bidi_Control}|^\s*::|##\[/mu);
  });
  fc.assert(property, SEEDED);
});
