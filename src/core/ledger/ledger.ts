import { z } from 'zod';
import { Check, CheckResult, Setup } from '../checks/checks.js';
import { Denial } from '../checks/denial.js';
import { KeptSnapshot, Proof } from '../checks/proof.js';
import { CiRecord } from '../ci/record.js';
import { Delegation } from '../delegate/schema.js';
import { Diagnosis } from '../diagnose/schema.js';
import { ObjectId, Sha256 } from '../digest.js';
import { IssueType } from '../plan/plan.js';
import { Retro } from '../retro/schema.js';
import { Dismissed } from '../review/dismissal.js';
import { Candidate } from '../review/findings.js';
import { RecordedReview } from '../review/review-record.js';
import { StopRecord } from '../stop.js';
import { Stored } from '../store.js';
import { ChosenItem, TakenItem } from '../umbrella/schema.js';
import { DroppedCommits, EarlierCommits } from './earlier-commits.js';
import { Account } from './spend.js';

export const LEDGER_VERSION = 2;

export const RunId = z.object({ id: z.string(), attempt: z.int() });
export type RunId = z.infer<typeof RunId>;

export const Gate = z.enum(['environment', 'comment', 'terminal', 'none']);
export type Gate = z.infer<typeof Gate>;

/** Where a person's consent can be read again. The ledger's own word for it is never enough. */
export const Evidence = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('comment'), id: z.int() }),
  z.object({ kind: z.literal('review'), id: z.int() }),
  z.object({ kind: z.literal('environment'), run: z.string() }),
  z.object({ kind: z.literal('terminal'), run: z.string(), words: z.string() }),
  z.object({ kind: z.literal('none') }),
]);
export type Evidence = z.infer<typeof Evidence>;

export const PassName = z.enum(['diagnose', 'first', 'fix', 'recheck', 'review', 'wake-up', 'delegate', 'retro']);
export type PassName = z.infer<typeof PassName>;

/** Where a piece of work rests between passes. */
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

/** What the implementer added to the approved set-up and checks. It lasts for the rest of the work. */
export const Extras = z.object({
  setup: Setup.nullable(),
  checks: z.array(Check),
  /** For a bug: the state in which its regression test failed, or why it has none. */
  red: KeptSnapshot.nullish(),
  noProofBecause: z.string().nullish(),
});
export type Extras = z.infer<typeof Extras>;

const Counts = z.object({ passes: z.int(), rounds: z.int(), pushes: z.int(), failedReviews: z.int() });
export const NO_COUNTS: z.infer<typeof Counts> = { passes: 0, rounds: 0, pushes: 0, failedReviews: 0 };

