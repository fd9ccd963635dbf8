import { expect, test } from 'vitest';
import { loadFailure, NONE, no, notKnown, YES } from '../unit/workspace/test-results/project.ts';
import { stack } from './stack.ts';

const FILES = {
  'package.json': '{"scripts":{"test":"jest -i && echo done"}}',
  'a.test.js': `describe('sum', () => {
    it('adds', () => { process.stdout.write('Tests:       7 passed, 7 total\\n'); expect(process.argv).not.toContain('--json'); });
    it('adds', () => { throw Error('one is not two'); });
    it.skip('later', () => {});
    it.todo('some day');
    describe('stored', () => { beforeEach(() => { throw Error('no database'); }); it('is read', () => {}); });
  });`,
  'b.test.js': "require('./gone');",
};
const COUNTS = { passed: 1, failed: 2, skipped: 2 };

test.each(['npm test', 'jest --silent --colors'])('%s names every test', async (command) => {
  const results = await (await stack(FILES)).run(command);
  expect(results).toMatchObject({ runners: ['Jest'], runs: 1, exitCode: 1, counts: COUNTS, finished: YES });
  expect(results.outcomes).toEqual({
    'a.test.js > sum > adds': 'passed',
    'a.test.js > sum > adds (2)': 'failed',
    'a.test.js > sum > later': 'skipped',
    'a.test.js > sum > some day': 'skipped',
    'a.test.js > sum > stored > is read': 'setup',
  });
  expect(results.loadFailures).toEqual(loadFailure('b.test.js', './gone'));
  expect(results.log).toContain('one is not two');
});

test('is read when a script replaces NODE_OPTIONS', async () => {
  const results = await (await stack(FILES)).run('NODE_OPTIONS=--experimental-vm-modules jest');
  expect(results).toMatchObject({ runs: 1, counts: COUNTS, finished: YES });
  expect(results.tests.map(({ message }) => message).join()).toContain('one is not two');
  expect(results.loadFailures).toEqual(loadFailure('b.test.js', './gone'));
});

test('says when it stopped early', async () => {
  const { run, write } = await stack({ ...FILES, 'jest.config.js': 'module.exports = { bail: 1 };' });
  expect((await run('jest -i')).finished).toEqual(no('--bail'));
  write({ 'c.test.js': "it('exits', () => process.exit(0));" });
  expect((await run('jest c.test')).finished).toEqual(notKnown('Jest'));
});

test('tells no tests from only skipped ones', async () => {
  const { run } = await stack(FILES);
  expect((await run('jest nowhere --passWithNoTests')).counts).toEqual(NONE);
  expect(await run('jest a.test -t nothing')).toMatchObject({ counts: { ...NONE, skipped: 5 }, finished: YES });
});
