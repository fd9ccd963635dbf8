// The stages' inputs.

import { z } from 'zod';
import { Check, Setup } from '../checks/checks.js';
import { CiFailure } from '../ci/record.js';
import { ObjectId } from '../digest.js';
import { EarlierCommits } from '../ledger/earlier-commits.js';
import { Extras } from '../ledger/ledger.js';
import { PlanRecord } from '../plan/plan.js';
import { ThreadPost } from '../replies/schema.js';
import { JudgedFinding } from '../review/findings.js';
import { StopRecord } from '../stop.js';
import { Stored } from '../store.js';

export const IssueText = z.object({
  number: z.int(),
  title: z.string(),
  body: z.string(),
  /** The umbrella's own text, when `title` and `body` are those of one of its items. */
  umbrella: z.object({ title: z.string(), body: z.string() }).optional(),
});
export type IssueText = z.infer<typeof IssueText>;

export const CheckSuite = z.object({ setup: Setup, checks: z.array(Check), setupIsConfigured: z.boolean() });
export type CheckSuite = z.infer<typeof CheckSuite>;

/** What a fix pass must address. */
export const FixOrder = z.object({
  instruction: z.string(),
  /** `thread` is what was said in reply to the finding. */
  findings: z.array(JudgedFinding.extend({ thread: z.array(ThreadPost).optional() })),
  ciFailures: z.array(CiFailure),
  /** `repliesTo` is the text of the finding that a remark answers, if that is not among `findings`. */
  remarks: z.array(z.object({ by: z.string(), where: z.string(), body: z.string(), repliesTo: z.string().optional() })),
  /** The base must be merged in. The depths say how much history that takes. */
  merge: z.object({ ahead: z.int(), behind: z.int() }).nullable(),
  history: z.array(z.string()),
});
export type FixOrder = z.infer<typeof FixOrder>;

/** The input of a diagnose pass, which reproduces the bug instead of making a change. */
export const DiagnoseOrder = z.object({
  /** The diagnosis is automatic, so it is made only if the issue is a bug. */
  onlyBugs: z.boolean(),
  guidance: z.string(),
  /** Extra commands that a maintainer has allowed. */
  allowed: Setup,
  discussion: z.string(),
});
export type DiagnoseOrder = z.infer<typeof DiagnoseOrder>;

/** The input for proving any branch. Without `red`, the failing state is `base` plus the branch's test files. */
export const ProofOrder = z.object({
  base: ObjectId,
  head: ObjectId,
  run: z.string(),
  symptom: z.string().nullable(),
  timeout: z.string().optional(),
  testFiles: z.array(z.string()),
  red: z.object({ commit: ObjectId, base: ObjectId }).nullable(),
});
export type ProofOrder = z.infer<typeof ProofOrder>;

/** The input of `implement` and `validate`: work that a maintainer has consented to. */
export const Order = z.object({
  issue: IssueText,
  /** The approved plan. Null on a pull request that has none. */
  contract: PlanRecord.nullable(),
  /** The issue's comments, attachments and images, as the planner saw them. */
  issueContext: Stored.optional(),
  /** What the approver asked to have changed. */
  amendments: z.string(),
  /** The setup and checks. Null when they have yet to be found in the base. */
  exam: CheckSuite.nullable(),
  extras: Extras,
  base: z.string(),
  /** The branch's head and its merge base. Null for a new branch, which starts from the base as it stands. */
  from: z.object({ head: ObjectId, base: ObjectId }).nullable(),
  fix: FixOrder.nullable(),
  diagnose: DiagnoseOrder.optional(),
  lastStop: StopRecord.nullable(),
  /** How many attempts are used up, when `validate` has sent the change back. */
  failedAttempts: z.int().optional(),
  earlierCommits: EarlierCommits.optional(),
  allowance: z.number(),
});
export type Order = z.infer<typeof Order>;
