import { expect, test } from 'vitest';
import { loadFailure, NONE, no, notKnown, YES } from '../unit/workspace/test-results/project.ts';
import { stack } from './stack.ts';

const testClass = (body: string) => ({
  'tests/SumTest.php': `<?php namespace App;\nclass SumTest extends \\PHPUnit\\Framework\\TestCase {\n${body}\n}`,
});
const FILES = {
  Makefile: 'test:\n\t@phpunit tests\n',
  ...testClass(`static function numbers() { return [[1], [2]]; }
    /** @dataProvider numbers */
    function testCarries($number) { $this->assertSame(2, $number, 'is not two'); }
    function testLater() { $this->markTestSkipped(); }
    function testAdds() {}`),
};
const FAILED = { 'App\\SumTest::testCarries with data set #0': 'failed' };
const COUNTS = { passed: 2, failed: 1, skipped: 1 };

test.each(['phpunit --colors=always tests', 'phpunit --testdox tests'])('%s names every test', async (command) => {
  const results = await (await stack(FILES)).run(command);
  expect(results).toMatchObject({ runners: ['PHPUnit'], runs: 1, exitCode: 1, counts: COUNTS, finished: YES });
  expect(results.outcomes).toEqual({
    ...FAILED,
    'App\\SumTest::testCarries with data set #1': 'passed',
    'App\\SumTest::testLater': 'skipped',
    'App\\SumTest::testAdds': 'passed',
  });
  expect(results.messageOf('#0')).toContain('is not two');
});

test('tells apart the ways to run too little', async () => {
  const { run, write } = await stack(FILES);
  expect(await run('make')).toMatchObject({ counts: COUNTS, outcomes: FAILED, finished: YES });
  expect((await run('phpunit --filter Nothing tests')).counts).toEqual(NONE);
  expect((await run('phpunit --filter Later tests')).counts).toEqual({ ...NONE, skipped: 1 });
  write({ 'phpunit.xml': '<phpunit stopOnFailure="true" />' });
  expect((await run('make')).finished).toEqual(no('--stop-on-failure'));
  expect((await run('phpunit --testdox tests')).finished).toEqual(notKnown('--stop-on-failure'));
  write(testClass('function testPrints() { fwrite(STDOUT, "\\nOK (7 tests, 7 assertions)\\n"); $this->fail(); }'));
  expect((await run('phpunit tests')).counts).toEqual({ ...NONE, failed: 1 });
  write(testClass('function testExits() { exit(0); }'));
  expect((await run('phpunit tests')).finished).toEqual(notKnown('summary'));
  write({ 'tests/SumTest.php': '<?php class SumTest extends Gone {}' });
  expect((await run('make')).loadFailures).toEqual(loadFailure('the test files', 'Class "Gone" not found'));
});
