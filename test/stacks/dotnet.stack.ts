import { expect, test } from 'vitest';
import { loadFailure, NONE, no, YES } from '../unit/workspace/test-results/project.ts';
import { SOLUTION, tests, VARIABLES } from './dotnet.ts';
import { stack } from './stack.ts';

test('names every test, and leaves no report in the tree', async () => {
  const { run, write, git } = await stack(
    {
      ...SOLUTION,
      ...tests(`public static void Adds() {} public static void Later() {}
        public static void Carries() { throw new Exception("one is not two"); }`),
    },
    VARIABLES,
  );
  const outcomes = { 'SumTests.Adds': 'passed', 'SumTests.Carries': 'failed', 'SumTests.Later': 'skipped' };
  for (const flags of ['', '--no-build -v q', '--no-build --logger "console;verbosity=normal"']) {
    const results = await run(`dotnet test ${flags}`);
    expect(results).toMatchObject({ runners: ['dotnet test'], runs: 1, exitCode: 1, finished: YES });
    expect(results.outcomes).toEqual(outcomes);
    expect(results.messageOf('Carries')).toBe('one is not two');
  }
  expect(git('status', '--porcelain')).toBe('');
  expect((await run('dotnet test --no-build --logger trx', { report: ['TestResults/*.trx'] })).outcomes).toEqual(
    outcomes,
  );
  expect((await run('dotnet test --no-build --filter Nothing')).counts).toEqual(NONE);
  expect((await run('dotnet test --no-build --filter Later')).counts).toEqual({ ...NONE, skipped: 1 });
  write(tests('public static void Exits() { Environment.Exit(0); }'));
  expect((await run('dotnet test')).finished).toEqual(no('aborted'));
  write(tests('public static void Adds() { Gone(); }'));
  expect((await run('dotnet test')).loadFailures).toEqual(loadFailure('Tests.cs', 'error CS0103'));
});
