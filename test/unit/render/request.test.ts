import { expect, test } from 'vitest';
import { descriptionComment, requestIssue } from '../../../src/render/request.ts';
import { parseMarkdown } from '../../../src/text/markdown.ts';
import { splitDescription } from '../../../src/text/similarity.ts';

const codeIn = (markdown) =>
  parseMarkdown(markdown).children.flatMap((node) => (node.type === 'code' ? node.value : []));

test.each([
  ['on the second line', 'It crashes\n    if a:\n        b()\n\nAlways.'],
  ['after a blank line, with CRLF', 'It crashes\r\n \r\n    if a:\r\n        b()'],
  ['after a first line that is too long for a title', `${'It crashes. '.repeat(20)}\n    if a:\n        b()`],
])('an indented code block %s stays one', (_, description) => {
  const texts = [
    splitDescription(description).body,
    requestIssue(description, []).body,
    descriptionComment(description),
  ];
  for (const text of texts) expect(codeIn(text)).toEqual(['if a:\n    b()']);
});

test('a description without code is split as it is', () => {
  expect(splitDescription('It crashes\n\nAlways.\n')).toEqual({ title: 'It crashes', body: 'Always.' });
});
