// The schema of the ledger. Its keys are stored, so never rename one. `format.ts` reads and writes it.

import { z } from 'zod';
import { Check, CheckResult, Setup } from '../checks/checks.js';
import { Denial } from '../checks/denial.js';
import { PublishedPictures } from '../checks/pictures.js';
import { KeptSnapshot, Proof } from '../checks/proof.js';
import { CiRecord } from '../ci/record.js';
import { Delegation } from '../delegate/schema.js';
import { Diagnosis } from '../diagnose/schema.js';
import { ObjectId, Sha256 } from '../digest.js';
import { HunkReport } from '../hunks/schema.js';
import { IssueType } from '../plan/plan.js';
import { Question } from '../question/schema.js';
import { ReplyRecord } from '../replies/schema.js';
import { Retro } from '../retro/schema.js';
import { TesterState } from '../review/blind-tests.js';
import { CompleteReview } from '../review/coverage.js';
import { Dismissed } from '../review/dismissal.js';
import { Candidate } from '../review/findings.js';
import { RecordedReview } from '../review/review-record.js';
import { toSeconds } from '../stats/record.js';
import { WorkStats, WorkSummary } from '../stats/schema.js';
import { StopRecord } from '../stop.js';
import { Stored } from '../store.js';
import { ChosenItem, TakenItem } from '../umbrella/schema.js';
import { DroppedCommits, EarlierCommits } from './earlier-commits.js';
import { WorkPass } from './pass-table.js';
import { Account } from './spend.js';

export const LEDGER_VERSION = 2;

export const RunId = z.object({ id: z.string(), attempt: z.int() });
export type RunId = z.infer<typeof RunId>;

/** How a plan is approved. */
export const Gate = z.enum(['environment', 'comment', 'terminal', 'none']);
export type Gate = z.infer<typeof Gate>;

/** Where a person's consent can be read again. We always verify it there, and never trust the ledger alone. */
export const Evidence = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('comment'), id: z.int() }),
  z.object({ kind: z.literal('review'), id: z.int() }),
  /** A comment in a finding's thread. */
  z.object({ kind: z.literal('reply'), id: z.int() }),
  z.object({ kind: z.literal('environment'), run: z.string() }),
  z.object({ kind: z.literal('terminal'), run: z.string(), words: z.string() }),
  z.object({ kind: z.literal('none') }),
]);
export type Evidence = z.infer<typeof Evidence>;

/** The state of a piece of work between passes. */
export const Outcome = z.enum([
  'continuing',
  'awaiting-approval',
  'awaiting-ci',
  'delegated',
  'needs-person',
  'halted',
  'stopped',
  'ready',
  'merged',
  'closed',
]);
export type Outcome = z.infer<typeof Outcome>;

/** What the implementer added to the approved setup and checks. It lasts for the rest of the work. */
export const Extras = z.object({
  setup: Setup.nullable(),
  checks: z.array(Check),
  /** For a bug: the state in which its regression test failed, or why it has none. */
  red: KeptSnapshot.nullish(),
  noProofBecause: z.string().nullish(),
  /** For finding untested hunks: a quick command for its own tests, whether it was told of any, and its answer. */
  hunks: z.object({ testCommand: z.string(), wasTold: z.boolean(), explanation: z.string() }).partial().optional(),
});
export type Extras = z.infer<typeof Extras>;

const Counts = z.object({ passes: z.int(), rounds: z.int(), pushes: z.int(), failedReviews: z.int() });
export const NO_COUNTS: z.infer<typeof Counts> = { passes: 0, rounds: 0, pushes: 0, failedReviews: 0 };

