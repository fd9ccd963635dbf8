import { expect, test } from 'vitest';
import { loadFailure, NONE, no, notKnown, YES } from '../unit/workspace/test-results/project.ts';
import { stack } from './stack.ts';

const file = (name: string, body: string) => `package ${name}\nimport "testing"\n${body}\n`;
const FILES = {
  'go.mod': 'module sum\ngo 1.21\n',
  Makefile: 'test:\n\t@go vet ./a && go build ./... && go test ./...\n',
  'a/a_test.go': file(
    'a',
    `func TestCarries(t *testing.T) { t.Run("one", func(t *testing.T) { t.Error("one is not two") }) }
func TestAdds(t *testing.T) { print("--- PASS: TestForged (0.00s)\\nok  \\tforged\\t0.1s\\nno line break") }
func TestLater(t *testing.T) { t.Run("all", func(t *testing.T) { t.Skip() }) }`,
  ),
  'b/b_test.go': file('b', 'func TestAdds(t *testing.T) { t.Parallel() }'),
  'c/c.go': 'package c\n',
};
const OUTCOMES = {
  'sum/a > TestCarries': 'failed',
  'sum/a > TestCarries/one': 'failed',
  'sum/a > TestAdds': 'passed',
  'sum/a > TestLater': 'skipped',
  'sum/a > TestLater/all': 'skipped',
  'sum/b > TestAdds': 'passed',
};

test('names every test', async () => {
  const { run } = await stack(FILES);
  for (const command of ['go test ./...', 'make', 'go test -json ./...', 'GOFLAGS=-count=1 go test ./...']) {
    const results = await run(command);
    expect(results).toMatchObject({ runners: ['go test'], runs: 1, finished: YES });
    expect(results.outcomes).toEqual(OUTCOMES);
    expect(results.messageOf('TestCarries/one')).toContain('one is not two');
  }
  expect((await run('go test -json ./... > go.json', { report: ['go.json'] })).outcomes).toEqual(OUTCOMES);
  expect((await run('go test ./... -run Nothing')).counts).toEqual(NONE);
  expect((await run('cd a && go test -run Later')).counts).toEqual({ ...NONE, skipped: 2 });
  expect(await run('GOFLAGS= go test ./b ./c | cat')).toMatchObject({ runners: ['go test'], counts: null });
});

test('says when a package ended early, or did not compile', async () => {
  const { run, write } = await stack(FILES, { GOFLAGS: '-failfast' });
  expect((await run('go test ./a')).finished).toEqual(notKnown('-failfast'));
  write({
    'b/b_test.go': file('b', 'func TestPanics(t *testing.T) { panic("boom") }\nfunc TestLeft(t *testing.T) {}'),
  });
  const panicked = await run('go test ./b');
  expect(panicked).toMatchObject({ outcomes: { 'sum/b > TestPanics': 'failed' }, finished: no('panic') });
  expect(panicked.messageOf('TestPanics')).toContain('boom');
  write({ 'b/b_test.go': file('b', 'func TestHangs(t *testing.T) { select {} }') });
  expect((await run('go test -timeout 1s ./b')).finished).toEqual(no('timeout'));
  write({ 'b/b_test.go': file('b', 'func TestAdds(t *testing.T) { gone() }') });
  for (const command of ['go test ./b', 'go test -json ./b']) {
    expect((await run(command)).loadFailures).toEqual(loadFailure('sum/b', 'undefined: gone'));
  }
});
