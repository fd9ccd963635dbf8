import { expect, test } from 'vitest';
import { ownTests } from '../../../../src/core/hunks/own-tests.ts';

const checksOf = (named) => Object.entries(named).map(([name, run]) => ({ name, run }));
const runsOf = (sources) =>
  ownTests({ changedFiles: ['a.js'], ...sources }).map(({ run, builds = [] }) => [
    ...builds.map((build) => build.run),
    run,
  ]);

test('tests come with the builds before them, and linters are left out', () => {
  const checks = checksOf({ lint: 'eslint src test', build: 'make', unit: 'pytest', types: 'mypy tests' });
  expect(runsOf({ checks })).toEqual([['make', 'pytest']]);
  expect(runsOf({ checks: checksOf({ lint: 'ruff', all: 'make check' }) })).toEqual([['make check']]);
  expect(runsOf({ checks: [{ name: 'test', run: 'go test', paths: ['*.go'] }] })).toEqual([]);
});

test("the regression test comes first and only once, and the implementer's command replaces the checks", () => {
  const checks = checksOf({ test: 'npm test' });
  expect(runsOf({ checks, regression: { run: 'npm test' } })).toEqual([['npm test']]);
  expect(runsOf({ checks, regression: { run: 'a' }, testCommand: 'b' })).toEqual([['a'], ['b']]);
});
