// The tests that the tester writes without seeing the change, and the rules for what their runs show.

import { z } from 'zod';
import { text } from '../bounded-text.js';
import { Stored } from '../store.js';

export const MAX_BLIND_TESTS = 12;
export const MAX_BLIND_TEST_LENGTH = 5000;

/** What the tester says about one test. The test itself is the file at `path`. */
export const TestDescription = z.object({
  title: text(140).describe('The behaviour that it checks, as a statement.'),
  because: text(600).describe(
    "Why that behaviour is required: the issue's or the maintainer's words, quoted, or the doc, test or caller that relies on it.",
  ),
  criteria: z.array(z.int().min(1)).max(20).describe('The numbers of the criteria that it checks. Often none.'),
  path: text(200).describe('A new file that you wrote in the checkout.'),
  run: text(600).describe("A bash command, from the checkout's root, that runs this file and no other test."),
  onBase: z
    .enum(['fails', 'passes', 'cannot-load'])
    .describe('What it does on this checkout. `cannot-load` is for a test of something that does not exist yet.'),
});
export type TestDescription = z.infer<typeof TestDescription>;

/** `exits-zero` is a bare script that succeeded, so no test runner said that it ran a test. */
export const RunOutcome = z.enum(['passes', 'exits-zero', 'fails', 'cannot-load', 'ran-no-test']);
export type RunOutcome = z.infer<typeof RunOutcome>;

export const BlindRun = z.object({
  outcome: RunOutcome,
  /** The runner's totals, if it gave any. */
  counts: z.object({ passed: z.int(), skipped: z.int() }).nullable(),
  output: z.string(),
});
export type BlindRun = z.infer<typeof BlindRun>;

export const BlindTest = TestDescription.omit({ onBase: true }).extend({
  /** A digest of its path, command and content. */
  id: z.string(),
  path: z.string(),
  run: z.string(),
  content: z.string(),
  base: BlindRun,
});
export type BlindTest = z.infer<typeof BlindTest>;

/** The tester's tests, and the commit on which their `base` runs were made. */
export const BlindSuite = z.object({ base: z.string(), tests: z.array(BlindTest) });
export type BlindSuite = z.infer<typeof BlindSuite>;

/** What the ledger keeps of the tester from one review to the next. */
export const TesterState = z.object({
  /** A digest of the issue, criteria and interfaces. When they change, the tests are written again. */
  key: z.string(),
  suite: Stored.optional(),
  /** The tester's reason for handing in no test. */
  noTestsBecause: z.string().optional(),
  /** How often the tester was paid for and did not finish. */
  failures: z.int(),
  /** The ids of the tests that the judge or a maintainer found wrong, or that a new base broke. They are not run again. */
  overruled: z.array(z.string()),
});
export type TesterState = z.infer<typeof TesterState>;

/** `not-seen` means that the command succeeded on the head, but this test was not seen to run. */
export const TestStatus = z.enum(['passed', 'failed', 'overruled', 'not-seen']);
export type TestStatus = z.infer<typeof TestStatus>;

/** What the tester's tests showed on one head. */
export const TesterReport = z.object({
  criteria: z.array(z.string()),
  tests: z.array(
    z.object({
      id: z.string(),
      title: z.string(),
      criteria: z.array(z.int()),
      onBase: RunOutcome,
      status: TestStatus,
    }),
  ),
  /** Why there is no test. */
  why: z.string().optional(),
  /** The sandbox was off, so only its instructions kept the tester from looking for the change. */
  unsandboxed: z.boolean().optional(),
  /** A link or a path to the stored tests. */
  location: z.string().optional(),
});
export type TesterReport = z.infer<typeof TesterReport>;

export const isFailure = (outcome: RunOutcome): boolean => outcome === 'fails' || outcome === 'cannot-load';

/** Whether a run on the base is what the tester said it would be. A missing name may also fail inside the test. */
export function isAsDescribed(onBase: TestDescription['onBase'], outcome: RunOutcome): boolean {
  if (onBase === 'passes') return outcome === 'passes' || outcome === 'exits-zero';
  return onBase === 'fails' ? outcome === 'fails' : isFailure(outcome);
}

/** A test has passed only if it was seen to run. Exit code 0 is not enough, since a change can skip a test. */
export function statusOnHead(base: BlindRun, head: BlindRun): Exclude<TestStatus, 'overruled'> {
  if (isFailure(head.outcome)) return 'failed';
  // A bare script has no report. Its failure on the base shows that it checks something.
  if (head.outcome === 'exits-zero') return base.outcome === 'fails' && !base.counts ? 'passed' : 'not-seen';
  if (head.outcome !== 'passes' || !head.counts) return 'not-seen';
  const { passed, skipped } = base.counts ?? { passed: 0, skipped: 0 };
  const needed = isFailure(base.outcome) ? passed + 1 : passed;
  return head.counts.passed >= needed && head.counts.skipped <= skipped ? 'passed' : 'not-seen';
}

/** The ids of the tests that passed on the old base and fail on the new. What they pin was changed by somebody else. */
export function testsOutdatedByBase(before: BlindSuite, after: BlindSuite): string[] {
  const passed = before.tests.filter(({ base }) => isAsDescribed('passes', base.outcome)).map(({ id }) => id);
  return after.tests.filter(({ id, base }) => passed.includes(id) && isFailure(base.outcome)).map(({ id }) => id);
}

export interface CriterionResult {
  criterion: string;
  result: 'borne-out' | 'failed' | 'untested';
  /** The tests that decide the result. */
  tests: TesterReport['tests'];
}

/** A criterion is borne out when one of its tests passed on the head, and none that still counts failed. */
export function criterionResults({ criteria, tests }: TesterReport): CriterionResult[] {
  return criteria.map((criterion, index) => {
    const withStatus = (wanted: TestStatus) =>
      tests.filter((test) => test.criteria.includes(index + 1) && test.status === wanted);
    const [failed, passed] = [withStatus('failed'), withStatus('passed')];
    if (failed.length > 0) return { criterion, result: 'failed', tests: failed };
    return { criterion, result: passed.length > 0 ? 'borne-out' : 'untested', tests: passed };
  });
}
