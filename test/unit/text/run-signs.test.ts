// The deciding lines of what real runners print.
import { createReadStream } from 'node:fs';
import { Readable } from 'node:stream';
import { expect, test } from 'vitest';
import { readRunSigns } from '../../../src/text/log/run-signs.ts';

async function readingOf(source: Readable): Promise<string> {
  const { broken, nothingRan } = await readRunSigns(source, null);
  return broken ? 'broken' : nothingRan ? 'nothing' : 'ran';
}

test.each([
  ['ran', "not ok 1 - reads\n  name: 'SyntaxError'\n# pass 0\n# fail 1"],
  ['ran', 'ok 1 - explains a Cannot find module\nnot ok 2 - reads\n  error: not found\n# pass 1\n# fail 1'],
  [
    'ran',
    ' FAIL  c.test.js > a\nSyntaxError: Unexpected token at 1:3\n Test Files  1 failed (1)\n      Tests  1 failed (1)',
  ],
  ['ran', "SyntaxError: Expected property name or '}' in JSON at position 1"],
  [
    'ran',
    "        except ImportError:\nE       KeyError: 'k'\nFAILED test_b.py::test_a - KeyError: 'k'\n1 failed in 1.52s",
  ],
  ['ran', 'not ok 1 - /a/b.test.js\n# AssertionError [ERR_ASSERTION]: 2 == 3\n# pass 0\n# fail 1'],
  ['ran', 'running 1 test\ntest result: ok. 1 passed; 0 failed\nrunning 0 tests\ntest result: ok. 0 passed; 0 failed'],
  ['broken', '# ReferenceError: nope is not defined\nnot ok 1 - /a/f.test.mjs\n# pass 0\n# fail 1'],
  ['broken', '✖ /a/f.test.mjs (100.4ms)\nℹ fail 1\n✖ failing tests:\n✖ /a/f.test.mjs (100.4ms)'],
  ['broken', "SyntaxError: The requested module './a.js' does not provide an export named 'third'"],
  ['broken', '⎯⎯⎯ Failed Suites 1 ⎯⎯⎯\nError: db\n Test Files  1 failed (1)\n      Tests  1 skipped (1)'],
  ['broken', "E   ImportError: cannot import name 'third'\nFAILED test_a.py::test_a - ImportError\n1 failed in 0.1s"],
  ['broken', 'ERROR: nope (unittest.loader._FailedTest.nope)\nRan 1 test in 0.000s\nFAILED (errors=1)'],
  ['broken', 'ERROR: test_a (b.T.test_a)\n  File "b.py", line 3, in setUp\nRan 1 test in 0.001s\nFAILED (errors=1)'],
  ['broken', '/bin/sh: 1: jest: not found\nmake: *** [Makefile:2: test] Error 127'],
  ['nothing', '1 xfailed in 0.96s'],
  ['nothing', '1 spec, 0 failures, 1 pending spec'],
  ['nothing', 'Executed 1 test, with 1 test skipped and 0 failures (0 unexpected) in 0.1 seconds'],
  ['nothing', 'ok | 0 passed | 0 failed | 1 ignored (1ms)'],
  ['nothing', ' 0 pass\n 1 skip\n 0 fail'],
  ['nothing', '[  PASSED  ] 0 tests.\n[  SKIPPED ] 1 test, listed below:'],
  ['ran', '2 specs, 0 failures, 1 pending spec'],
  ['ran', '[  PASSED  ] 0 tests.\n[  PASSED  ] 3 tests.'],
  ['ran', '2 skipped rows, as expected'],
  ['nothing', 'running 1 test\ntest result: ok. 0 passed; 0 failed; 1 ignored'],
])('%s: %j', async (reading, output) => {
  expect(await readingOf(Readable.from([Buffer.from(output)]))).toBe(reading);
});

test.each([
  ...[
    'cargo-test',
    'go-test',
    'jest',
    'make-gcc-assert',
    'mocha',
    'node-test-spec-ansi',
    'node-test-tap',
    'pytest',
    'vitest',
  ].map((name) => [name, 'ran']),
  ...['cargo-compile-error', 'make-gcc-compile-ansi', 'tsc'].map((name) => [name, 'broken']),
])('the whole log of %s reads as %s', async (name, reading) => {
  expect(await readingOf(createReadStream(new URL(`../../cases/logs/${name}.log`, import.meta.url)))).toBe(reading);
});
