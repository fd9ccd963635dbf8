// Failures that look like the bug but are not, each beside a case that really proves a fix.
// test-data.test.ts has more of the files that belong to a test.
import { expect, test } from 'vitest';
import { findTestChanges } from '../../../../src/workspace/proof/test-changes.ts';
import { newRepository, temporaryFolder, workspaceOn } from '../clone.ts';
import { BUGGY, FIXED, OPENING, proofOf, TEST } from './prove.ts';

const NO_FIX = { 'half.js': `${BUGGY}// Looked at.\n` };
const FIX = { 'half.js': FIXED };
const UNNAMED = { run: 'node --test', symptom: null };
const withBody = (body: string) => ({
  'half.test.js': `${OPENING}const fs = require('node:fs');\ntest('halves', () => {\n${body}\n});\n`,
});

test.each([
  ['fixtures/in.json', "fs.readFileSync('fixtures/in.json')"],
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

test('a script that runs after a passing suite proves by its symptom', async () => {
  const red = { 'test/half.js': "require('assert').equal(require('../half.js').half(6), 3);" };
  const base = { 'a.test.js': `${OPENING}test('other', () => {});` };
  const proof = await proofOf({ base, red, test: { run: 'node --test a.test.js && node test/half.js' } });
  expect(proof.verdict).toBe('proven');
});

test('beside an old failure, a failure to load counts only as the given symptom', async () => {
  const base = { 'half.js': ')(', 'old.test.js': "require('node:test')('old', () => require('assert').fail());" };
  const given = { run: 'node --test', symptom: 'SyntaxError', isSymptomFromPerson: true };
  expect((await proofOf({ base, test: given })).verdict).toBe('proven');
  expect(await proofOf({ base, test: UNNAMED })).toMatchObject({ verdict: 'refused', refusal: 'not-loaded' });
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

test('state that we cannot reset does not prove a fix', async () => {
  const red = withBody(`fs.mkdirSync('${temporaryFolder()}/work');`);
  expect((await proofOf({ red, final: NO_FIX, test: UNNAMED })).why).toMatch(/passed only the first time/);
});

test('a suite in which the new test still fails is refused as failing', async () => {
  const red = { 'half.test.js': `${TEST}test('other', () => {});\n` };
  expect((await proofOf({ red, final: NO_FIX, test: UNNAMED })).why).toBe('With the fix, the test failed (exit 1).');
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

test('a bare script proves by a failed assertion', async () => {
  const red = { 'half.test.js': "require('node:assert').equal(require('./half.js').half(6), 3);" };
  expect(await proofOf({ red, test: { symptom: null } })).toMatchObject({ verdict: 'proven', tests: [] });
});

test('a test that does not compile is refused, whatever its symptom', async () => {
  const line = "Half.cs(3,9): error CS0103: The name 'Half' does not exist in the current context [Half.csproj]";
  const run = 'grep -q "/ 2" half.js || { cat build.log; exit 1; }';
  const proof = await proofOf({ base: { 'build.log': `${line}\n` }, test: { run, symptom: 'error CS0103' } });
  expect(proof).toMatchObject({ verdict: 'refused', refusal: 'not-loaded' });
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

test('a test that searches a whole folder of sources is refused', async () => {
  const red = withBody(
    "for (const name of fs.readdirSync('lib')) assert.doesNotMatch(fs.readFileSync('lib/' + name, 'utf8'), /3/);",
  );
  const proof = await proofOf({ base: { 'lib/a.js': BUGGY }, red, final: { 'lib/a.js': FIXED }, test: UNNAMED });
  expect(proof.why).toContain('only searches the source text of lib/a.js');
});

test('a skip in a UTF-16 test file is seen', async () => {
  const utf16 = (text: string) => Buffer.from(`\ufeff${text}`, 'utf16le');
  const checkout = newRepository({ 'HalfTests.cs': utf16('[Fact]\r\nvoid Halves() {}\r\n') });
  const base = checkout.git('rev-parse', 'HEAD');
  const head = checkout.commit({ 'HalfTests.cs': utf16('[Fact]\r\n[Ignore]\r\nvoid Halves() {}\r\n') });
  expect(await findTestChanges(workspaceOn(checkout).repository, { base, head }, [])).toEqual([
    { kind: 'skipped', file: 'HalfTests.cs', line: 2 },
  ]);
});

test('when it is unclear whether the source is only searched, the proof says so', async () => {
  const loaded = `${OPENING}test('halves', () => assert.doesNotMatch(half.toString(), /3/));`;
  expect(await proofOf({ red: { 'half.test.js': loaded }, test: UNNAMED })).toMatchObject({
    verdict: 'proven',
    readsSource: ['half.js'],
  });
});
