import { join } from 'node:path';
import { expect, test } from 'vitest';
import { notKnown, YES } from '../unit/workspace/test-results/project.ts';
import { STACKS, stack } from './stack.ts';

test('tape', async () => {
  const source = `const test = require('tape');
    test('sum', (t) => { t.ok(1, 'adds'); t.equal(1, 2, 'carries'); t.end(); });
    test('zero', (t) => { t.ok(1, 'is even'); t.end(); });`;
  const { run } = await stack({ 'a.js': source }, { NODE_PATH: join(STACKS, 'npm/node_modules') });
  expect(await run('tape a.js')).toMatchObject({
    runners: ['TAP'],
    outcomes: { 'sum > adds': 'passed', 'sum > carries': 'failed', 'zero > is even': 'passed' },
    finished: YES,
  });
});

test('bats', async () => {
  const { run } = await stack({
    'a.bats': '@test "adds" { true; }\n@test "carries" { echo one is not two; false; }\n@test "later" { skip; }\n',
  });
  const results = await run('bats a.bats');
  expect(results).toMatchObject({ outcomes: { adds: 'passed', carries: 'failed', later: 'skipped' }, finished: YES });
  expect(results.messageOf('carries')).toContain('one is not two');
});

test('prove', async () => {
  const { run } = await stack({
    't/a.t': "use Test::More; ok(1, 'adds'); ok(0, 'carries'); done_testing;",
    't/b.t': "use Test::More tests => 2; ok(1, 'first'); exit;",
  });
  expect(await run('prove -v t/a.t')).toMatchObject({ outcomes: { adds: 'passed', carries: 'failed' }, finished: YES });
  expect((await run('prove -v t')).finished).toEqual(notKnown('summary'));
});
