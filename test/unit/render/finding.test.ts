import { expect, test } from 'vitest';
import { placeholderFor } from '../../../src/core/review/unrecorded.ts';
import { githubConventions } from '../../../src/forge/github/conventions.ts';
import { inlineComment, readInlineComment } from '../../../src/render/finding.ts';

const { syntax } = githubConventions('github.com');
const place = { file: 'a.js', line: 3 };
const facts = { id: 'security-1.2', title: 'It leaks', weight: 'should-fix', severity: 'MEDIUM' } as const;

test.each([true, undefined])(
  'a finding is read back by its marker, however it is worded (disputed: %s)',
  (disputed) => {
    const finding = { ...placeholderFor({ count: 1, weight: 'nit', blocking: false }, 1), ...facts, disputed };
    const reworded = inlineComment(finding, syntax).replace(/Should fix|Severity|Disputed/g, 'Other');
    expect(readInlineComment(reworded, place)).toMatchObject({ ...facts, ...place, disputed });
  },
);

test("a suggestion gets the forge's fence, and a model's own fence is never one", () => {
  const finding = {
    ...placeholderFor({ count: 1, weight: 'nit', blocking: false }, 1),
    ...{ line: 3, lastLine: 5, suggestion: 'good();', explanation: '```suggestion:-9+0\nbad();\n```' },
  };
  const comment = inlineComment(finding, { ...syntax, suggestionFence: (above) => `suggestion:-${above}+0` });
  expect(comment).toContain('```\nbad();\n```\n\n```suggestion:-2+0\ngood();\n```');
  expect(inlineComment(finding, syntax)).toContain('```suggestion\ngood();');
});

test('a comment of format 1 has only an id in its marker, and is read by its labels', () => {
  const body = [
    '<!-- fix-issue:finding id=security-1.2 -->\n**Should fix:** It leaks',
    '**Disputed:** the judge or the fixer denies this.',
    '<sub>Found by the security lens. Severity: medium. Confidence: 80 of 100.</sub>',
  ].join('\n\n');
  expect(readInlineComment(body, place)).toMatchObject({ ...facts, disputed: true });
});
