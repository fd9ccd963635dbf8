// How a pass begins, and how it ends.
import { z } from 'zod';
import { Config } from '../config/config.js';
import { DiagnosisEnding } from '../diagnose/schema.js';
import { IntakeRequest } from '../intake/rules.js';
import { Gate, Outcome, PassName, RunId } from '../ledger/ledger.js';
import { Job } from '../ledger/sequence.js';
import { Charge } from '../ledger/spend.js';
import { RetroOrder } from '../retro/schema.js';
import { ReviewOnly } from '../review-only/rules.js';
import { StopRecord } from '../stop.js';
import { KeptChange } from './change.js';
import { IssueText, Order, ProofOrder } from './order.js';
import { Panel, ReviewOrder } from './review.js';

export const Route = z.object({
  run: RunId,
  /** Names this pass among the others of the same run. */
  claim: z.string(),
  pass: z.enum([...PassName.options, 'intake']),
  intake: IntakeRequest.optional(),
  retro: RetroOrder.optional(),
  jobs: z.array(Job),
  issue: IssueText,
  /** The status comment. Null for an action that stands alone, which keeps no ledger. */
  status: z.int().nullable(),
  /** The work's pull request, if it had one when the pass began. */
  pull: z.int().optional(),
  config: Config,
  gate: Gate,
  environment: z.string().nullable(),
  base: z.string(),
  defaultBranch: z.string(),
  /** The plan job's. */
  allowance: z.number(),
  order: Order.nullable(),
  reviewOrder: ReviewOrder.nullable(),
  reviewOnly: ReviewOnly.optional(),
  proofOrder: ProofOrder.optional(),
  /** Anybody can read what the run writes, and no writer has said that the issue is no vulnerability. */
  discreet: z.boolean().optional(),
  keptChange: KeptChange.nullable(),
  keptPanel: Panel.nullable(),
});
export type Route = z.infer<typeof Route>;

/** Where the work stands when a run lets go of it. */
export const Conclusion = z.object({
  outcome: Outcome,
  report: z.string(),
  branch: z.string().nullable(),
  pullUrl: z.string().nullable(),
  charges: z.array(Charge),
  stop: StopRecord.nullable(),
  diagnosis: z.object({ ending: DiagnosisEnding, report: z.string() }).optional(),
});
export type Conclusion = z.infer<typeof Conclusion>;
