// The review's input, and the results of its lenses.

import { z } from 'zod';
import { CheckResult, Setup } from '../checks/checks.js';
import { Proof } from '../checks/proof.js';
import { ObjectId } from '../digest.js';
import { HunkReport } from '../hunks/schema.js';
import { Discussion } from '../replies/schema.js';
import { BlindSuite, TesterState } from '../review/blind-tests.js';
import { CompleteReview } from '../review/coverage.js';
import { Dismissed } from '../review/dismissal.js';
import { Candidate, JudgedFinding } from '../review/findings.js';
import { Claims, Lens } from '../review/lenses.js';
import { ReviewRecord } from '../review/review-record.js';
import { StopRecord } from '../stop.js';
import { CheckSuite, IssueText } from './order.js';

/** The tester's input. Nothing in it comes from the change or its author. */
export const TesterOrder = z.object({
  /** We opened the pull request. */
  ours: z.boolean(),
  /** Null when the change closes no issue. */
  issue: IssueText.nullable(),
  criteria: z.array(z.string()),
  interfaces: z.array(z.string()),
  /** What maintainers asked of the plan and the work. */
  instructions: z.array(z.string()),
  /** The approved setup, for the base. */
  setup: Setup,
  state: TesterState.optional(),
  /** The tests from an earlier review, unless they have expired. */
  suite: BlindSuite.optional(),
});
export type TesterOrder = z.infer<typeof TesterOrder>;

export const ReviewOrder = z.object({
  base: ObjectId,
  head: ObjectId,
  /**
   * The base branch's current head. Lenses and conventions are read from there, so that an old branch cannot avoid
   * them.
   */
  tip: ObjectId.optional(),
  round: z.int(),
  issue: IssueText,
  /** The whole panel, where it was picked for this review. */
  lenses: z.array(z.string()).optional(),
  /** For one leg of a matrix: the lens that it runs, on its share of the allowance. */
  only: z.string().optional(),
  /** For the scope lens. */
  claims: Claims.optional(),
  /** What was agreed at the gate, if anything. */
  agreed: z.string(),
  /** The last complete review, if the lenses may read only what has changed since. */
  lastComplete: CompleteReview.optional(),
  /** The findings that are still open from earlier rounds. */
  earlier: z.array(Candidate),
  /** Findings from a review that ended before its judge had ruled. */
  unjudged: z.array(Candidate).optional(),
  /** Placeholders for findings that the ledger lacks. They stay open, and no model sees them. */
  unrecorded: z.array(JudgedFinding).optional(),
  dismissed: z.array(Dismissed).optional(),
  /** The threads of earlier findings in which a maintainer's reply awaits a ruling. */
  discussions: z.array(Discussion).optional(),
  /** The review is cancelled if this branch moves on. */
  branch: z.string().optional(),
  proof: Proof.nullish(),
  hunks: HunkReport.optional(),
  /** The setup that a finding's repro needs, and the checks. Missing where the change's code must not run. */
  exam: CheckSuite.pick({ setup: true, checks: true }).optional(),
  /** The setup as it was approved or configured. The one in `exam` may be the implementer's repair of it. */
  approvedSetup: Setup.optional(),
  /** How the checks ended on this head, if we ran them. */
  checkResults: z.array(CheckResult).optional(),
  tester: TesterOrder.optional(),
  allowance: z.number(),
  /** The name to save the results under. A standalone action has none. */
  ticket: z.string().optional(),
});
export type ReviewOrder = z.infer<typeof ReviewOrder>;

/** The results of all of a review's lenses, before the judge rules. */
export const Panel = z.object({
  order: ReviewOrder,
  /** One entry for each lens and each part of the diff. `scope` names the part, unless it is the only one. */
  lenses: z.array(
    z.object({
      lens: Lens,
      scope: z.string().default(''),
      /** The earlier head, if it read only what changed since then. */
      since: ObjectId.optional(),
      findings: z.array(Candidate),
      stop: StopRecord.nullable(),
    }),
  ),
  /** The lenses that had nothing to read, since no file of theirs changed or the project has no conventions. */
  idle: z.array(Lens).default([]),
  /** One sentence for each part of the change that no lens could be shown. Any of these makes the review incomplete. */
  unseen: z.array(z.string()).default([]),
  leftOut: ReviewRecord.shape.leftOut,
  lockFiles: ReviewRecord.shape.lockFiles,
  outsideLenses: ReviewRecord.shape.outsideLenses,
  since: ReviewRecord.shape.since,
  coverage: ReviewRecord.shape.coverage,
});
export type Panel = z.infer<typeof Panel>;
