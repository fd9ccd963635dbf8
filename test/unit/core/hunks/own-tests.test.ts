import { expect, test } from 'vitest';
import { ownTests } from '../../../../src/core/hunks/own-tests.ts';

const checksOf = (named) => Object.entries(named).map(([name, run]) => ({ name, run }));
const runsOf = (sources) =>
  ownTests({ changedFiles: ['a.js'], checkResults: [], ...sources }).map(({ run, builds = [] }) => [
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

test('a check is slow if it took ten seconds with its builds, also when the implementer gives it as its own command', () => {
  const checks = checksOf({ build: 'make', unit: 'pytest' });
  const speedOf = (seconds, testCommand?) => {
    const checkResults = Object.entries(seconds).map(([name, seconds]) => ({ name, seconds }));
    return ownTests({ changedFiles: ['a.js'], checks, checkResults, testCommand })[0].speed;
  };
  expect([speedOf({ build: 4, unit: 5 }), speedOf({ build: 5, unit: 5 }), speedOf({})]).toEqual([
    undefined,
    'slow',
    'not-known',
  ]);
  expect([speedOf({ unit: 60 }, 'pytest'), speedOf({ unit: 60 }, 'pytest a.py')]).toEqual(['slow', undefined]);
});
