import { expect, test } from 'vitest';
import { loadFailure, NONE, notKnown, project, YES } from './project.ts';

const config = (more = '') => `export default { test: { globals: true, pool: 'threads', ${more} } };`;
const FILES = {
  'vitest.config.mjs': config(),
  'a.test.js': `describe('sum', () => {
    it('adds', () => console.log('      Tests  7 passed (7)'));
    it('adds', () => { throw Error('one is not two'); });
    it.skip('later', () => {});
    describe('stored', () => { beforeEach(() => { throw Error('no database'); }); it('is read', () => {}); });
  });`,
  'b.test.js': "import './gone.js';",
};

test('names every test', async () => {
  const results = await (await project(FILES)).run('FORCE_COLOR=1 vitest run');
  expect(results).toMatchObject({ runners: ['Vitest'], runs: 1, exitCode: 1, finished: YES });
  expect(results.outcomes).toEqual({
    'a.test.js > sum > adds': 'passed',
    'a.test.js > sum > adds (2)': 'failed',
    'a.test.js > sum > later': 'skipped',
    'a.test.js > sum > stored > is read': 'failed',
  });
  expect(results.loadFailures).toEqual(loadFailure('b.test.js', 'gone.js'));
  expect(results.log).toContain('one is not two');
});

test("leaves the project's reporters alone, and reads the console", async () => {
  const { run, read } = await project({
    ...FILES,
    'vitest.config.mjs': config("reporters: ['dot', 'junit'], outputFile: 'own.xml'"),
  });
  const results = await run('vitest run');
  expect(results).toMatchObject({ counts: { passed: 1, failed: 2, skipped: 1 }, finished: YES });
  expect(results.messageOf('a.test.js > sum > adds')).toContain('one is not two');
  expect(results.loadFailures).toEqual(loadFailure('b.test.js', 'gone.js'));
  expect(read('own.xml')).toContain('<testcase');
});

test('has not finished after a bail, or an error outside the tests', async () => {
  const { run, write } = await project({ ...FILES, 'vitest.config.mjs': config('bail: 1') });
  expect((await run('vitest run a.test')).finished).toMatchObject({ why: expect.stringContaining('`bail`') });
  write({
    'c.test.js': "it('leaks', async () => { Promise.reject(Error('late')); await new Promise(setImmediate); });",
  });
  expect((await run('vitest run c.test')).finished).toEqual(notKnown('outside any test'));
});

test('tells apart no tests, only skipped ones, and a failed beforeAll', async () => {
  const { run } = await project({
    ...FILES,
    'c.test.js': "describe('db', () => { beforeAll(() => { throw Error('no database'); }); it('reads', () => {}); });",
  });
  expect((await run('vitest run nowhere --passWithNoTests')).counts).toEqual(NONE);
  expect(await run('vitest run a.test -t nothing')).toMatchObject({ counts: { ...NONE, skipped: 4 }, finished: YES });
  expect((await run('vitest run c.test')).loadFailures).toEqual(loadFailure('c.test.js', 'no database'));
});