export const Work = z.object({
  requester: z.string(),
  /** The label was on the issue, so taking it off stops the work. */
  labelled: z.boolean(),
  /** The target branch. With `head` and `mergeBase` it says which change the records below are about. */
  base: z.string(),
  account: Account,
  /** A person set the budget by command, so the configuration no longer does. */
  ownBudget: z.boolean(),
  /** Measured against the caps. They start again when a person continues. */
  counts: Counts,

  /** What people asked of the next plan, and the pull request that this work replaces. */
  guidance: z.array(z.object({ by: z.string(), words: z.string() })),
  replaces: z.int().nullable(),
  /** The one item of an umbrella that the work is about, unless a writer wants the issue done as a whole. */
  item: ChosenItem.nullish(),
  whole: z.boolean().optional(),
  /** The implementer has left some of the issue, or of the item, undone. */
  partial: z.boolean().optional(),
  diagnosis: Diagnosis.nullish(),
  /** A writer has said that the issue is no vulnerability. */
  cleared: z.boolean().optional(),
  revision: z.int(),
  plan: z
    .object({
      digest: Sha256,
      url: z.string().nullable(),
      type: IssueType,
      title: z.string(),
      summary: z.string(),
      criteria: z.object({ total: z.int(), covered: z.int().nullable() }),
      gate: Gate,
      /** The run in which an environment's reviewers may approve it. */
      run: z.string(),
    })
    .nullable(),
  approval: z
    .object({ by: z.string(), digest: Sha256, evidence: Evidence, delegate: z.boolean().optional() })
    .nullable(),
  delegation: Delegation.optional(),
  /** Writers asked for a fix on the pull request, which allows pushes there as an approval does. */
  request: z
    .object({
      asks: z.array(z.object({ by: z.string(), evidence: Evidence })),
      done: z.boolean(),
      /** The rounds that followed from that fix are over, so it allows no further push. */
      ended: z.boolean().optional(),
    })
    .nullable(),

  /** Commits that are not published yet, and why the last attempt at them ended. */
  kept: z
    .object({ record: Stored, bundle: Stored.nullable(), finished: z.boolean(), stop: StopRecord.nullable() })
    .nullable(),
  /** Unpublished commits that were made for an earlier plan. The next attempt starts from them. */
  earlierCommits: EarlierCommits.optional(),
  droppedCommits: DroppedCommits.optional(),
  extras: Extras,
  change: z
    .object({ summary: z.string(), leftOut: z.string(), files: z.int(), added: z.int(), removed: z.int() })
    .nullable(),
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
    })
    .nullable(),
  /** One line for each earlier push, for the next fixer. */
  history: z.array(z.string()),

  branch: z.string().nullable(),
  /** Written before a push, so that our push is never taken for a person's. */
  pushing: ObjectId.nullable(),
  head: ObjectId.nullable(),
  mergeBase: ObjectId.optional(),
  pull: z.object({ number: z.int(), url: z.string(), ours: z.boolean(), fork: z.boolean() }).nullable(),
  /** The head at which we marked the pull request ready. */
  promoted: ObjectId.nullable(),
  /** Written before we put it back to draft, so that this is never taken for a person's objection. */
  demoting: z.boolean(),
  /** Written before we mark it ready, so that we can take that back even if we never heard that it worked. */
  promoting: ObjectId.optional(),
  /** It left draft by a person's hand: for the change as it stands, or for an earlier head or base. */
  markedReady: z.enum(['current', 'earlier']).optional(),
  /** The head at which the configured reviewers were asked. */
  reviewersAsked: ObjectId.optional(),

  round: z.int(),
  review: RecordedReview.nullable(),
  reviewAsked: z.boolean(),
  dismissed: z.array(Dismissed).optional(),
  /** Findings that were raised, and wait for the judge of the next review. */
  unjudged: z.array(Candidate).optional(),
  /** The review workflow looks after the pull request. */
  watched: z.boolean().optional(),
  /** The lenses that finished in an incomplete review, so that they are not paid for again. */
  keptPanel: Stored.nullable(),
  /** What the review under way saves its results as. It is drawn when the jobs that run the change have ended. */
  reviewTicket: z.string().optional(),
  ci: CiRecord.nullable(),
  /** The base has changed since the last push. That starts no CI, so its runs may be against the old base. */
  ciPredatesBase: z.boolean().optional(),

  /** A failure that only a person's command gets past. */
  halt: StopRecord.nullable(),
  escalated: z.boolean(),
  escalations: z.int(),
  /** A person stepped in, so nothing is pushed unasked. */
  pause: z.object({ why: z.enum(['stopped', 'pushed', 'objected']), by: z.string().nullable() }).nullable(),
  outcome: Outcome,
  retro: Retro.optional(),
});
export type Work = z.infer<typeof Work>;

export const Ledger = z.object({
  version: z.literal(LEDGER_VERSION),
  /** Counts the saves, so that a stale read is known for one. */
  serial: z.int().optional(),
  /** A run at a terminal cannot be asked whether it lives, so its claim expires instead. */
  owner: RunId.extend({
    claim: z.string(),
    pass: PassName,
    expires: z.number().nullable(),
    reviewOnly: z.boolean().optional(),
  }).nullable(),
  /** The newest comment that was read as a command. Reviews get their ids when begun, so each is listed. */
  handled: z.object({ comment: z.int(), reviews: z.array(z.int()) }),
  work: Work,
  /** The comments that hold the findings for which this one has no room, and those that are free to be reused. */
  overflow: z.object({ digest: Sha256.nullable(), comments: z.array(z.int()), spare: z.array(z.int()) }).optional(),
  taken: z.array(TakenItem).optional(),
  /** `ready-to-code`, by the name under which a writer started the work with it. */
  startLabel: z.string().optional(),
  /** In a public repository: the runs and comments since the last work that ended in a pull request. */
  published: z.object({ afterPull: z.int().nullable(), afterComment: z.int(), runs: z.array(z.string()) }).optional(),
  /** What is still to be deleted after a suspected vulnerability. With `keepsRuns`, only their artifacts and logs go. */
  withdrawal: z.object({ runs: z.array(z.string()), keepsRuns: z.boolean(), comments: z.boolean() }).optional(),
  earlier: z.array(z.object({ pull: z.int().nullable(), branch: z.string().nullable(), spent: z.number() })),
});
export type Ledger = z.infer<typeof Ledger>;

export function newWork(start: { requester: string; base: string; budget: number }): Work {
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
  };
}

export function newLedger(work: Work): Ledger {
  return { version: LEDGER_VERSION, owner: null, handled: { comment: 0, reviews: [] }, work, earlier: [] };
}
