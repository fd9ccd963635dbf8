// Commands that run a.test.js, which fails, and b.test.js, which passes.
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { checkReachedEnd } from '../../../../src/workspace/checks/reached-end.ts';
import { resolveSteps } from '../../../../src/workspace/test-results/steps.ts';
import { resultsOf } from '../../core/checks/results.ts';
import { checkoutAt, type Files, temporaryFolder } from '../clone.ts';

interface Run {
  files?: Files;
  /** How often the runner was seen to start. */
  runs?: number;
  /** The line and the target that make names when it fails. */
  makeFailsAt?: string;
}

async function reachedEnd(command: string, { files = {}, runs = 1, makeFailsAt }: Run) {
  const { root, write } = checkoutAt(temporaryFolder());
  write({ 'sum.js': '', ...files, log: makeFailsAt ? `make: *** [Makefile:${makeFailsAt}] Error 1\n` : '' });
  const results = { ...resultsOf({ old: 'failed' }), runs };
  const run = { steps: await resolveSteps(command, root), results, logFile: join(root, 'log') };
  return checkReachedEnd(run, { list: [], totals: [], cutShort: undefined });
}

const [A, B] = ['node --test a.test.js', 'node --test b.test.js'];
const scripts = (all: object) => ({ files: { 'package.json': JSON.stringify({ scripts: all }) } });
const make = (Makefile: string, makeFailsAt: string) => ({ files: { Makefile }, makeFailsAt });

test.each<[string, Run]>([
  ['node --test', {}],
  [`${B} && ${A}`, { runs: 2 }],
  ['npm test', scripts({ pretest: 'node --check sum.js', test: 'node --test' })],
  ['make test', make('NODE = node\ntest: sum.js\n\t@echo testing\n\t$(NODE) --test\n\nclean:\n\trm x\n', '4: test')],
  ['make', make('.PHONY: all\nall: lint test\nlint:\n\ttrue\ntest:\n\tnode --test\n', '6: test')],
])('`%s` reaches its end', async (command, run) => {
  expect(await reachedEnd(command, run)).toEqual({ is: 'yes' });
});

const NOT_SEEN = 'was not seen to run';
const MAKE_STOPS = 'stops at the first command that fails';
const IN_TURN = "for (const f of 'ab') require('child_process').execSync('node --test ' + f + '.test.js');";

test.each<[string, string, Run]>([
  [`${A} && ${B}`, NOT_SEEN, {}],
  [`${A} && node --check sum.js`, NOT_SEEN, {}],
  ['npm test', NOT_SEEN, scripts({ test: `${A} && ${B}` })],
  ['make test', MAKE_STOPS, make(`test:\n\t${A}\n\t${B}\n`, '2: test')],
  ['make test', MAKE_STOPS, make(`test: a\n\t${B}\na:\n\t${A}\n`, '4: a')],
  ['make all', MAKE_STOPS, make(`all: a b\nb:\n\t${B}\na:\n\t${A}\n`, '5: a')],
  ['make b a', MAKE_STOPS, make(`b: a\n\t${B}\na:\n\t${A}\n`, '4: a')],
  ['node all.js', 'runs other programs', { files: { 'all.js': IN_TURN } }],
  [
    'sh all.sh',
    'is in a loop',
    { files: { 'all.sh': 'set -e\nfor file in *.test.js; do node --test "$file"; done\n' } },
  ],
  [
    'sh all.sh',
    'may have failed too',
    { files: { 'all.sh': `grep -q 2 sum.js || code=1\n${A} || code=1\nexit $code\n` } },
  ],
])('`%s` may not reach its end: %s (%#)', async (command, why, run) => {
  expect(await reachedEnd(command, run)).toEqual({ is: 'not-known', why: expect.stringContaining(why) });
});
