import fc from 'fast-check';
import { expect, it } from 'vitest';
import { cutAround } from '../../../src/text/cut.js';
import { digestLog } from '../../../src/text/log-digest.js';
import { caseFile, logCases } from './cases.js';
import { hostileText, SEEDED } from './hostile-text.js';

const chatter = (lines: number): string =>
  Array.from({ length: lines }, (_, index) => `step ${index} of the build\n`).join('');

it.each(logCases)('keeps the name, place and message of $file', async ({ file, must_contain }) => {
  const log = caseFile(file);
  const inActions = (chatter(300) + log + chatter(300))
    .replace(/^/gm, '2026-01-02T03:04:05.1234567Z ')
    .replaceAll('\n', '\r\n');
  for (const text of [log, inActions]) {
    const { digest } = await digestLog([Buffer.from(text)]);
    for (const wanted of must_contain) expect(digest).toContain(wanted);
    expect(Buffer.byteLength(digest)).toBeLessThanOrEqual(4096);
    expect(digest).not.toContain('\x1b');
    expect(digest).not.toContain('2026-01-02T');
  }
});

it('gives a short log whole', async () => {
  expect(await digestLog(['\x1b[32mone\x1b[0m\r', '\n\n  two\n'])).toEqual({ digest: 'one\n\n  two', failures: [] });
});

it('gives the end of a log in which it recognises nothing', async () => {
  expect((await digestLog([chatter(5000)])).digest).toMatch(
    /^…\n(?:step \d+ of the build\n){50,}step 4999 of the build$/,
  );
});

it('explains the first failures when there are hundreds', async () => {
  const tests = Array.from({ length: 500 }, (_, index) => index);
  const names = tests.map((index) => `  ✕ case ${index}\n`);
  const details = tests.map(
    (index) => `  ● case ${index}\n\n    Expected: ${index}\n\n      at a.test.js:${index}:1\n`,
  );
  expect((await digestLog([...names, ...details])).digest).toContain(
    '● case 0\n    Expected: 0\n      at a.test.js:0:1',
  );
});

it('keeps both ends of a huge line', async () => {
  function* log(): Generator<string> {
    yield 'Error: start ';
    for (let chunk = 0; chunk < 200; chunk++) yield 'x'.repeat(100_000);
    yield ' end';
  }
  expect((await digestLog(log())).digest).toMatch(/^Error: start x+.*x end$/);
});

it('redacts secrets that chunks or the excerpt would split', async () => {
  const token = `ghp_${'a1'.repeat(18)}`;
  const key = [
    `-----BEGIN ${'PRIVATE'} KEY-----`,
    ...Array(30).fill('QUJD'.repeat(16)),
    '-----END PRIVATE KEY-----',
  ].join('\n');
  const result = await digestLog([chatter(500), key, `\nError: ${token.slice(0, 9)}`, `${token.slice(9)}\n`]);
  expect(JSON.stringify(result)).not.toMatch(/a1a1|QUJD/);
});

it('stays within the limit, and does not depend on where chunks end', async () => {
  const property = fc.asyncProperty(
    hostileText,
    fc.nat(200),
    fc.integer({ min: 1, max: 9 }),
    async (text, limit, size) => {
      const bytes = Buffer.from(`FAIL a\n${text}`.repeat(4));
      const chunks = Array.from({ length: Math.ceil(bytes.length / size) }, (_, at) =>
        bytes.subarray(at * size, (at + 1) * size),
      );
      const result = await digestLog(chunks, limit);
      expect(Buffer.byteLength(result.digest)).toBeLessThanOrEqual(limit);
      expect(result).toEqual(await digestLog([bytes], limit));
    },
  );
  await fc.assert(property, SEEDED);
});

it('is centred on the symptom, wherever in the log or in a long line that is', async () => {
  const failures = Array.from(
    { length: 60 },
    (_, index) => `not ok ${index} - an old failure\nError: number ${index}\n`,
  );
  const log = `${failures.join('')}just before\n${'x'.repeat(900)} got   NaN ${'y'.repeat(900)}\njust after\n${chatter(300)}`;
  expect((await digestLog([log], 1000)).digest).not.toContain('NaN');
  const { digest } = await digestLog([log], 2000, 'got NaN');
  expect(digest).toMatch(/an old failure.*just before\n…x+ got {3}NaN y+…\njust after/s);
  expect(cutAround(digest, 'got NaN', 100)).toMatch(/^…x{40,} got {3}NaN y{40,}…$/);
});
