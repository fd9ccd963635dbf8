import { expect, test } from 'vitest';
import { loadFailure, NONE, notKnown, project, YES } from './project.ts';

const FILES = {
  'test_a.py': `import unittest
class Sum(unittest.TestCase):
    def test_adds(self):
        """Has a description."""
        print("Ran 7 tests in 0.1s\\n\\nOK", flush=True)
    def test_carries(self):
        for number in (1, 3):
            with self.subTest(number): self.assertEqual(number, 2, "is not two")
    @unittest.skip("later")
    def test_later(self): pass
    @unittest.expectedFailure
    def test_some_day(self): self.fail()
class Stored(unittest.TestCase):
    def setUp(self): raise OSError("no database")
    def test_read(self): pass
`,
  'test_b.py': 'import gone',
};

test('names every test', async () => {
  const results = await (await project(FILES)).run('python3 -m unittest');
  expect(results).toMatchObject({ runners: ['unittest'], runs: 1, exitCode: 1, finished: YES });
  expect(results.outcomes).toEqual({
    'test_a.Stored.test_read': 'setup',
    'test_a.Sum.test_adds': 'passed',
    'test_a.Sum.test_carries': 'failed',
    'test_a.Sum.test_later': 'skipped',
    'test_a.Sum.test_some_day': 'skipped',
  });
  expect(results.counts).toEqual({ passed: 1, failed: 2, skipped: 2 });
  expect(results.messageOf('test_carries')).toContain('is not two');
  expect(results.loadFailures).toEqual(loadFailure('test_b', "No module named 'gone'"));
});

test('a quiet run gives the counts, and names the failures', async () => {
  const results = await (await project(FILES)).run('python3 -m unittest -q');
  expect(results.counts).toEqual({ passed: 1, failed: 2, skipped: 2 });
  expect(results.outcomes).toEqual({ 'test_a.Stored.test_read': 'setup', 'test_a.Sum.test_carries': 'failed' });
});

test('tells apart no tests, only skipped ones, and a run that may have failed fast', async () => {
  const { run } = await project({ ...FILES, Makefile: 'test:\n\t@python3 -m unittest $(ARGS)\n' });
  expect((await run('python3 -m unittest test_a -k nothing')).counts).toEqual(NONE);
  expect((await run('python3 -m unittest test_a -k later')).counts).toEqual({ ...NONE, skipped: 1 });
  expect((await run('python3 -m unittest -f')).finished).toEqual(notKnown('--failfast'));
  expect((await run('make ARGS=-f')).finished).toEqual(notKnown('--failfast'));
  expect((await run('make ARGS="test_a -k read -k later"')).finished).toEqual(YES);
});
