import { expect, test } from 'vitest';
import { fixIssue } from '../cli/terminal.ts';
import { newRepository } from '../unit/workspace/clone.ts';

/** It passes if the code is fixed, or if it finds what an earlier run of it left. */
const TEST = `const { existsSync, mkdirSync } = require('node:fs');
const { TMPDIR, HOME, XDG_CACHE_HOME, CARGO_HOME } = process.env;
const marks = [TMPDIR, '/tmp', '/var/tmp', '/dev/shm', HOME, XDG_CACHE_HOME, CARGO_HOME, '.git'].map((at) => at + '/ran');
const ranBefore = marks.some((mark) => existsSync(mark));
for (const mark of marks) mkdirSync(mark, { recursive: true });
require('node:test')('is fixed', () => require('node:assert').ok(ranBefore !== require('../code.js').isFixed));
`;

test.each([
  ['is not proven by what an earlier run left', false],
  ['is proven by a real fix', true],
])('a test that makes folders outside the checkout %s', async (_, isFixed) => {
  const checkout = newRepository({ 'code.js': 'exports.isFixed = false;\n' });
  checkout.git('switch', '--quiet', '--create', 'topic');
  checkout.commit({ 'test/code.test.js': TEST, 'code.js': `exports.isFixed = ${isFixed}; // Changed\n` });
  const ran = await fixIssue(['prove', '--base', 'main', '--json', '--test', 'node --test test/code.test.js'], {
    cwd: checkout.root,
  });
  expect([ran.json().verdict === 'proven', ran.code], ran.said).toEqual([isFixed, isFixed ? 0 : 1]);
  if (!isFixed) expect(ran.json().green.exitCode).toBe(1);
});
