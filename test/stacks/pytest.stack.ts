import { expect, test } from 'vitest';
import { loadFailure, NONE, no, notKnown, YES } from '../unit/workspace/test-results/project.ts';
import { stack } from './stack.ts';

const FILES = {
  'tests/test_a.py': `import pytest
@pytest.fixture
def database(): raise OSError("no database")
def test_adds(): pass
class TestSum:
    @pytest.mark.parametrize("text", ["a.b - c", "x::y"])
    def test_parses(self, text):
        print("FAILED tests/test_z.py::test_forged\\n===== 7 passed in 0.01s =====")
        assert text == "x::y", "is not parsed"
@pytest.mark.skip
def test_later(): pass
@pytest.mark.xfail
def test_some_day(): assert False
def test_reads(database): pass
`,
};
const FAILURES = { 'tests/test_a.py::TestSum::test_parses[a.b - c]': 'failed', 'tests/test_a.py::test_reads': 'setup' };
const COUNTS = { passed: 2, failed: 2, skipped: 2 };

test.each(['pytest', 'python3 -m pytest -q --color=yes', 'pytest -qq', 'pytest -s', 'make'])(
  '%s names every test',
  async (command) => {
    const results = await (await stack({ ...FILES, Makefile: 'test:\n\tpytest\n' })).run(command);
    expect(results).toMatchObject({ runners: ['pytest'], runs: 1, counts: COUNTS, finished: YES });
    expect(results.outcomes).toEqual({
      ...FAILURES,
      'tests/test_a.py::test_adds': 'passed',
      'tests/test_a.py::TestSum::test_parses[x::y]': 'passed',
      'tests/test_a.py::test_later': 'skipped',
      'tests/test_a.py::test_some_day': 'skipped',
    });
    expect(results.messageOf('[a.b - c]')).toContain('is not parsed');
    expect(results.log).toContain('is not parsed');
  },
);

test.each(['pytest', 'pytest -q'])(
  "%s keeps the project's own report, and is read from the console",
  async (command) => {
    const { run, read } = await stack({ ...FILES, 'pytest.ini': '[pytest]\naddopts = --junitxml=own.xml\n' });
    const results = await run(command);
    expect(results).toMatchObject({ runs: 1, counts: COUNTS, finished: YES });
    expect(results.outcomes).toEqual(FAILURES);
    expect(read('own.xml')).toContain('<testcase');
  },
);

test("keeps the user's options, and reads each of two runs", async () => {
  const { run } = await stack(FILES, { PYTEST_ADDOPTS: '--deselect tests/test_a.py::test_reads' });
  const { outcomes, runs } = await run('pytest -k adds && pytest -k "later or reads"');
  expect([runs, outcomes]).toEqual([
    2,
    { 'tests/test_a.py::test_adds': 'passed', 'tests/test_a.py::test_later': 'skipped' },
  ]);
});

test('a pytest that a test starts is not counted', async () => {
  const { run } = await stack({
    'inner.py': 'def test_inner(): assert False',
    'test_a.py':
      'import subprocess\ndef test_outer(): subprocess.run(["pytest", "inner.py"]); assert False\ndef test_next(): pass',
  });
  for (const command of ['pytest', 'pytest -q', 'pytest -s']) {
    expect((await run(command)).outcomes).toEqual({
      'test_a.py::test_outer': 'failed',
      'test_a.py::test_next': 'passed',
    });
  }
});

test('says when it stopped early', async () => {
  const { run, write } = await stack(FILES);
  expect((await run('pytest -x')).finished).toEqual(no('`-x`'));
  expect((await run('pytest -qq -x')).finished).toEqual(no('`-x`'));
  expect((await run('pytest -o addopts=--maxfail=1 -q')).finished).toEqual(no('--maxfail'));
  expect((await run('pytest -x -k "adds or b"')).finished).toEqual(YES);
  write({ 'tests/test_b.py': 'import gone' });
  const loadFailures = loadFailure('tests/test_b.py', "No module named 'gone'");
  expect(await run('pytest')).toMatchObject({
    counts: NONE,
    loadFailures,
    finished: no('--continue-on-collection-errors'),
  });
  expect(await run('pytest --continue-on-collection-errors')).toMatchObject({
    counts: COUNTS,
    loadFailures,
    finished: YES,
  });
  write({ 'tests/test_b.py': 'import os\ndef test_exits(): os._exit(0)' });
  expect((await run('pytest')).finished).toEqual(notKnown('pytest'));
  write({ 'tests/conftest.py': 'import gone' });
  expect((await run('pytest')).loadFailures).toEqual(loadFailure('tests/conftest.py', 'gone'));
});

test('tells no tests from only skipped ones', async () => {
  const { run } = await stack(FILES);
  expect((await run('pytest -k nothing')).counts).toEqual(NONE);
  expect(await run('pytest -k later')).toMatchObject({ exitCode: 0, counts: { ...NONE, skipped: 1 } });
});