/** One attempt at an issue, from plan to pull request. */
export const Work = z.object({
  /** The maintainer who started the work, and whom we mention when a person must act. Empty until one has. */
  requester: z.string(),
  /** Whether the start label was on the issue. If so, taking it off stops the work. */
  labelled: z.boolean(),
  /** The target branch. With `head` and `mergeBase` it says which change the records below are about. */
  base: z.string(),
  /** The budget, what has been spent, and what is reserved for jobs that have yet to report. */
  account: Account,
  /** A maintainer set the budget by command, so the configuration no longer does. */
  ownBudget: z.boolean(),
  /** Passes, review rounds, pushes and failed reviews, for the caps. They start again when a maintainer continues. */
  counts: Counts,

  /** What maintainers asked of the next plan. */
  guidance: z.array(z.object({ by: z.string(), words: z.string() })),
  /** The closed pull request of the attempt before a restart. The planner reads why it was closed. */
  replaces: z.int().nullable(),
  /** The item of an umbrella that this work is about. */
  item: ChosenItem.nullish(),
  /** A maintainer wants the umbrella done as one piece of work. */
  whole: z.boolean().optional(),
  /** The implementer left some of the issue or item undone, so merging must not close it. */
  partial: z.boolean().optional(),
  /** The reproduction of the bug and the hypotheses about it, if it was diagnosed before planning. */
  diagnosis: Diagnosis.nullish(),
  /** A maintainer has said that the issue is not a vulnerability. */
  cleared: z.boolean().optional(),
  /** The one question that a model may ask, and where its answer can be read again. A new plan drops an open one. */
  question: Question.extend({
    answer: z.object({ by: z.string(), evidence: Evidence }).optional(),
    dropped: z.boolean().optional(),
  }).optional(),
  /** How many plans have been posted. */
  revision: z.int(),
  /** A summary of the current plan. The plan itself is in its comment, which must match `digest`. */
  plan: z
    .object({
      digest: Sha256,
      url: z.string().nullable(),
      type: IssueType,
      title: z.string(),
      summary: z.string(),
      criteria: z.object({ total: z.int(), covered: z.int().nullable(), needless: z.boolean().optional() }),
      risks: z.array(z.string()).optional(),
      /** The issue's comments, attachments and images, as the planner saw them. */
      issueContext: Stored.optional(),
      gate: Gate,
      /** The run in which an environment's reviewers may approve it. */
      run: z.string(),
    })
    .nullable(),
  /** Who approved the plan with that digest, and where that can be read again. `delegate` hands it to Copilot. */
  approval: z
    .object({ by: z.string(), digest: Sha256, evidence: Evidence, delegate: z.boolean().optional() })
    .nullable(),
  /** How far Copilot has come, once the plan is delegated to it. */
  delegation: Delegation.optional(),
  /** Fixes that maintainers asked for on the pull request. They allow pushes there, as an approval does. */
  request: z
    .object({
      asks: z.array(z.object({ by: z.string(), evidence: Evidence })),
      done: z.boolean(),
      /** The rounds that followed from that fix are over, so it allows no further push. */
      ended: z.boolean().optional(),
    })
    .nullable(),

  /** Commits that are not published yet, whether the implementer finished them, and why the last attempt ended. */
  kept: z
    .object({
      record: Stored,
      bundle: Stored.nullable(),
      finished: z.boolean(),
      stop: StopRecord.nullable(),
      /** How many attempts are used up, while `validate` is sending them back to the implementer. */
      failedAttempts: z.int().optional(),
    })
    .nullable(),
  /** Unpublished commits that were made for an earlier plan. The next attempt starts from them. */
  earlierCommits: EarlierCommits.optional(),
  /** Unpublished commits that were given up, and why, so that the status comment can say so. */
  droppedCommits: DroppedCommits.optional(),
  /** What the implementer added to the approved setup and checks, and a bug's regression test. */
  extras: Extras,
  /** The summary and the size of the change, for the status comment. */
  change: z
    .object({ summary: z.string(), leftOut: z.string(), files: z.int(), added: z.int(), removed: z.int() })
    .nullable(),
  /** The results of the checks and the proof, with the head and base that they are for. */
  validation: z
    .object({
      head: ObjectId,
      base: z.string(),
      mergeBase: ObjectId.optional(),
      /** Why it did not pass. */
      failure: StopRecord.optional(),
      checks: z.array(CheckResult),
      log: z.string(),
      blockedHosts: z.array(z.string()),
      denied: z.array(Denial).optional(),
      proof: Proof.nullish(),
      hunks: HunkReport.optional(),
      /** What the change does to existing tests and checks, by kind. */
      testChanges: z.array(z.object({ label: z.string(), places: z.array(z.string()), more: z.int() })).optional(),
    })
    .nullable(),
  /** The pictures of the last push that came with any. */
  pictures: PublishedPictures.optional(),
  /** One line for each earlier push, for the next fixer. */
  history: z.array(z.string()),

  /** The branch that holds the change. */
  branch: z.string().nullable(),
  /** The head that we are about to push. It is saved first, so that our push is never mistaken for a person's. */
  pushing: ObjectId.nullable(),
  /** The branch's head when we last looked. */
  head: ObjectId.nullable(),
  /** The merge base of `head` and the target branch. */
  mergeBase: ObjectId.optional(),
  /** The pull request. `ours` means that we opened it. */
  pull: z.object({ number: z.int(), url: z.string(), ours: z.boolean(), fork: z.boolean() }).nullable(),
  /** The head at which we marked the pull request ready. */
  promoted: ObjectId.nullable(),
  /**
   * We are about to put the pull request back to draft. It is saved first, so that this is never mistaken for a
   * person's objection.
   */
  demoting: z.boolean(),
  /**
   * The head that we are about to mark ready. It is saved first, so that we can undo that even if the reply is lost.
   */
  promoting: ObjectId.optional(),
  /** A person took the pull request out of draft: for the change as it stands, or for an earlier head or base. */
  markedReady: z.enum(['current', 'earlier']).optional(),
  /** The head at which we asked the configured reviewers for a review. */
  reviewersAsked: ObjectId.optional(),

  /** The number of the last review round. */
  round: z.int(),
  /** The last review and its open findings. `currentReview` says whether it is still about this head. */
  review: RecordedReview.nullable(),
  /** What the last complete review covered. Without it, the next review reads the whole change. */
  completeReview: CompleteReview.optional(),
  /** A maintainer asked for a review that has yet to be made. */
  reviewAsked: z.boolean(),
  /** Findings that a maintainer dismissed or the judge withdrew, so that no later review raises them again. */
  dismissed: z.array(Dismissed).optional(),
  /** Which replies to findings are answered, and the answers that have yet to be posted. */
  replies: ReplyRecord.optional(),
  /** Findings that were raised, and wait for the judge of the next review. */
  unjudged: z.array(Candidate).optional(),
  /** Where the tester's tests are stored, and which of them were overruled. */
  tester: TesterState.optional(),
  /** The review workflow looks after the pull request. */
  watched: z.boolean().optional(),
  /** The results of the lenses that finished in an incomplete review, so that they are not paid for again. */
  keptPanel: Stored.nullable(),
  /**
   * The random name under which the running review saves its results. It is chosen after the change's code has run, so
   * that this code cannot forge them.
   */
  reviewTicket: z.string().optional(),
  /** CI's state on this head, how long we wait for it, and which failed runs we have re-run. */
  ci: CiRecord.nullable(),
  /** The base has changed since the last push. That starts no CI, so its runs may be against the old base. */
  ciPredatesBase: z.boolean().optional(),

  /** The stop that ended the work. Only a maintainer's command gets past it. */
  halt: StopRecord.nullable(),
  /** The halt has been announced with a comment and a label. */
  escalated: z.boolean(),
  /** How many escalations there have been, so that each gets its own comment. */
  escalations: z.int(),
  /** A person stopped the work, pushed to the branch or objected, so nothing is pushed unless they ask. */
  pause: z.object({ why: z.enum(['stopped', 'pushed', 'objected']), by: z.string().nullable() }).nullable(),
  /** What the work is waiting for, or how it ended, as `nextStep` last decided. */
  outcome: Outcome,
  /** The retro that is due, under way or done. */
  retro: Retro.optional(),
  /** Its times and counts, for `fix-issue stats`. Absent unless they were recorded from its start. */
  stats: WorkStats.optional(),
});
export type Work = z.infer<typeof Work>;

