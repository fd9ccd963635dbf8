// The results of `implement` and `validate`.

import { z } from 'zod';
import { text } from '../bounded-text.js';
import { Check, CheckResult, Setup } from '../checks/checks.js';
import { Denial } from '../checks/denial.js';
import { EVIDENCE, Picture } from '../checks/pictures.js';
import { Proof } from '../checks/proof.js';
import { TestChange } from '../checks/test-changes.js';
import { ProbedHypothesis } from '../diagnose/hypotheses.js';
import { Reproduction } from '../diagnose/reproduction.js';
import { ObjectId } from '../digest.js';
import { HunkReport } from '../hunks/schema.js';
import { Extras } from '../ledger/ledger.js';
import { Charge } from '../ledger/spend.js';
import { Question } from '../question/schema.js';
import { Stored } from '../store.js';
import { CheckSuite } from './order.js';

/** The implementer's own report of its work. Nothing in it counts as evidence. */
export const Submission = z.object({
  summary: text(2500).describe('What you changed and why, for the maintainer. Leave out test results.'),
  rootCause: text(800).nullable().describe('For a bug: its cause, in a sentence or two. Else null.'),
  leftOut: text(1500).nullable().describe('What you left undone or did differently than asked, and why. Else null.'),
  noProofBecause: text(600).optional().describe('Only for a bug that no test can reach: why not.'),
  testCommand: Check.shape.run
    .optional()
    .describe(
      'Unless the whole suite takes only seconds: a quick command that builds and runs just the tests that you added or changed. Without it, nobody learns which parts of your change are untested.',
    ),
  untestedBecause: text(600).optional().describe('Only when told of untested hunks: why those that remain do.'),
  partial: z
    .boolean()
    .optional()
    .describe('True if the branch resolves only part of the issue, which then stays open. False once it resolves all.'),
  findings: z
    .array(
      z.object({
        id: z.string(),
        evidence: text(800).describe('What you ran or read that shows it fixed, or wrong.'),
        outcome: z.enum(['fixed', 'disputed']),
      }),
    )
    .optional()
    .describe('One entry for each review finding in the briefing.'),
  templateAnswers: z
    .array(z.object({ text: text(2500), heading: z.string().describe('As the template has it.') }))
    .max(12)
    .optional()
    .describe("Answers to the sections of the description's template, if the briefing has one."),
  setup: Setup.optional().describe('Only if the setup had to be fixed: the whole new list. Say why in `leftOut`.'),
  addedChecks: z
    .array(Check)
    .max(5)
    .optional()
    .describe('Only if the given checks would not run your new tests. They must pass as well, and replace none.'),
});
export type Submission = z.infer<typeof Submission>;

export const ChangedFile = z.object({ path: z.string(), added: z.int(), removed: z.int() });
export type ChangedFile = z.infer<typeof ChangedFile>;

export const NewDependencies = z.object({
  manifest: z.string(),
  /** Each name, with the version or place that is asked for. Null when the manifest could not be read. */
  added: z.array(z.tuple([z.string(), z.string()])).nullable(),
});
export type NewDependencies = z.infer<typeof NewDependencies>;

export const Change = z.object({
  /** Our commits follow `start`. The diff that is checked and reviewed is `base` to `head`. */
  start: ObjectId,
  base: ObjectId,
  head: ObjectId,
  /** Null when there is no new commit, as when every finding was disputed. */
  bundle: Stored.nullable(),
  files: z.array(ChangedFile),
  /** The setup and checks that the change must pass. */
  exam: CheckSuite,
  extras: Extras,
  /** What the sandbox refused while the change was made. */
  blockedHosts: z.array(z.string()).default([]),
  denied: z.array(Denial).optional(),
  /** Null when the implementer did not finish. */
  submission: Submission.nullable(),
  pictures: z.array(Picture).max(EVIDENCE.count).optional(),
  /** How many submissions have failed their checks, in this pass and in those that led to it. */
  failedAttempts: z.int().optional(),
  /** What the implementer stopped to ask. */
  question: Question.optional(),
  /** What a diagnose pass found. It has no commits. */
  reproduction: Reproduction.optional(),
  /** The approved hypotheses, and the revision of their plan. */
  probed: z.object({ revision: z.int(), hypotheses: z.array(ProbedHypothesis) }).optional(),
  /** In a diagnosis: what was left behind and had to be removed. */
  leftovers: z.array(z.string()).optional(),
});
export type Change = z.infer<typeof Change>;

/** A change as it is stored. It includes its cost, in case its run crashes before reporting that. */
export const ChangeRecord = Change.extend({ charges: z.array(Charge) });
export const changeRecordName = (claim: string): string => `change-${claim}`;

/** A change, with a reference to its stored record. */
export const KeptChange = Change.extend({ record: Stored });
export type KeptChange = z.infer<typeof KeptChange>;

export const Validation = z.object({
  head: ObjectId,
  /** The tree that was validated. The result is tied to the tree, because signing changes commit ids. */
  tree: ObjectId,
  passed: z.boolean(),
  checks: z.array(CheckResult),
  digest: z.string(),
  log: Stored,
  sandboxed: z.boolean(),
  /** Null unless the work is on a bug. */
  proof: Proof.nullish(),
  /** Which hunks the change's own tests notice. Absent where they were not tried. */
  hunks: HunkReport.optional(),
  testChanges: z.array(TestChange).optional(),
  /** In a recheck: what the pull request's test plan says of the diff. */
  diff: z.object({ files: z.array(ChangedFile), dependencies: z.array(NewDependencies) }).optional(),
  /** Whether a diagnosis's first loop is green on the change. */
  originalIsGreen: z.boolean().optional(),
  /** In a diagnose pass: the reproduction as verified on a fresh checkout, where it is stored, and the failing test. */
  diagnosed: z.object({ reproduction: Reproduction, record: Stored, patch: Stored.nullable() }).optional(),
  blockedHosts: z.array(z.string()),
  denied: z.array(Denial).optional(),
});
export type Validation = z.infer<typeof Validation>;
