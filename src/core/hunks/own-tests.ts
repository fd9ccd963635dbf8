// Chooses the commands that count as a change's own tests.

import { appliesTo, type Check } from '../checks/checks.js';
import type { RegressionTest } from '../checks/proof.js';

export interface HunkTest extends Pick<Check, 'run' | 'cwd' | 'timeout' | 'report'> {
  /** The builds to run first. */
  builds?: Pick<Check, 'run' | 'cwd'>[];
  /** Setup commands that only this test needs. */
  setup?: string[];
  /** How many passing runs it takes to trust a flaky test. */
  repeats?: number;
}

interface TestSources {
  regression: RegressionTest | null | undefined;
  /** The implementer's quick command for the tests that it wrote. */
  testCommand: string | undefined;
  checks: Check[];
  changedFiles: string[];
}

const LINTS = /lint|format|fmt|style|type|clippy|\b(?:vet|ruff|mypy|tsc|prettier|biome|rubocop|docs?)\b/i;
const TESTS = /test|spec|\b(?:jest|mocha|ava|tape?|tox|nox|phpunit|e2e)\b/i;
const BUILDS = /build|compile/i;

/** Whether a check runs tests. A linter that fails without a hunk has not tested it. */
const runsTests = ({ name, run }: Check): boolean => TESTS.test(name) || (!LINTS.test(name) && TESTS.test(run));

function testsAmong(checks: Check[]): HunkTest[] {
  const isBuild = (check: Check): boolean => !runsTests(check) && BUILDS.test(`${check.name} ${check.run}`);
  const named = checks.filter(runsTests);
  const tests = named.length > 0 ? named : checks.filter((check) => !isBuild(check) && !LINTS.test(check.name));
  return tests.map((check) => ({ ...check, builds: checks.slice(0, checks.indexOf(check)).filter(isBuild) }));
}

/** The regression test, and then the implementer's command or else the checks that run tests. */
export function ownTests({ regression, testCommand, checks, changedFiles }: TestSources): HunkTest[] {
  const others = testCommand
    ? [{ run: testCommand }]
    : testsAmong(checks.filter((check) => appliesTo(check, changedFiles)));
  if (!regression) return others;
  const { run, setup, repeats } = regression;
  return [{ run, setup, repeats }, ...others.filter((test: HunkTest) => test.run !== run || test.cwd)];
}
