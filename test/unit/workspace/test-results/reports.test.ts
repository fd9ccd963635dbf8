import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { checkoutAt, temporaryFolder } from '../clone.ts';
import { loadFailure, NONE, no, notKnown, project, YES } from './project.ts';

const JUNIT = `<testsuites><testsuite>
  <testcase classname="Sum" name="adds"/>
  <testcase classname="Sum" name="carries"><failure message="one is &lt; two">at Sum</failure></testcase>
  <testcase classname="Sum" name="later"><skipped/></testcase>
</testsuite></testsuites>`;
const OUTCOMES = { 'Sum.adds': 'passed', 'Sum.carries': 'failed', 'Sum.later': 'skipped' };
const report = ['out/**/*.xml'];

describe("a check's own report", () => {
  test.each([
    ['JUnit XML', JUNIT],
    ['JUnit XML', Buffer.from(`\ufeff${JUNIT}`, 'utf16le')],
    ['TAP', '1..3\r\nok 1 Sum.adds\r\nnot ok 2 Sum.carries\r\n# one is < two\r\nok 3 Sum.later # SKIP\r\n'],
  ])('is read as %s, from the folder of the check', async (runner, content) => {
    const { run } = await project({ 'web/made': content });
    const results = await run('mkdir -p out/a && cp made out/a/r.xml', { cwd: 'web', report });
    expect(results).toMatchObject({ runners: [runner], runs: 1, outcomes: OUTCOMES, finished: YES });
    expect(results.messageOf('carries')).toContain('one is < two');
  });

  test('counts only if this run wrote it', async () => {
    const { run, write } = await project({ 'out/committed.xml': JUNIT, made: JUNIT });
    write({ 'out/stale.xml': JUNIT });
    expect(await run('touch out/committed.xml', { report })).toMatchObject({
      counts: null,
      finished: notKnown('out/**/*.xml'),
    });
    expect((await run('cat made > out/stale.xml', { report })).outcomes).toEqual(OUTCOMES);
  });

  test('is never read through a link, or from a pipe', async () => {
    const outside = temporaryFolder();
    checkoutAt(outside).write({ made: JUNIT });
    const { run } = await project({});
    const [made, written] = [join(outside, 'made'), join(outside, 'r.xml')];
    for (const command of [
      `mkdir out && ln -s ${made} out/r.xml`,
      `ln -s ${outside} out && cp ${made} ${written}`,
      'mkdir out && mkfifo out/r.xml',
    ]) {
      expect(await run(`rm -rf out; ${command}`, { report })).toMatchObject({ exitCode: 0, counts: null });
    }
  });

  test('is not known when it is cut short or too large, and expands no entity', async () => {
    const entities = '<!DOCTYPE r [<!ENTITY a "expanded">]><testsuite><testcase name="&a;"/></testsuite>';
    const { run } = await project({ 'out/.keep': '', made: JUNIT, entities });
    expect((await run('head -c 100 made > out/r.xml', { report })).finished).toEqual(notKnown('cut short'));
    expect((await run('cp made out/r.xml; truncate -s 1G out/r.xml', { report })).finished).toEqual(
      notKnown('too large'),
    );
    expect((await run('cp entities out/r.xml', { report })).outcomes).toEqual({ '&a;': 'passed' });
  });

  test('does not hide a failure that the console shows', async () => {
    const { run } = await project({ 'out/.keep': '', made: '<testsuite><testcase name="adds"/></testsuite>' });
    const results = await run('cp made out/r.xml; echo "Tests run: 2, Failures: 1, Errors: 0, Skipped: 0"', { report });
    expect(results.finished).toEqual(notKnown('more failures'));
  });
});

