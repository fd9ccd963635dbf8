import { z } from 'zod';
import { cutEnd } from '../../text/cut.js';
import { ObjectId } from '../digest.js';
import { Stored } from '../store.js';
import { Setup } from './checks.js';

/** A command that should fail while a bug is there, and pass once it is fixed. */
export const RegressionTest = z.object({
  run: z.string(),
  /** Text that the command prints only while the bug is there. Null where nobody has named one. */
  symptom: z.string().nullable(),
  /** How many times to run it. More than once for a bug that shows only sometimes. */
  repeats: z.int().min(1),
  /** The commands that a person allowed beyond the repository's own setup. */
  setup: Setup,
});
export type RegressionTest = z.infer<typeof RegressionTest>;

/** A test with the state in which it was seen to fail: `base`, and on it the changes to `files`. */
export const Snapshot = RegressionTest.extend({ base: ObjectId, files: z.array(z.string()) });
export type Snapshot = z.infer<typeof Snapshot>;

/** A snapshot with its stored patch. The patch is null when an existing test fails. */
export const KeptSnapshot = Snapshot.extend({ patch: Stored.nullable() });
export type KeptSnapshot = z.infer<typeof KeptSnapshot>;

/** How many of a test's runs showed the bug. */
export const Rate = z.object({ red: z.int(), runs: z.int() });
export type Rate = z.infer<typeof Rate>;

export const ProofRun = Rate.extend({ exitCode: z.int(), timedOut: z.boolean(), digest: z.string() });
export type ProofRun = z.infer<typeof ProofRun>;

/** The reasons for refusing a proof that a person can act on. */
export const ProofRefusal = z.enum(['no-test', 'passes-without-fix', 'not-runnable', 'not-loaded', 'no-symptom']);
export type ProofRefusal = z.infer<typeof ProofRefusal>;

export const Proof = z.object({
  /** `refused`: a test was offered, but does not prove the fix. `not-proven`: no test was offered. */
  verdict: z.enum(['proven', 'refused', 'not-proven']),
  why: z.string(),
  refusal: ProofRefusal.optional(),
  run: z.string().nullable(),
  symptom: z.string().nullable(),
  /** What differs from the base in the red state. */
  files: z.array(z.string()),
  /** The tests that were seen to fail and then to pass. Empty for a bare script. */
  tests: z.array(z.string()).optional(),
  /** How many more there are, where the list was cut to fit the ledger. */
  moreTests: z.int().optional(),
  /** Source files whose text the test seems to read, where code could not tell whether it runs them too. */
  readsSource: z.array(z.string()).optional(),
  red: ProofRun.nullable(),
  green: ProofRun.nullable(),
});
export type Proof = z.infer<typeof Proof>;

export function notProven(why: string): Proof {
  return { verdict: 'not-proven', why, run: null, symptom: null, files: [], tests: [], red: null, green: null };
}

const MAX_LISTED_TESTS = 10;
const MAX_TEST_NAME = 200;

/** A proof's tests, shortened to fit in a comment. */
export function listedTests({ tests = [], moreTests = 0 }: Proof): { tests: string[]; moreTests: number } {
  const listed = tests.slice(0, MAX_LISTED_TESTS).map((name) => cutEnd(name, MAX_TEST_NAME));
  return { tests: listed, moreTests: moreTests + tests.length - listed.length };
}

export const STEADY_RUNS = 3;
export const FLAKY_RUNS = 20;

/** Whether a test shows the bug reliably: three times in a row, or else in at least one run in ten. */
export function isReliable({ red, runs }: Rate): boolean {
  return (runs >= STEADY_RUNS && red === runs) || (runs >= FLAKY_RUNS && red * 10 >= runs);
}

/** How many passing runs it takes to show that a bug with this rate is gone, with under a 1% chance of luck. */
export function repeatsFor({ red, runs }: Rate): number {
  return red === runs ? STEADY_RUNS : Math.max(STEADY_RUNS, Math.ceil(Math.log(0.01) / Math.log(1 - red / runs)));
}

export function describeRate({ red, runs }: Rate): string {
  return `red in ${red} of ${runs} ${runs === 1 ? 'run' : 'runs'}`;
}
