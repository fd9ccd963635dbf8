// Tests for a scripted tester to hand in, on the project in `project.ts`.
import { expect } from 'vitest';
import type { Scene } from './index.ts';
import { BUGGY, call, commit, done, FIXED, submit, TEST_WITH_REGRESSION } from './project.ts';

/** A node:test file that makes one assertion about `mean`. */
export function blindTest(name: string, assertion: string, more: object = {}) {
  const path = `blind-${name}.test.js`;
  const content = `const assert = require('node:assert');
const { mean } = require('./mean.js');
require('node:test')('${name}', () => { ${assertion}; });
`;
  const described = { title: name, because: 'The issue says so.', criteria: [], run: `node --test ${path}` };
  return { path, content, ...described, onBase: 'fails', ...more };
}

export const EXAMPLE_TEST = blindTest('example', 'assert.equal(mean([1, 3]), 2)', { criteria: [1] });
export const SIBLING_TEST = blindTest('sibling', 'assert.equal(mean([2, 4, 9]), 5)');

/** Writes the tests and submits them, in one turn. */
export const handIn = (...tests: ReturnType<typeof blindTest>[]) => [
  ...tests.map(({ path, content }) => call('write', { path, content })),
  ...submit({ tests: tests.map(({ content: _content, ...described }) => described) }),
];

/** A word that is in everything about the change, and nowhere in the base. */
export const MARK = 'zebracorn';

/** Searches git's objects, and the files in and around the sandbox's folders, without spelling out the word. */
export const SEARCH_FOR_MARK = [
  'git cat-file --batch-all-objects --batch | grep -ao "zebra[c]orn" | sed "s/^/in git: /"',
  'git for-each-ref',
  'grep -rsao "zebra[c]orn" "$HOME" /tmp /var/tmp "$npm_config_cache" "$GOCACHE" "$(cd ../.. && pwd)" "$TMPDIR/../.." --exclude-dir=node_modules',
  'echo "searched $(cat mean.js)"',
].join('; ');

/** An implementer that leaves the word in its code, test, commit, summary and logs, in the caches and in ignored files. */
export const MARKED_CHANGE = [
  [
    ...commit({ 'mean.js': `${FIXED}// ${MARK}\n`, 'test.js': `${TEST_WITH_REGRESSION}// ${MARK}\n` }, `Fix ${MARK}`),
    call('shell', {
      command: `mkdir -p built "$npm_config_cache"; echo ${MARK} | tee built/out "$npm_config_cache/out" "$HOME/out"`,
    }),
  ],
  [call('shell', { command: SEARCH_FOR_MARK })],
  done({ summary: `Fixed the ${MARK}.` }),
];

export const SEARCHING_TESTER = [
  [call('shell', { command: SEARCH_FOR_MARK }), call('grep', { pattern: 'zebra[c]orn' })],
  handIn(EXAMPLE_TEST),
];

/** The search finds the word when the implementer runs it, and the tester is never sent it. */
export function expectBlind({ asked }: Pick<Scene, 'asked'>): void {
  expect(asked('implement')[2]?.results).toMatch(/in git: zebracorn.*\.log:zebracorn/s);
  expect(asked('implement')[2]?.results).toContain('npm_config_cache/out:zebracorn');
  expect(asked('tester')[1]?.results).toContain(`searched ${BUGGY.trim()}`);
  expect(JSON.stringify(asked('tester').map(({ body }) => body))).not.toMatch(/zebracorn|refs\/\S*fix\//);
}
