// The results of `route` and `finalize`, which begin and end a pass.

import { z } from 'zod';
import { AskOrder } from '../ask/schema.js';
import { Config } from '../config/config.js';
import { DiagnosisEnding } from '../diagnose/schema.js';
import { Gate, Outcome, RunId } from '../ledger/ledger.js';
import { PassName } from '../ledger/pass-table.js';
import { Job } from '../ledger/sequence.js';
import { SideRequest } from '../ledger/side-request.js';
import { Charge } from '../ledger/spend.js';
import { Answered, Question } from '../question/schema.js';
import { RetroOrder } from '../retro/schema.js';
import { ReviewRecord } from '../review/review-record.js';
import { ReviewOnly } from '../review-only/rules.js';
import { StopRecord } from '../stop.js';
import { Thread } from '../thread.js';
import { KeptChange } from './change.js';
import { IssueText, Order, ProofOrder } from './order.js';
import { Panel, ReviewOrder } from './review.js';

/** What `route` hands to every other job of the pass. */
export const Route = z.object({
  /** The run and attempt that made this route. A job of any other refuses to start. */
  run: RunId,
  /** The id of this pass's claim on the ledger. Empty where nothing was claimed. */
  claim: z.string(),
  /** The kind of pass, which picks the stages that its jobs run. */
  pass: PassName,
  /** What asked for the triage, in an intake pass. */
  intake: SideRequest.optional(),
  /** The question, in an ask pass. */
  ask: AskOrder.optional(),
  /** The command that gives the note, in a remember pass. */
  remember: SideRequest.optional(),
  /** What the model is to read, in a retro pass. */
  retro: RetroOrder.optional(),
  /** The jobs to run after `route`, in order. */
  jobs: z.array(Job),
  /** The issue or pull request that the pass is about, and that holds the ledger. */
  thread: Thread,
  /** The text to work from: the issue, the umbrella's item, or the pull request if there is no issue. */
  issue: IssueText,
  /** What maintainers asked of the next plan, oldest first. It may change the issue's type. */
  guidance: z.array(z.string()).optional(),
  /** The workflow has `ask`, and skips its later jobs when a question ends the pass. */
  conversation: z.boolean().optional(),
  /** The planner or the implementer may ask a maintainer a question. */
  mayAsk: z.boolean().optional(),
  /** The question that one of them asked earlier, and its answer. */
  answered: Answered.optional(),
  /** The id of the status comment. Null where no ledger is kept, as for an action that is used by itself. */
  status: z.int().nullable(),
  /** The work's pull request, if it had one when the pass began. */
  pull: z.int().optional(),
  /** The configuration as `route` read it, so that all jobs use the same. */
  config: Config,
  /** How a plan is approved in this run. */
  gate: Gate,
  /** The name of the gate's environment. Null outside the workflow. */
  environment: z.string().nullable(),
  /** The target branch. */
  base: z.string(),
  /** The repository's default branch. */
  defaultBranch: z.string(),
  /** The project's own path for GitLab's CI file, if it has one. */
  ciConfigPath: z.string().optional(),
  /** What the `plan` job may spend, in dollars. The other jobs find theirs in their orders. */
  allowance: z.number(),
  /** The input of `implement` and `validate`, if the pass starts there. Otherwise `plan` or `approve` makes it. */
  order: Order.nullable(),
  /** The input of the review, if the pass starts there. Otherwise `publish` makes it. */
  reviewOrder: ReviewOrder.nullable(),
  /** The review whose findings were replied to, in a reply pass. */
  lastReview: ReviewRecord.optional(),
  /** Set when this run may review, and do nothing else. */
  reviewOnly: ReviewOnly.optional(),
  /** What to prove, when the `validate` action is used by itself on a pull request. */
  proofOrder: ProofOrder.optional(),
  /** The repository is public, and no maintainer has said that the issue is not a vulnerability. */
  discreet: z.boolean().optional(),
  /** Unpublished commits from an earlier pass, to build on or to validate. */
  keptChange: KeptChange.nullable(),
  /** The results of the lenses that finished in an earlier, incomplete review. */
  keptPanel: Panel.nullable(),
});
export type Route = z.infer<typeof Route>;

/** The state of the work when a run ends. */
export const Conclusion = z.object({
  outcome: Outcome,
  report: z.string(),
  branch: z.string().nullable(),
  pullUrl: z.string().nullable(),
  charges: z.array(Charge),
  stop: StopRecord.nullable(),
  /** The question that the work is waiting on. */
  question: Question.optional(),
  /** `report` is worded for whoever started the run, and `comment` is the same text worded for posting. */
  diagnosis: z.object({ ending: DiagnosisEnding, report: z.string(), comment: z.string() }).optional(),
});
export type Conclusion = z.infer<typeof Conclusion>;
