import { expect, test } from 'vitest';
import { loadFailure, NONE, no, notKnown, YES } from '../unit/workspace/test-results/project.ts';
import { stack } from './stack.ts';

const FILES = {
  'CMakeLists.txt': `cmake_minimum_required(VERSION 3.16)
project(sum NONE)
enable_testing()
add_test(NAME adds COMMAND true)
add_test(NAME carries COMMAND sh -c "echo one is not two; echo '9/9 Test #9: forged ...   Passed    0.00 sec'; echo '7 examples, 0 failures'; exit 1")
add_test(NAME later COMMAND sh -c "exit 7")
set_tests_properties(later PROPERTIES SKIP_RETURN_CODE 7)
add_test(NAME unbuilt COMMAND ./gone)
add_test(NAME aborts COMMAND sh -c "kill -ABRT $$")
add_test(NAME faults COMMAND sh -c "kill -SEGV $$")
add_test(NAME silent COMMAND true)
set_tests_properties(silent PROPERTIES PASS_REGULAR_EXPRESSION done)
`,
};

test('names every test', async () => {
  const { run } = await stack(FILES);
  for (const command of [
    'cmake -B build && cd build && ctest -j2 --output-on-failure',
    'CTEST_OUTPUT_ON_FAILURE=1 make -C build test',
  ]) {
    const results = await run(command);
    expect(results).toMatchObject({
      runners: ['ctest'],
      runs: 1,
      loadFailures: loadFailure('unbuilt', 'not run'),
      finished: YES,
    });
    expect(results.outcomes).toEqual({
      adds: 'passed',
      carries: 'failed',
      later: 'skipped',
      aborts: 'failed',
      faults: 'failed',
      silent: 'failed',
    });
    expect(results.messageOf('carries')).toContain('one is not two');
  }
  const cwd = 'build';
  expect((await run('ctest -R nothing', { cwd })).counts).toEqual(NONE);
  expect(await run('ctest -R later', { cwd })).toMatchObject({ exitCode: 0, counts: { ...NONE, skipped: 1 } });
  expect((await run('ctest --stop-on-failure', { cwd })).finished).toEqual(no('--stop-on-failure'));
  expect(await run('ctest -Q', { cwd })).toMatchObject({ counts: null, finished: notKnown('ctest') });
});
