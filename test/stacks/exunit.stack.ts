import { expect, test } from 'vitest';
import { loadFailure, NONE, no, notKnown, YES } from '../unit/workspace/test-results/project.ts';
import { stack } from './stack.ts';

const FILES = {
  'mix.exs': 'defmodule Sum.MixProject do\nuse Mix.Project\ndef project, do: [app: :sum, version: "0.1.0"]\nend',
  'test/test_helper.exs': 'ExUnit.start()',
  'test/a_test.exs': `defmodule SumTest do
    use ExUnit.Case
    test "adds", do: :ok
    test "carries", do: assert(1 == 2, "one is not two")
    @tag :skip
    test "later", do: :ok
    describe "stored" do
      setup do: raise "no database"
      test "is read", do: :ok
    end
  end`,
};
const FAILED = { 'SumTest > test carries': 'failed', 'SumTest > test stored is read': 'setup' };

test('counts the tests and names the failures, or all of them with --trace', async () => {
  const { run } = await stack(FILES, { LANG: 'C.UTF-8' });
  const results = await run('mix test --color');
  expect(results).toMatchObject({
    runners: ['ExUnit'],
    runs: 1,
    counts: { passed: 1, failed: 2, skipped: 1 },
    finished: YES,
  });
  expect(results.outcomes).toEqual(FAILED);
  expect(results.messageOf('carries')).toContain('one is not two');
  const others = { 'SumTest > test adds': 'passed', 'SumTest > test later': 'skipped' };
  expect((await run('mix test --trace')).outcomes).toEqual({ ...FAILED, ...others });
});

test('tells apart the ways to run too little', async () => {
  const { run, write } = await stack(FILES, { LANG: 'C.UTF-8' });
  expect((await run('mix test --only nothing')).counts).toEqual(NONE);
  expect((await run('mix test --max-failures 1')).finished).toEqual(no('--max-failures'));
  const module = (body: string) => ({ 'test/a_test.exs': `defmodule SumTest do\nuse ExUnit.Case\n${body}\nend` });
  write(module('@tag :skip\ntest "later", do: :ok'));
  expect((await run('mix test')).counts).toEqual({ ...NONE, skipped: 1 });
  write(module('setup_all do: raise "no server"\ntest "adds", do: IO.puts("7 tests, 0 failures")'));
  expect((await run('mix test')).outcomes).toEqual({ 'SumTest > setup_all': 'setup' });
  write(module('test "prints", do: IO.puts("\\n7 tests, 0 failures")'));
  expect((await run('mix test')).counts).toEqual({ ...NONE, passed: 1 });
  write(module('test "halts", do: System.halt(0)'));
  expect((await run('mix test')).finished).toEqual(notKnown('ExUnit'));
  write(module('gone()'));
  expect((await run('mix test')).loadFailures).toEqual(loadFailure('test/a_test.exs', 'gone/0'));
});
