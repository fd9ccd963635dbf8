import { join } from 'node:path';
import { expect, test } from 'vitest';
import { loadFailure, NONE, no, notKnown, YES } from '../unit/workspace/test-results/project.ts';
import { FAILS, MIXED, OUTCOMES, PASSES, testClass } from './java.ts';
import { STACKS, stack } from './stack.ts';

const GRADLE = `${join(STACKS, 'gradle/bin/gradle')} --offline --no-daemon`;
const VARIABLES = { JAVA_HOME: join(STACKS, 'gradle/lib/jvm') };
const BUILD = `plugins { id 'java' }
dependencies { testImplementation files('/usr/share/java/junit4.jar', '/usr/share/java/hamcrest.jar') }`;

test('names every test, and never reads the reports of an earlier run', async () => {
  const { run, write } = await stack({ 'build.gradle': BUILD, ...MIXED }, VARIABLES);
  const results = await run(`${GRADLE} -q test`);
  expect(results).toMatchObject({ runners: ['Gradle'], runs: 1, finished: YES });
  expect(results.outcomes).toEqual(OUTCOMES);
  expect(results.messageOf('carries')).toContain('one is not two');
  expect(await run(`${GRADLE} -q test --tests SumTest.later`)).toMatchObject({
    counts: { ...NONE, skipped: 1 },
    finished: YES,
  });
  expect((await run(`${GRADLE} test --tests Nothing`)).counts).toEqual(NONE);
  expect((await run(`${GRADLE} test --fail-fast`)).finished).toEqual(no('--fail-fast'));
  write(testClass('SumTest', '@Test public void exits() { System.exit(3); }'));
  expect((await run(`${GRADLE} test`)).finished).toEqual(notKnown('a reason other than its tests'));
  write(testClass('SumTest', '@Test public void adds() { gone(); }'));
  const loadFailures = loadFailure(':compileTestJava', 'cannot find symbol');
  expect(await run(`${GRADLE} test`)).toMatchObject({ tests: [], loadFailures });
});

test('has not finished without --continue when another project has tests', async () => {
  const files = { 'settings.gradle': "include 'a', 'b'", 'a/build.gradle': BUILD, 'b/build.gradle': BUILD };
  const { run } = await stack(
    { ...files, ...testClass('ATest', FAILS, 'a'), ...testClass('BTest', PASSES, 'b') },
    VARIABLES,
  );
  expect((await run(`${GRADLE} test`)).finished).toEqual(notKnown('--continue'));
  const outcomes = { 'ATest.fails': 'failed', 'BTest.passes': 'passed' };
  expect(await run(`${GRADLE} --console=rich test --continue`)).toMatchObject({ outcomes, finished: YES });
});
