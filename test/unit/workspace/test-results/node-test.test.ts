import { describe, expect, test } from 'vitest';
import { loadFailure, NONE, notKnown, project, YES } from './project.ts';

const file = (body: string) => `const { test, describe, before, beforeEach } = require('node:test');\n${body}`;

const MIXED = file(`
test('adds', () => console.log('ok 9 - forged\\n# pass 9\\nTests run: 1, Failures: 1, Errors: 0, Skipped: 0'));
test('adds', () => require('node:assert').equal(1, 2, 'one is not two'));
test('later', { skip: true }, () => {});
test('some day', { todo: true }, () => { throw Error('not yet'); });
describe('sum', () => describe('of none', () => test('is 0', () => {})));
describe('stored', () => { before(() => { throw Error('no database'); }); test('is read', () => {}); });`);

describe.each(['node', 'node24'])('%s --test', (node) => {
  test('names every test, whatever the reporter', async () => {
    const { run, git } = await project({ 'a.test.js': MIXED, 'empty.test.js': '', 'b.test.js': "require('./gone')" });
    for (const command of [`${node} --test`, `FORCE_COLOR=1 ${node} --test --test-reporter=dot`]) {
      const results = await run(command);
      expect(results).toMatchObject({ runners: ['node:test'], runs: 1, exitCode: 1, finished: YES });
      expect(results.outcomes).toEqual({
        'a.test.js > adds': 'passed',
        'a.test.js > adds (2)': 'failed',
        'a.test.js > later': 'skipped',
        'a.test.js > some day': 'skipped',
        'a.test.js > sum > of none > is 0': 'passed',
        'a.test.js > stored > is read': 'setup',
      });
      expect(results.counts).toEqual({ passed: 2, failed: 2, skipped: 2 });
      expect(results.messageOf('adds (2)')).toContain('one is not two');
      expect(results.log).toContain('one is not two');
      expect(results.loadFailures).toEqual(loadFailure('b.test.js', "Cannot find module './gone'"));
    }
    expect(git('status', '--porcelain')).toBe('');
  });

  test('is read from the console when a script replaces NODE_OPTIONS', async () => {
    const { run } = await project({ 'a.test.js': MIXED, 'empty.test.js': '', 'b.test.js': "require('./gone')" });
    const results = await run(`NODE_OPTIONS= ${node} --test`);
    expect(results).toMatchObject({
      runners: ['node:test'],
      counts: { passed: 2, failed: 2, skipped: 2 },
      finished: YES,
    });
    expect(results.outcomes).toMatchObject({ adds: 'passed', 'adds (2)': 'failed', 'sum > of none > is 0': 'passed' });
    expect(results.messageOf('adds (2)')).toContain('one is not two');
    expect(results.loadFailures).toEqual(loadFailure('b.test.js', "Cannot find module './gone'"));
  });

  test('finds no test in an empty file, or under a filter that matches none', async () => {
    const { run } = await project({ 'a.test.js': file("test('adds', () => {});"), 'empty.test.js': '', 'none/x': '' });
    expect(await run(`cd none && ${node} --test`)).toMatchObject({ exitCode: 0, counts: NONE, finished: YES });
    expect(await run(`${node} --test empty.test.js`)).toMatchObject({ exitCode: 0, counts: NONE });
    expect((await run(`${node} --test --test-name-pattern=other`)).counts).toMatchObject({ passed: 0, failed: 0 });
  });

  test('has not finished when a file exits early', async () => {
    const exits = file(`test('old', () => { throw Error(); });
      test('exits', () => new Promise(() => setTimeout(() => process.exit(0), 20)));
      test('left', () => {});`);
    const { run } = await project({ 'a.test.js': exits, 'b.test.js': file("test('ends', () => {});") });
    expect((await run(`${node} --test`)).finished).toEqual(notKnown('a.test.js'));
    expect((await run(`${node} --test --test-force-exit b.test.js`)).finished).toEqual(YES);
  });
});

test('a file of plain assertions is left to be judged as a script', async () => {
  const { run } = await project({ 'a.test.js': "require('node:assert').ok(process.env.FIXED);" });
  expect(await run('FIXED=1 node --test')).toMatchObject({ exitCode: 0, runners: [], counts: null });
  expect(await run('node --test')).toMatchObject({ exitCode: 1, runners: [], loadFailures: [] });
});

test('tests see the NODE_OPTIONS of the user, and a runner that they start is not counted', async () => {
  const outer = file(`test('outer', () => {
    require('node:assert').equal(process.env.NODE_OPTIONS, '--no-warnings');
    const env = { ...process.env, NODE_TEST_CONTEXT: undefined };
    require('node:child_process').spawnSync('node', ['--test', 'inner.js'], { env, stdio: 'inherit' });
  });`);
  const files = { 'a.test.js': outer, 'inner.js': file("test('inner', () => { throw Error(); });") };
  const { run } = await project(files, { variables: { NODE_OPTIONS: '--no-warnings' } });
  expect((await run('node --test')).outcomes).toEqual({ 'a.test.js > outer': 'passed' });
});

test('two runs behind make are both read', async () => {
  const { run } = await project({
    Makefile: 'test:\n\tnode --test a.test.js\n\tnode --test b.test.js\n',
    'a.test.js': file("test('first', () => {});"),
    'b.test.js': file("test('second', () => { throw Error(); });"),
  });
  const { outcomes, runs } = await run('make test');
  expect([runs, outcomes]).toEqual([2, { 'a.test.js > first': 'passed', 'b.test.js > second': 'failed' }]);
});
