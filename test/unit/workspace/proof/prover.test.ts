// Real runners on real commits: node:test here, and the system's Python for a test that shares its file with the fix.
import { expect, test } from 'vitest';
import { BUGGY, CASE, FIXED, OPENING, type ProofSetup, proofOf, TEST } from './prove.ts';

const fixedWith = (text: string) => ({ final: { 'half.js': FIXED, 'half.test.js': text } });
const unfixedWith = (text: string) => ({ final: { 'half.js': `${BUGGY}// Fixed.\n`, 'half.test.js': text } });

test('a true proof holds both runs, and survives a formatter and a further test', async () => {
  const formatted = `${OPENING}test("halves", () => {\n\tconst got = half(6)\n\tassert.equal(got, 3)\n})\ntest("zero", () => assert.equal(half(0), 0))\n`;
  expect(await proofOf(fixedWith(formatted))).toMatchObject({
    verdict: 'proven',
    files: ['half.test.js'],
    tests: [expect.stringContaining('halves')],
    red: { exitCode: 1, red: 1, digest: expect.stringContaining('2 == 3') },
    green: { exitCode: 0, red: 0 },
    readsSource: undefined,
  });
});

const NEW_MODULE = { red: { 'half.test.js': TEST.replace('./half.js', './new.js') }, final: { 'new.js': FIXED } };
const SCRIPT = { 'check.sh': 'node half.test.js\n' };

test.each<[string, ProofSetup, RegExp]>([
  [
    'it passes without the fix',
    { red: { 'half.test.js': TEST.replace('half(6)', '3') } },
    /^The test passes without the fix/,
  ],
  ['it still fails with it', { final: { 'half.js': BUGGY.replace('3', '4') } }, /^With the fix, the test failed/],
  [
    'its command is missing',
    { final: { tool: '#!/bin/sh\ntrue\n' }, test: { run: 'bash tool' } },
    /Without the fix, the test could not be run \(exit 127\)/,
  ],
  ['its setup is broken', { setup: ['grep -q "/ 2" half.js'] }, /setup command .* failed without the fix/],
  [
    'it times out',
    { test: { run: 'grep -q "/ 2" half.js || sleep 60', timeout: '3s' } },
    /Without the fix, the test timed out/,
  ],
  [
    'it cannot load',
    { ...NEW_MODULE, test: { symptom: 'Cannot find' } },
    /broke before it tested anything \("Cannot find module"\)/,
  ],
  ['it fails for another reason', { test: { symptom: 'NaN' } }, /failed \(exit 1\) without printing the symptom/],
  [
    'its assertion was loosened',
    unfixedWith(TEST.replace('got, 3', 'got, got')),
    /weakened .* half\.test\.js:1 has changed/,
  ],
  ['it returns early', unfixedWith(TEST.replace('  assert.', '  return;\n  assert.')), /weakened/],
  [
    'it was commented out',
    { base: { 'half.test.js': OPENING }, ...unfixedWith(`${OPENING}/*\n${CASE}*/\n`) },
    /weakened/,
  ],
  ['it was skipped', fixedWith(`${TEST}test.only('other', () => {});\n`), /half\.test\.js:8 skips a test/],
  [
    'its file ends before it',
    unfixedWith(`process.exit(0);\n${TEST}`),
    /"halves" fails without the fix, and was not seen to pass with it/,
  ],
  [
    'a later line in its file replaces the fix',
    unfixedWith(`require('./half.js').half = (n) => n / 2;\n${TEST}`),
    /With the final half\.test\.js, the test passes without the fix/,
  ],
  [
    'its script was emptied',
    { base: SCRIPT, final: { 'check.sh': 'true\n' }, test: { run: 'sh check.sh' } },
    /was not seen to pass/,
  ],
  [
    'the snapshot itself broke the code',
    { base: { 'half.js': FIXED }, red: { 'half.js': BUGGY, 'half.test.js': TEST } },
    /weakened .* half\.js:1 has changed/,
  ],
])('a proof is refused when %s', async (_name, story, why) => {
  expect(await proofOf(story)).toMatchObject({ verdict: 'refused', why: expect.stringMatching(why) });
});

test('a failure to load is the symptom where the report says that it is the bug', async () => {
  const test = { symptom: "Cannot find module './new.js'", report: "It crashes with Cannot find module './new.js'" };
  expect(await proofOf({ ...NEW_MODULE, test })).toMatchObject({ verdict: 'proven' });
});

const python = (divisor: number, tests = '') =>
  `import unittest\n\ndef half(n):\n    return n // ${divisor}\n\nclass Half(unittest.TestCase):\n    def test_zero(self):\n        self.assertEqual(half(0), 0)\n${tests}`;
const SIX = '\n    def test_six(self):\n        self.assertEqual(half(6), 3)\n';
const shared = (final: string, run = 'python3 -B -m unittest half'): ProofSetup => ({
  base: { 'half.py': python(3) },
  red: { 'half.py': python(3, SIX) },
  final: { 'half.py': final },
  test: { run, symptom: '2 != 3' },
});

test('a test may share its file with the fix, as long as its lines are unchanged and it is collected', async () => {
  expect(await proofOf(shared(python(2, SIX)))).toMatchObject({ verdict: 'proven', files: ['half.py'] });
  expect((await proofOf(shared(python(3, SIX.replace('3)', '2)'))))).why).toMatch(/weakened .* half\.py:9/);
  expect((await proofOf(shared(python(2, SIX), 'python3 -B -m unittest -k absent half'))).why).toContain('ran no test');
  const skipping = python(2, SIX).replace('class', '@unittest.skip("later")\nclass');
  expect((await proofOf(shared(skipping))).why).toContain('ran no test (2 skipped)');
});
