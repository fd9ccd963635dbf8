import fc from 'fast-check';
import parseDiff from 'parse-diff';
import { expect, test } from 'vitest';
import { isBinary, patchesOf, splitDiff } from '../../../src/text/diff-parts.ts';

const SIZE = 300;

// Among the lines are ones that look like a diff's own.
const Line = fc.tuple(
  fc.constantFrom('+', '-', ' '),
  fc.constantFrom('code', 'x'.repeat(70), '@@ -1 +1 @@', 'diff --git a/x b/x', 'a\rdiff --git a/y b/y', '😀'),
);
const File = fc.array(fc.array(Line, { minLength: 1, maxLength: 25 }), { minLength: 1, maxLength: 3 });

function patch(hunks: string[][][], file: number): string {
  const count = (lines: string[][], other: string) => lines.filter(([sign]) => sign !== other).length;
  const body = hunks.map((lines, index) => {
    const header = `@@ -${index * 100 + 1},${count(lines, '+')} +${index * 100 + 7},${count(lines, '-')} @@\n`;
    return header + lines.map((line) => `${line.join('')}\n`).join('');
  });
  return `diff --git a/f${file} b/f${file}\n--- a/f${file}\n+++ b/f${file}\n${body.join('')}`;
}

const linesOf = (diff: string) =>
  parseDiff(diff).flatMap(({ to, chunks }) =>
    chunks.flatMap(({ changes }) => changes.map((line) => ({ to, ...line }))),
  );

test('every line is in exactly one part, under its own file and number, or its file is named', () => {
  const property = fc.property(fc.array(File, { maxLength: 5 }), fc.integer({ min: 1, max: 30 }), (files, maxParts) => {
    const diff = files.map(patch).join('');
    const { parts, unsplittable, overflow } = splitDiff(patchesOf(diff), { size: SIZE, maxParts });
    const [all, shown] = [linesOf(diff), parts.flatMap((part) => linesOf(part.diff))];
    expect(parts.length).toBeLessThanOrEqual(maxParts);
    expect(parts.filter((part) => part.diff.length > SIZE)).toEqual([]);
    expect(shown).toEqual(all.slice(0, shown.length));
    expect([unsplittable, overflow]).toEqual([[], [...new Set(all.slice(shown.length).map(({ to }) => to))]]);
  });
  fc.assert(property, { seed: 6, numRuns: 150 });
});

test('a file with a line that fits no part is named, and the others are still shown', () => {
  const diff = [[[['+', 'x'.repeat(SIZE)]]], [[['+', 'code']]]].map(patch).join('');
  expect(splitDiff(patchesOf(diff), { size: SIZE, maxParts: 5 })).toMatchObject({
    parts: [{ files: [{ path: 'f1' }] }],
    unsplittable: ['f0'],
  });
});

test('a deleted file keeps its name, and only git can call a file binary', () => {
  const patches = patchesOf(
    'diff --git a/old b/old\ndeleted file mode 100644\n--- a/old\n+++ /dev/null\n@@ -1 +0,0 @@\n-a\rBinary files a and b differ\n' +
      'diff --git a/a b.png b/a b.png\nindex 1..2 100644\nBinary files a/a b.png and b/a b.png differ\n',
  );
  expect(patches.map((each) => [each.path, isBinary(each)])).toEqual([
    ['old', false],
    ['a b.png', true],
  ]);
});
