import { expect, test } from 'vitest';
import { loadFailure, NONE, no, notKnown, YES } from '../unit/workspace/test-results/project.ts';
import { FAILS, MIXED, MVN, OUTCOMES, PASSES, pom, testClass } from './java.ts';
import { stack } from './stack.ts';

test('names every test, and never reads the reports of an earlier run', async () => {
  const { run, write } = await stack({ 'pom.xml': pom('sum'), ...MIXED });
  for (const flags of ['-Dstyle.color=always', '-q']) {
    const results = await run(`${MVN} ${flags} test`);
    expect(results).toMatchObject({
      runners: ['Maven'],
      runs: 1,
      counts: { passed: 1, failed: 2, skipped: 1 },
      finished: YES,
    });
    expect(results.outcomes).toEqual(OUTCOMES);
    expect(results.messageOf('carries')).toContain('one is not two');
  }
  expect(await run(`${MVN} test -Dtest=SumTest#later`)).toMatchObject({ exitCode: 0, counts: { ...NONE, skipped: 1 } });
  expect((await run(`${MVN} test -Dtest=Nothing`)).counts).toEqual(NONE);
  expect((await run(`${MVN} test -DskipTests`)).counts).toEqual(NONE);
  expect((await run(`${MVN} test -Dsurefire.skipAfterFailureCount=1`)).finished).toEqual(
    notKnown('skipAfterFailureCount'),
  );
  write(testClass('SumTest', '@Test public void exits() { System.exit(0); }'));
  expect((await run(`${MVN} test`)).finished).toEqual(no('crashed'));
  write(testClass('SumTest', '@Test public void adds() { gone(); }'));
  expect(await run(`${MVN} test`)).toMatchObject({ tests: [], loadFailures: loadFailure('sum', 'cannot find symbol') });
});

test('has not finished when a module or a later goal was left', async () => {
  const { run, write } = await stack({
    'pom.xml': pom('all', '<packaging>pom</packaging><modules><module>a</module><module>b</module></modules>'),
    'a/pom.xml': pom('a'),
    'b/pom.xml': pom('b'),
    ...testClass('ATest', FAILS, 'a'),
    ...testClass('BTest', PASSES, 'b'),
  });
  expect((await run(`${MVN} test`)).finished).toEqual(no('--fail-at-end'));
  expect((await run(`${MVN} -q test`)).finished).toEqual(notKnown('-q'));
  const outcomes = { 'ATest.fails': 'failed', 'BTest.passes': 'passed' };
  expect(await run(`${MVN} --fail-at-end test`)).toMatchObject({ outcomes, finished: YES });

  const again = '<execution><id>again</id><phase>integration-test</phase><goals><goal>test</goal></goals></execution>';
  const plugin = `<plugin><artifactId>maven-surefire-plugin</artifactId><executions>${again}</executions></plugin>`;
  write({ 'a/pom.xml': pom('a', `<build><plugins>${plugin}</plugins></build>`) });
  expect((await run(`${MVN} -pl a integration-test`)).finished).toEqual(notKnown('later goals'));
});