export const Ledger = z.object({
  version: z.literal(LEDGER_VERSION),
  /** Counts the saves, so that a stale read can be detected. */
  serial: z.int().optional(),
  /**
   * The run that has claimed the ledger. A run at a terminal cannot be asked whether it is alive, so its claim expires
   * instead.
   */
  owner: RunId.extend({
    claim: z.string(),
    pass: WorkPass,
    expires: z.number().nullable(),
    reviewOnly: z.boolean().optional(),
  }).nullable(),
  /**
   * The newest comment and the reviews that were read as commands. Reviews are listed one by one, because a review gets
   * its id when it is begun, not when it is submitted. So are the commands in findings' threads.
   */
  handled: z.object({ comment: z.int(), reviews: z.array(z.int()), replies: z.array(z.int()).optional() }),
  work: Work,
  /** The comments that hold the findings for which this one has no room, and those that are free to be reused. */
  overflow: z.object({ digest: Sha256.nullable(), comments: z.array(z.int()), spare: z.array(z.int()) }).optional(),
  /** The items of an umbrella that have had a pull request. */
  taken: z.array(TakenItem).optional(),
  /** The name of the `ready-to-code` label, if a maintainer started the work with it. */
  startLabel: z.string().optional(),
  /** In a public repository: the runs and comments since the last work that ended in a pull request. */
  published: z.object({ afterPull: z.int().nullable(), afterComment: z.int(), runs: z.array(z.string()) }).optional(),
  /** What is still to be deleted after a suspected vulnerability. With `keepsRuns`, only their artifacts and logs go. */
  withdrawal: z.object({ runs: z.array(z.string()), keepsRuns: z.boolean(), comments: z.boolean() }).optional(),
  /** Earlier pieces of work on this issue: attempts before a restart, and an umbrella's other items. */
  earlier: z.array(
    z.object({
      pull: z.int().nullable(),
      branch: z.string().nullable(),
      spent: z.number(),
      summary: WorkSummary.optional(),
    }),
  ),
});
export type Ledger = z.infer<typeof Ledger>;

export function newWork(start: { requester: string; base: string; budget: number; now?: number }): Work {
  return {
    requester: start.requester,
    labelled: false,
    base: start.base,
    account: { budget: start.budget, charges: [], reserved: {} },
    ownBudget: false,
    counts: NO_COUNTS,
    guidance: [],
    replaces: null,
    revision: 0,
    plan: null,
    approval: null,
    request: null,
    kept: null,
    extras: { setup: null, checks: [] },
    change: null,
    validation: null,
    history: [],
    branch: null,
    pushing: null,
    head: null,
    pull: null,
    promoted: null,
    demoting: false,
    round: 0,
    review: null,
    reviewAsked: false,
    keptPanel: null,
    ci: null,
    halt: null,
    escalated: false,
    escalations: 0,
    pause: null,
    outcome: 'continuing',
    ...(start.now !== undefined && { stats: { started: toSeconds(start.now) } }),
  };
}

export function newLedger(work: Work): Ledger {
  return { version: LEDGER_VERSION, owner: null, handled: { comment: 0, reviews: [] }, work, earlier: [] };
}
