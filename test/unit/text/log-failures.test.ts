import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { unmatchedItems } from '../../../src/core/checks/check-comparison.ts';
import { digestLog } from '../../../src/text/log-digest.js';
import { caseFile, logCases } from './cases.js';

const newFailures = (after: string[], before: string[]) => unmatchedItems(after, before, (line) => line);

async function failuresOf(log: string): Promise<string[]> {
  return (await digestLog([log])).failures;
}

it('accounts for failures one for one', () => {
  expect(newFailures(['a', 'a', 'b', 'c'], ['c', 'a', 'd'])).toEqual(['a', 'b']);
});

describe.each(logCases)('$file', ({ file }) => {
  const log = caseFile(file);

  it('fails the same way in another checkout, with other timings, lines and passing tests', async () => {
    const rerun = log
      .replaceAll('/home/runner/work/demo/demo', '/tmp/checkout-x7Kq2')
      .replace(/\d+(?= ?m?s\b)/g, (digits) => `${digits}7`)
      .replace(/(?<=\.[a-z]{1,2}[:(]|not ok |line=|' \()\d+|\d+(?=\) |:33| pass)/g, (digits) => `${Number(digits) + 3}`)
      .replace(/^.*(?:✓|✔|PASS|\bok\b).*(?:error|FAILED).*\n/gm, '$&$&');
    const before = await failuresOf(log);
    expect(before).not.toEqual([]);
    expect(await failuresOf(rerun)).toEqual(before);
  });

  it('fails in a new way when another test or name is at fault, though the counts are the same', async () => {
    const other = log.replace(/half|Half|catalogue|taxRate|scale|items|mismatched/g, 'other');
    expect(newFailures(await failuresOf(other), await failuresOf(log))).not.toEqual([]);
  });
});

describe.each(['tap', 'spec'])('real runs of node:test with the %s reporter', (reporter) => {
  const passing = (name: string): string => `it('${name}', () => {});\n`;
  const failing = (name: string): string => `it('${name}', () => assert.equal(process.pid, import.meta.url));\n`;

  function run(tests: string): Promise<string[]> {
    const folder = mkdtempSync(join(tmpdir(), 'failures-'));
    try {
      const imports = "import assert from 'node:assert/strict';\nimport { describe, it } from 'node:test';\n";
      writeFileSync(join(folder, 'a.test.mjs'), `${imports}describe('suite', () => {\n${tests}});\n`);
      const options = { cwd: folder, encoding: 'utf8' } as const;
      return failuresOf(spawnSync(process.execPath, ['--test', `--test-reporter=${reporter}`], options).stdout);
    } finally {
      rmSync(folder, { recursive: true });
    }
  }

  it('tell an old failure from a new one', async () => {
    const base = await run(failing('case 1') + passing('case 2'));
    const added = async (tests: string): Promise<string> => newFailures(await run(tests), base).join('\n');
    expect(base).not.toEqual([]);
    expect(await added(passing('reports Error: FAILED') + failing('case 1') + passing('case 2'))).toBe('');
    expect(await added(failing('case 1') + failing('case 2'))).toContain('case 2');
    expect(await added(passing('case 1') + failing('case 2'))).toContain('case 2');
    expect(await added(failing('case 1') + failing('case 1'))).toContain('case 1');
    expect(await added('syntax error(')).not.toBe('');
  });
});

it('finds nothing to compare when a log says only that something failed', async () => {
  const log = 'sum is off\n[pool] error: closed\nmake: *** [Makefile:4: check] Error 1\nnpm error code 1\n';
  expect(await failuresOf(log)).toEqual([]);
});

it('notices a failure that only the summary, or an unknown tool, tells of', async () => {
  const base = await failuresOf('FAIL a\n1 failed, 5 passed');
  expect(newFailures(await failuresOf('FAIL a\n2 failed, 4 passed'), base)).toHaveLength(1);
  expect(newFailures(await failuresOf('FAIL a\n1 failed, 5 passed\nschema check failed'), base)).toHaveLength(1);
});

it('never matches another run once the list overflows', async () => {
  const log = Array.from({ length: 3000 }, (_, index) => `not ok ${index} - case ${index}\n`).join('');
  const [first, second] = [await failuresOf(log), await failuresOf(log)];
  expect(first).toHaveLength(2000);
  expect(newFailures(second, first)).toEqual([expect.stringContaining('too many failures')]);
});
