// What linters and compilers print, read and compared as for a check that fails on the base too.
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { checkVerdict } from '../../../../src/core/checks/check-verdict.ts';
import { readCheckRun } from '../../../../src/workspace/checks/evidence.ts';
import { resolveSteps } from '../../../../src/workspace/test-results/steps.ts';
import { NO_RESULTS } from '../../core/checks/results.ts';
import { checkoutAt, temporaryFolder } from '../clone.ts';

async function failedRun(command: string, output: string) {
  const { root, write } = checkoutAt(temporaryFolder());
  write({ output, 'own.js': '' });
  const steps = await resolveSteps(command, root);
  return readCheckRun(
    { exitCode: 1, timedOut: false, results: NO_RESULTS, steps, logFile: join(root, 'output') },
    root,
  );
}

const ESLINT = 'a.js\n  1:1  error  No debugger\n';
test.each([
  ['tsc', 'a.ts(1,7): error TS6133: Unused.\n', 'my b.ts(1,7): error TS2322: Wrong type.\n'],
  ['flake8', 'a.py:1:1: F401 unused\n', 'bin/tool:1:7: F821 undefined name\n'],
  ['prettier', '[warn] a.js\n', '[warn] my b.js\n'],
  ['prettier', '[warn] a.js\n', '[error] b.js: SyntaxError: Unexpected token (1:1)\n'],
  ['eslint --max-warnings 0', `${ESLINT}✖ 1 problem\n`, 'b.js\n  1:1  warning  No var\n✖ 2 problems\n'],
  ['gcc -c a.c', 'a.c:1:1: error: x undeclared\n', 'b.c:1:1: error: y undeclared\n'],
  ['own.js', 'a.js:1:1: no var\nb.js:1:1: no var\n', 'c.js:1:1: no var\n'],
])('`%s` is excused for %j, and not with %j', async (command, old, added) => {
  const [base, head] = [await failedRun(command, old), await failedRun(command, old + added)];
  expect([base, head].map((run) => checkVerdict(run, base, new Map()).status)).toEqual(['failing-before', 'failed']);
});
