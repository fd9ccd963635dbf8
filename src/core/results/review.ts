// What the reviewers are given, and what their lenses bring back.
import { z } from 'zod';
import { Proof } from '../checks/proof.js';
import { ObjectId } from '../digest.js';
import { Dismissed } from '../review/dismissal.js';
import { Candidate, JudgedFinding } from '../review/findings.js';
import { Claims, Lens } from '../review/lenses.js';
import { ReviewRecord } from '../review/review-record.js';
import { StopRecord } from '../stop.js';
import { CheckSuite, IssueText } from './order.js';

export const ReviewOrder = z.object({
  base: ObjectId,
  head: ObjectId,
  /** The base branch as it stands. Lenses and conventions come from there, so that an old branch cannot escape them. */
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
  earlier: z.array(Candidate),
  /** Raised in a review that ended before its judge had ruled. */
  unjudged: z.array(Candidate).optional(),
  /** Placeholders for findings that the ledger lacks. They stay open, and no model sees them. */
  unrecorded: z.array(JudgedFinding).optional(),
  dismissed: z.array(Dismissed).optional(),
  /** The review is cancelled if this branch moves on. */
  branch: z.string().optional(),
  proof: Proof.nullish(),
  /** What a finding's repro needs, and what the checks run. Absent where the change's code must not run. */
  exam: CheckSuite.pick({ setup: true, checks: true }).optional(),
  allowance: z.number(),
  /** The name to save the results under. An action that stands alone has none. */
  ticket: z.string().optional(),
});
export type ReviewOrder = z.infer<typeof ReviewOrder>;

export const Panel = z.object({
  order: ReviewOrder,
  /** One entry for each lens and each part of the diff. `scope` names the part, unless it is the only one. */
  lenses: z.array(
    z.object({ lens: Lens, scope: z.string().default(''), findings: z.array(Candidate), stop: StopRecord.nullable() }),
  ),
  /** The lenses that had nothing to read, since no file of theirs changed. */
  idle: z.array(Lens).default([]),
  /** A sentence for whatever no lens could be shown, which leaves the review incomplete. */
  unseen: z.array(z.string()).default([]),
  leftOut: ReviewRecord.shape.leftOut,
  lockFiles: ReviewRecord.shape.lockFiles,
  outsideLenses: ReviewRecord.shape.outsideLenses,
});
export type Panel = z.infer<typeof Panel>;
