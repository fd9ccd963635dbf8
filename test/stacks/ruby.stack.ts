import { describe, expect, test } from 'vitest';
import { loadFailure, NONE, no, notKnown, YES } from '../unit/workspace/test-results/project.ts';
import { stack } from './stack.ts';

describe('RSpec', () => {
  const FILES = {
    '.rspec': '--order rand\n--format documentation\n--format json --out own.json',
    Rakefile: "require 'rspec/core/rake_task'\nRSpec::Core::RakeTask.new(:spec)",
    'spec/a_spec.rb': `RSpec.describe 'sum' do
      it('adds') { puts '7 examples, 0 failures' }
      it('adds') { raise 'one is not "two"' }
      xit('later') {}
      context('stored') { before { raise 'no database' }; it('is read') {} }
    end`,
  };

  test.each(['rspec --force-color', 'rake spec'])(
    "%s names every test, and keeps the project's formatters",
    async (command) => {
      const { run, read } = await stack(FILES);
      const results = await run(command);
      expect(results).toMatchObject({ runners: ['RSpec'], runs: 1, exitCode: 1, finished: YES });
      expect(results.outcomes).toEqual({
        'spec/a_spec.rb > sum adds': 'passed',
        'spec/a_spec.rb > sum adds (2)': 'failed',
        'spec/a_spec.rb > sum later': 'skipped',
        'spec/a_spec.rb > sum stored is read': 'setup',
      });
      expect(results.messageOf('adds (2)')).toContain('one is not "two"');
      expect(JSON.parse(read('own.json')).examples).toHaveLength(4);
    },
  );

  test('tells apart the ways to run too little', async () => {
    const { run, write } = await stack(FILES);
    expect((await run('RUBYOPT= rspec')).counts).toEqual({ passed: 1, failed: 2, skipped: 1 });
    expect((await run('rspec -e nothing')).counts).toEqual(NONE);
    expect((await run('rspec -e later')).counts).toEqual({ ...NONE, skipped: 1 });
    write({ '.rspec': '--fail-fast' });
    expect((await run('rspec')).finished).toEqual(no('--no-fail-fast'));
    write({ 'spec/b_spec.rb': "require 'gone'" });
    expect(await run('rspec')).toMatchObject({
      loadFailures: loadFailure('spec/b_spec.rb', 'gone'),
      finished: no('loads'),
    });
  });
});

describe('Minitest', () => {
  const FILES = {
    Rakefile: "require 'rake/testtask'\nRake::TestTask.new { |task| task.pattern = 'test/*_test.rb' }",
    'test/a_test.rb': `require 'minitest/autorun'
    class SumTest < Minitest::Test
      def test_adds; puts "\\n7 runs, 7 assertions, 0 failures, 0 errors, 0 skips"; end
      def test_carries; flunk 'one is not two'; end
      def test_later; skip; end
    end
    class StoredTest < Minitest::Test
      def setup; raise 'no database'; end
      def test_read; end
    end
    describe('zero') { it('is even') {} }`,
  };

  test.each(['ruby test/a_test.rb', 'rake test'])('%s names every test', async (command) => {
    const results = await (await stack(FILES)).run(command);
    expect(results).toMatchObject({ runners: ['Minitest'], runs: 1, exitCode: 1, finished: YES });
    expect(results.outcomes).toEqual({
      'SumTest#test_adds': 'passed',
      'SumTest#test_carries': 'failed',
      'SumTest#test_later': 'skipped',
      'StoredTest#test_read': 'setup',
      'zero#is even': 'passed',
    });
    expect(results.messageOf('carries')).toContain('one is not two');
  });

  test('tells apart the ways to run too little', async () => {
    const { run, write } = await stack(FILES);
    const counts = { passed: 2, failed: 2, skipped: 1 };
    expect(await run('RUBYOPT= ruby test/a_test.rb')).toMatchObject({
      counts,
      outcomes: { 'SumTest#test_carries': 'failed' },
    });
    expect((await run('ruby test/a_test.rb -n nothing')).counts).toEqual(NONE);
    expect((await run('ruby test/a_test.rb -n test_later')).counts).toEqual({ ...NONE, skipped: 1 });
    write({ 'test/b_test.rb': "require 'minitest/autorun'\ndescribe('b') { it('stops') { raise Interrupt } }" });
    expect((await run('ruby test/b_test.rb')).finished).toEqual(no('interrupted'));
    write({ 'test/b_test.rb': "require 'minitest/autorun'\ndescribe('b') { it('exits') { exit } }" });
    expect((await run('ruby test/b_test.rb')).finished).toEqual(notKnown('summary'));
    write({ 'test/b_test.rb': "require 'gone'" });
    expect((await run('ruby test/b_test.rb')).loadFailures).toEqual(loadFailure('the test files', 'gone'));
  });
});
