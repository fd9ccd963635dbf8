import { expect, test } from 'vitest';
import { placeholderFor } from '../../../src/core/review/unrecorded.ts';
import { inlineComment, readInlineComment } from '../../../src/render/finding.ts';

const place = { file: 'a.js', line: 3 };
const facts = { id: 'security-1.2', title: 'It leaks', weight: 'should-fix', severity: 'MEDIUM' } as const;

test.each([true, undefined])(
  'a finding is read back by its marker, however it is worded (disputed: %s)',
  (disputed) => {
    const finding = { ...placeholderFor({ count: 1, weight: 'nit', blocking: false }, 1), ...facts, disputed };
    const reworded = inlineComment(finding).replace(/Should fix|Severity|Disputed/g, 'Other');
    expect(readInlineComment(reworded, place)).toMatchObject({ ...facts, ...place, disputed });
  },
);

test('a comment of format 1 has only an id in its marker, and is read by its labels', () => {
  const body = [
    '<!-- fix-issue:finding id=security-1.2 -->\n**Should fix:** It leaks',
    '**Disputed:** the judge or the fixer denies this.',
    '<sub>Found by the security lens. Severity: medium. Confidence: 80 of 100.</sub>',
  ].join('\n\n');
  expect(readInlineComment(body, place)).toMatchObject({ ...facts, disputed: true });
});
