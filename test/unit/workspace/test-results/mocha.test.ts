import { expect, test } from 'vitest';
import { loadFailure, NONE, no, notKnown, project, YES } from './project.ts';

const MIXED = `describe('sum', () => {
  it('adds', () => console.log('  7 passing (1ms)\\n  1 failing'));
  it('adds', () => { throw Error('one is not two'); });
  it.skip('later', () => {});
  describe('stored', () => { before(() => { throw Error('no database'); }); it('is read', () => {}); });
});`;

test('names every test, through a package script and whatever the reporter', async () => {
  const { run } = await project({ 'test/a.js': MIXED, 'package.json': '{"scripts":{"test":"mocha -R dot --color"}}' });
  const results = await run('npm test');
  expect(results).toMatchObject({ runners: ['Mocha'], runs: 1, exitCode: 2, finished: YES });
  expect(results.outcomes).toEqual({
    'test/a.js > sum > adds': 'passed',
    'test/a.js > sum > adds (2)': 'failed',
    'test/a.js > sum > later': 'skipped',
    'test/a.js > sum > stored > is read': 'setup',
  });
  expect(results.messageOf('adds (2)')).toBe('Error: one is not two');
  expect(results.log).toContain('one is not two');
});

test('sees a bail that only the configuration asks for', async () => {
  const { run } = await project({ 'test/a.js': MIXED, '.mocharc.yml': 'bail: true' });
  expect((await run('mocha')).finished).toEqual(no('--no-bail'));
  expect((await run('mocha --no-bail')).finished).toEqual(YES);
  expect((await run('NODE_OPTIONS= mocha')).finished).toEqual(notKnown('--no-bail'));
});

test('is read from the console when a script replaces NODE_OPTIONS', async () => {
  const results = await (await project({ 'test/a.js': MIXED })).run('NODE_OPTIONS= mocha');
  expect(results).toMatchObject({ counts: { passed: 1, failed: 2, skipped: 1 }, finished: YES });
  expect(results.messageOf('sum > adds')).toContain('one is not two');
});

test('tells apart no tests, only skipped ones, a file that does not load, and an early exit', async () => {
  const { run } = await project({
    'test/a.js': MIXED,
    'broken.js': "require('./gone');",
    'exits.js': "it('first', () => {}); it('exits', () => process.exit(0));",
  });
  expect(await run('mocha -g nothing')).toMatchObject({ exitCode: 0, counts: NONE });
  expect(await run('mocha nowhere')).toMatchObject({ exitCode: 1, counts: NONE });
  expect(await run('mocha -g later')).toMatchObject({ counts: { ...NONE, skipped: 1 }, finished: YES });
  expect((await run('mocha broken.js')).loadFailures).toEqual(loadFailure('the test files', './gone'));
  expect((await run('mocha exits.js')).finished.is).not.toBe('yes');
});