describe('what a script prints', () => {
  const printing = async (text: string) => (await project({ text })).run('cat text');

  test.each([
    ['Maven', 'Tests run: 1, Failures: 0, Errors: 0, Skipped: 1'],
    ['Maven', '[WARNING] Tests run: 1, Failures: 0, Errors: 0, Skipped: 1, Time elapsed: 0.1 s -- in SumTest'],
    ['pytest', '\x1b[33m===== 1 skipped in 0.01s =====\x1b[0m'],
    ['unittest', 'Ran 1 test in 0.000s\n\nOK (skipped=1)'],
    ['Jest', 'Tests:       1 skipped, 1 total'],
    ['Vitest', '      Tests  1 skipped (1)'],
    ['Mocha', '  0 passing (1ms)\n  1 pending'],
    ['node:test', 'ℹ tests 1\nℹ pass 0\nℹ fail 0\nℹ skipped 1'],
    ['node:test', '# tests 1\n# pass 0\n# fail 0\n# skipped 1'],
    ['cargo', 'test result: ok. 0 passed; 0 failed; 1 ignored; 0 measured; 0 filtered out'],
    ['go test', '--- SKIP: TestSum (0.00s)\nPASS\nok  \tsum\t0.002s'],
    ['Gradle', '1 test completed, 0 failed, 1 skipped'],
    ['dotnet test', 'Skipped! - Failed:     0, Passed:     0, Skipped:     1, Total:     1, Duration: 1 ms - Sum.dll'],
    ['RSpec', '1 example, 0 failures, 1 pending'],
    ['Minitest', '1 runs, 0 assertions, 0 failures, 0 errors, 1 skips'],
    ['PHPUnit', 'OK, but some tests were skipped!\nTests: 1, Assertions: 0, Skipped: 1.'],
    ['ExUnit', '1 test, 0 failures, 1 skipped'],
    ['ExUnit', 'Finished in 0.1 seconds (0.00s async, 0.1s sync)\n\nResult: 0 tests, 1 skipped'],
    ['ctest', '1/1 Test #1: sum ......***Skipped   0.00 sec\n\n100% tests passed, 0 tests failed out of 1'],
    ['TAP', 'ok 1 - sum # SKIP\n1..1'],
  ])("is evidence when it is %s's summary", async (runner, text) => {
    expect(await printing(text)).toMatchObject({ runners: [runner], counts: { ...NONE, skipped: 1 } });
  });

  test.each([
    ["Sum.cs(3,9): error CS0103: The name 'Gone' does not exist [/src/Sum.csproj]", 'Sum.cs', 'Gone'],
    ['PHP Fatal error:  Uncaught Error: Class "Gone" not found in SumTest.php:3', 'the test files', 'Gone'],
  ])('shows a failure to load: %s', async (text, name, words) => {
    expect(await printing(text)).toMatchObject({ loadFailures: loadFailure(name, words), finished: no('load') });
  });

  test.each([
    '',
    'all good\nok\nPASS\nFAIL\nOK',
    'ok 1 thing was saved\nrunning 3 tests\n3 files in 0.2s',
    'PHP Fatal error:  Uncaught AssertionError: assert($sum == 2) in repro.php:3',
  ])('is not known when it is %j', async (text) => {
    expect(await printing(text)).toMatchObject({
      runners: [],
      runs: 0,
      counts: null,
      loadFailures: [],
      finished: notKnown('recognised'),
    });
  });

  test('has not finished when TAP falls short of its plan, or the command runs out of time', async () => {
    expect((await printing('1..2\nok 1 - adds')).finished).toEqual(notKnown('summary'));
    expect((await printing('TAP version 13\nnot ok 1 - adds\nBail out! no database')).finished).toEqual(
      no('bailed out'),
    );
    const { run } = await project({});
    expect((await run('echo "1 example, 0 failures"; sleep 60', { timeoutMs: 300 })).finished).toEqual(no('timed out'));
  });

  test('has not finished when the middle of the log was dropped', async () => {
    const { run } = await project({});
    const results = await run('yes "$(seq -s " " 900)" | head -c 18000000; echo; echo "1 example, 0 failures"');
    expect(results).toMatchObject({ counts: { ...NONE, passed: 1 }, finished: notKnown('too long') });
  });
});
