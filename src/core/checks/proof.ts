import { z } from 'zod';
import { cutEnd } from '../../text/cut.js';
import { ObjectId } from '../digest.js';
import { Stored } from '../store.js';
import { Setup } from './checks.js';

/** A command that is meant to fail while a bug is there, and to pass once it is mended. */
export const RegressionTest = z.object({
  run: z.string(),
  /** Text that the command prints only while the bug is there. Null where nobody has named one. */
  symptom: z.string().nullable(),
  /** More than one for a bug that shows only sometimes. */
  repeats: z.int().min(1),
  /** What a person allowed beyond the repository's own set-up. */
  setup: Setup,
});
export type RegressionTest = z.infer<typeof RegressionTest>;

/** A test with the state in which it was seen to fail: `base`, and on it the changes to `files`. */
export const Snapshot = RegressionTest.extend({ base: ObjectId, files: z.array(z.string()) });
export type Snapshot = z.infer<typeof Snapshot>;

/** The patch is null when a test that was there already fails. */
export const KeptSnapshot = Snapshot.extend({ patch: Stored.nullable() });
export type KeptSnapshot = z.infer<typeof KeptSnapshot>;

export const Rate = z.object({ red: z.int(), runs: z.int() });
export type Rate = z.infer<typeof Rate>;

export const ProofRun = Rate.extend({ exitCode: z.int(), timedOut: z.boolean(), digest: z.string() });
export type ProofRun = z.infer<typeof ProofRun>;

/** The kinds of refusal that a person can do something about. */
export const Refusal = z.enum(['no-test', 'passes-without-fix', 'not-runnable', 'not-loaded', 'no-symptom']);
export type Refusal = z.infer<typeof Refusal>;

export const Proof = z.object({
  /** `refused`: a test was offered, and does not hold. `not-proven`: none was. */
  verdict: z.enum(['proven', 'refused', 'not-proven']),
  why: z.string(),
  refusal: Refusal.optional(),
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

/** A proof's tests as far as a comment lists them. */
export function listedTests({ tests = [], moreTests = 0 }: Proof): { tests: string[]; moreTests: number } {
  const listed = tests.slice(0, MAX_LISTED_TESTS).map((name) => cutEnd(name, MAX_TEST_NAME));
  return { tests: listed, moreTests: moreTests + tests.length - listed.length };
}

export const STEADY_RUNS = 3;
export const FLAKY_RUNS = 20;

/** Red three times running, or else at least once in ten. */
export function isReliable({ red, runs }: Rate): boolean {
  return (runs >= STEADY_RUNS && red === runs) || (runs >= FLAKY_RUNS && red * 10 >= runs);
}

/** As many runs as a bug of this rate would pass by luck less than once in a hundred. */
export function repeatsFor({ red, runs }: Rate): number {
  return red === runs ? STEADY_RUNS : Math.max(STEADY_RUNS, Math.ceil(Math.log(0.01) / Math.log(1 - red / runs)));
}

export function rateWords({ red, runs }: Rate): string {
  return `red in ${red} of ${runs} ${runs === 1 ? 'run' : 'runs'}`;
}
