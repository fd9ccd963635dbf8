// Chooses the commands that count as a change's own tests.

import { appliesTo, type Check, type CheckResult } from '../checks/checks.js';
import type { RegressionTest } from '../checks/proof.js';

export interface HunkTest extends Pick<Check, 'run' | 'cwd' | 'timeout' | 'report'> {
  /** The builds to run first. */
  builds?: Pick<Check, 'run' | 'cwd'>[];
  /** Setup commands that only this test needs. */
  setup?: string[];
  /** How many passing runs it takes to trust a flaky test. */
  repeats?: number;
  /** Set for one of the checks, unless it is known to be quick. A slow check is never repeated for hunks. */
  speed?: 'slow' | 'not-known' | undefined;
}

/** A check that takes this long, with its builds, is slow. */
export const SLOW_TEST_MS = 10_000;

interface TestSources {
  regression: RegressionTest | null | undefined;
  /** The implementer's quick command for the tests that it wrote. */
  testCommand: string | undefined;
  checks: Check[];
  checkResults: Pick<CheckResult, 'name' | 'seconds'>[];
  changedFiles: string[];
}

const LINTS = /lint|format|fmt|style|type|clippy|\b(?:vet|ruff|mypy|tsc|prettier|biome|rubocop|docs?)\b/i;
const TESTS = /test|spec|\b(?:jest|mocha|ava|tape?|tox|nox|phpunit|e2e)\b/i;
const BUILDS = /build|compile/i;

/** Whether a check runs tests. A linter that fails without a hunk has not tested it. */
const runsTests = ({ name, run }: Check): boolean => TESTS.test(name) || (!LINTS.test(name) && TESTS.test(run));

function speedOf(checks: Check[], results: TestSources['checkResults']): HunkTest['speed'] {
  const seconds = checks.map((check) => results.find(({ name }) => name === check.name)?.seconds);
  const total = seconds.reduce((sum: number, each) => sum + (each ?? 0), 0);
  if (total * 1000 >= SLOW_TEST_MS) return 'slow';
  return seconds.includes(undefined) ? 'not-known' : undefined;
}

function testsAmong(checks: Check[], results: TestSources['checkResults']): HunkTest[] {
  const isBuild = (check: Check): boolean => !runsTests(check) && BUILDS.test(`${check.name} ${check.run}`);
  const named = checks.filter(runsTests);
  const tests = named.length > 0 ? named : checks.filter((check) => !isBuild(check) && !LINTS.test(check.name));
  return tests.map((check) => {
    const builds = checks.slice(0, checks.indexOf(check)).filter(isBuild);
    return { ...check, builds, speed: speedOf([...builds, check], results) };
  });
}

/** The regression test, and then the implementer's command or else the checks that run tests. */
export function ownTests({ regression, testCommand, checks, checkResults, changedFiles }: TestSources): HunkTest[] {
  const applicable = checks.filter((check) => appliesTo(check, changedFiles));
  // The implementer's command may be no more than one of the checks.
  const same = applicable.filter(({ run, cwd }) => run === testCommand && !cwd).slice(0, 1);
  const others = testCommand
    ? [{ run: testCommand, speed: speedOf(same, checkResults) }]
    : testsAmong(applicable, checkResults);
  if (!regression) return others;
  const { run, setup, repeats } = regression;
  return [{ run, setup, repeats }, ...others.filter((test: HunkTest) => test.run !== run || test.cwd)];
}
