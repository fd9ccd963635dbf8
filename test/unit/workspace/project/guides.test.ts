import { expect, test } from 'vitest';
import { describeLayout } from '../../../../src/workspace/project/guides.ts';

const many = (count: number, path: (number: number) => string) => Array.from({ length: count }, (_, at) => path(at));

test('a few files are all listed', () => {
  expect(describeLayout(['a/b/c/d/e/f.js', 'README.md'])).toBe('a/b/c/d/e/f.js\nREADME.md');
});

test('many files are listed as folders, as deep as fits', () => {
  const files = ['README.md', 'src/index.js', ...many(1000, (at) => `src/part${at % 2}/area${at}/file.js`)];
  expect(describeLayout(files)).toBe('README.md\nsrc/index.js\nsrc/part0/ (500 files)\nsrc/part1/ (500 files)');
});

test('what does not fit even at the top is counted', () => {
  expect(describeLayout(many(350, (at) => `file${at}`))).toMatch(/\nfile299\n… and 50 more$/);
});
