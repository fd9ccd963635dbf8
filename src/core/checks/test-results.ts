// What one run of a command says about its tests. The rules for proofs and checks read only this, not the log.

/** A three-valued answer. "Not known" never counts as yes. */
export type Answer = { is: 'yes' } | { is: 'no' | 'not-known'; why: string };

export interface TestCase {
  /** The same in every run of this test, and unique within a run: its file, suite or class, then its own name. */
  name: string;
  /** `skipped` covers to-do tests and expected failures too: they say nothing about the code. */
  outcome: 'passed' | 'failed' | 'skipped';
  /** The runner's message for a failure, shortened. */
  message?: string;
  /** It failed in a fixture or hook, so its own body never ran. */
  inSetup?: boolean;
  /** How many of its subtests failed, if several did and the runner lists them under this one name. */
  failedSubtests?: number | undefined;
}

export interface TestCounts {
  passed: number;
  failed: number;
  skipped: number;
}

/** A file, module or target that could not be built or loaded, so its tests never ran. */
export interface LoadFailure {
  name: string;
  message: string;
}

export interface TestResults {
  /** The test runners whose report or summary was understood, such as `pytest`. Empty when none was. */
  runners: string[];
  /** How many starts of a runner were understood. Two that cannot be told apart count as one. */
  runs: number;
  /** The tests that the runners named. A console summary may name only those that failed, or none. */
  tests: TestCase[];
  /**
   * The runners' own totals, without load failures. All are zero if they found no test. Null if no runner gave totals.
   */
  counts: TestCounts | null;
  loadFailures: LoadFailure[];
  /** Whether every test runner that was understood went through all of its tests, rather than stop at a failure. */
  finished: Answer;
}

/** Whether `tests` names every test that the runners counted. */
export function namesEveryTest({ tests, counts }: TestResults): boolean {
  return counts !== null && tests.length >= counts.passed + counts.failed + counts.skipped;
}
