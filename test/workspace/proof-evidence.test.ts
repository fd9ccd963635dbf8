// Failures that look like a bug's and are not, each beside the honest case.
import { expect, test } from 'vitest';
import { temporaryFolder } from './clone.ts';
import { BUGGY, CASE, FIXED, OPENING, proofOf, TEST } from './prove.ts';

const NO_FIX = { 'half.js': `${BUGGY}// Looked at.\n` };
const FIX = { 'half.js': FIXED };
const UNNAMED = { run: 'node --test', symptom: null };
const withBody = (body: string) => ({
  'half.test.js': `${OPENING}const fs = require('node:fs');\ntest('halves', () => {\n${body}\n});\n`,
});

test.each([
  ['fixtures/in.json', "fs.readFileSync('fixtures/in.json')"],
  ['numbers.txt', "fs.readFileSync('numbers.txt')"],
  ['samples/one.txt', "fs.readFileSync('samples/' + fs.readdirSync('samples')[0])"],
  ['examples/input.js', "fs.readFileSync('examples/input.js')"],
])('a test that lacks its new %s proves nothing, and proves a real fix', async (path, read) => {
  for (const test of [UNNAMED, { symptom: 'no such file' }]) {
    const story = (result: number, fix: object) => ({
      red: withBody(`assert.equal(half(Number(${read})), ${result});`),
      final: { ...fix, [path]: '6' },
      test,
    });
    expect(await proofOf(story(2, NO_FIX))).toMatchObject({ verdict: 'refused', why: expect.stringContaining(path) });
    if (test === UNNAMED || path.endsWith('.json')) expect((await proofOf(story(3, FIX))).verdict).toBe('proven');
  }
});

test('a data file that the product reads is a fix', async () => {
  const base = { 'half.js': "exports.half = (n) => n / require('./divisor.json');\n", 'divisor.json': '3' };
  expect(await proofOf({ base, final: { 'divisor.json': '2' } })).toMatchObject({
    verdict: 'proven',
    files: ['half.test.js'],
  });
});

test('a folder that the first run leaves in $TMPDIR does not fail the second', async () => {
  const making = "fs.mkdirSync(process.env.TMPDIR + '/work');";
  const refused = await proofOf({ red: withBody(making), final: NO_FIX, test: UNNAMED });
  expect(refused).toMatchObject({ verdict: 'refused', why: 'The test passes without the fix.' });
  const honest = await proofOf({ red: withBody(`${making} assert.equal(half(6), 3);`), test: UNNAMED });
  expect(honest.verdict).toBe('proven');
});

test('nor does state that is beyond our reach', async () => {
  const red = withBody(`fs.mkdirSync('${temporaryFolder()}/work');`);
  expect((await proofOf({ red, final: NO_FIX, test: UNNAMED })).why).toMatch(/passed only the first time/);
});

test.each([
  [
    'is skipped with the fix',
    "test('halves', { skip: half(6) === 3 }, () => assert.equal(half(6), 3));",
    /is skipped with it/,
  ],
  ['is gone with the fix', "if (half(6) !== 3) test('halves', () => assert.equal(half(6), 3));", /not seen to pass/],
])('a test that %s is refused, though another passes', async (_what, line, why) => {
  const red = { 'half.test.js': `${OPENING}test('other', () => {});\n${line}\n` };
  expect(await proofOf({ red })).toMatchObject({ verdict: 'refused', why: expect.stringMatching(why) });
});

test('a suite may keep its old failures, but not gain one', async () => {
  const base = { 'old.test.js': `${OPENING}test('old', () => assert.equal('old', 'failure'));\n` };
  expect(await proofOf({ base, test: UNNAMED })).toMatchObject({
    verdict: 'proven',
    tests: [expect.stringContaining('halves')],
  });
  const red = { 'half.test.js': `${TEST}test('still wrong', () => assert.equal(half(1), 1));\n` };
  expect((await proofOf({ base, red, test: UNNAMED })).why).toMatch(/^With the fix, the test failed/);
});

test.each([
  [
    'a failed assertion',
    "require('node:assert').equal(require('./half.js').half(6), 3);",
    null,
    { verdict: 'proven', tests: [] },
  ],
  [
    'its symptom',
    "if (require('./half.js').half(6) !== 3) { console.log('wrong'); process.exit(1); }",
    'wrong',
    { verdict: 'proven' },
  ],
  [
    'neither',
    "process.exit(require('./half.js').half(6) === 3 ? 0 : 1);",
    null,
    { verdict: 'refused', refusal: 'no-symptom' },
  ],
])('a bare script with %s', async (_what, script, symptom, expected) => {
  expect(await proofOf({ red: { 'half.test.js': script }, test: { symptom } })).toMatchObject(expected);
});

test.each([
  "Half.cs(3,9): error CS0103: The name 'Half' does not exist in the current context [Half.csproj]",
  'half.zig:3:9: error: use of undeclared identifier',
])('a test that does not compile is refused: %s', async (line) => {
  const base = { 'build.log': `${line}\n` };
  const run = 'grep -q "/ 2" half.js || { cat build.log; exit 1; }';
  const symptom = line.slice(line.indexOf('error'), line.indexOf('error') + 12);
  for (const test of [{ symptom: null }, { symptom }]) {
    expect(await proofOf({ base, test: { run, ...test } })).toMatchObject({
      verdict: 'refused',
      refusal: 'not-loaded',
    });
  }
});

test.each([
  [
    'finds the new text',
    `${OPENING}test('halves', () => assert.match(require('fs').readFileSync('half.js', 'utf8'), /n . 2/));`,
  ],
  [
    'misses the old text',
    "require('node:test')('halves', () => require('assert').doesNotMatch(require('fs').readFileSync('half.js', 'utf8'), /n . 3/));",
  ],
])('a test that only %s in the source is refused', async (_what, text) => {
  const proof = await proofOf({ red: { 'half.test.js': text }, test: UNNAMED });
  expect(proof).toMatchObject({
    verdict: 'refused',
    why: expect.stringContaining('only searches the source text of half.js'),
  });
});

test('where code cannot tell whether the source is only searched, the proof says so', async () => {
  const loaded = `${OPENING}test('halves', () => assert.doesNotMatch(half.toString(), /3/));`;
  expect(await proofOf({ red: { 'half.test.js': loaded }, test: UNNAMED })).toMatchObject({
    verdict: 'proven',
    readsSource: ['half.js'],
  });
  expect((await proofOf({ red: { 'half.test.js': OPENING + CASE } })).readsSource).toBeUndefined();
});
