import { z } from 'zod';
import { Check, CheckResult, Setup } from './checks.js';
import { Config } from './config.js';
import { DiagnosisEnding } from './diagnosis.js';
import { ObjectId } from './digest.js';
import { Dismissed } from './dismissal.js';
import { Candidate, JudgedFinding } from './findings.js';
import { Probed } from './hypotheses.js';
import { IntakeOutcome, IntakeRequest } from './intake.js';
import { CiFailure, Extras, Gate, Outcome, PassName, ReviewRecord, RunId } from './ledger.js';
import { Claims, Lens } from './lenses.js';
import { Classification, Contract, text } from './plan.js';
import { Proof } from './proof.js';
import { Reproduction } from './reproduction.js';
import { RetroOrder } from './retro.js';
import { ReviewOnly } from './review-only.js';
import { Job, type StageName } from './sequence.js';
import { Charge } from './spend.js';
import { StopRecord } from './stop.js';
import { Stored } from './store.js';
import { TestChange } from './test-changes.js';

/** What the stages hand to one another. */

export const IssueText = z.object({
  number: z.int(),
  title: z.string(),
  body: z.string(),
  /** The issue of that number, when the title and body are those of one item of it. */
  umbrella: z.object({ title: z.string(), body: z.string() }).optional(),
});
export type IssueText = z.infer<typeof IssueText>;

export const Exam = z.object({ setup: Setup, checks: z.array(Check), setupIsConfigured: z.boolean() });
export type Exam = z.infer<typeof Exam>;

/** What a fix pass has to answer. */
export const FixOrder = z.object({
  instruction: z.string(),
  findings: z.array(JudgedFinding),
  ciFailures: z.array(CiFailure),
  remarks: z.array(z.object({ by: z.string(), where: z.string(), body: z.string() })),
  /** The base must be merged in. The depths say how much history that takes. */
  merge: z.object({ ahead: z.int(), behind: z.int() }).nullable(),
  history: z.array(z.string()),
});
export type FixOrder = z.infer<typeof FixOrder>;

/** A diagnosis, in place of a change. */
export const DiagnoseOrder = z.object({
  /** Nobody asked for this one, so it is made only if the issue is a bug. */
  onlyBugs: z.boolean(),
  guidance: z.string(),
  allowed: Setup,
  discussion: z.string(),
});
export type DiagnoseOrder = z.infer<typeof DiagnoseOrder>;

/** A proof for anybody's branch. Without `red`, the red state is `base` with the branch's test files. */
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

/** Work that a writer has consented to. */
export const Order = z.object({
  issue: IssueText,
  /** Null on a pull request that has no plan. */
  contract: Contract.nullable(),
  amendments: z.string(),
  /** Null when the checks have yet to be found in the base. */
  exam: Exam.nullable(),
  extras: Extras,
  base: z.string(),
  /** The branch's head and its merge base. Null for a new branch, which starts from the base as it stands. */
  from: z.object({ head: ObjectId, base: ObjectId }).nullable(),
  fix: FixOrder.nullable(),
  diagnose: DiagnoseOrder.optional(),
  lastStop: StopRecord.nullable(),
  allowance: z.number(),
});
export type Order = z.infer<typeof Order>;

/** The implementer's account of its work. Nothing in it counts as evidence. */
export const Submission = z.object({
  summary: text(2500).describe('What you changed and why, for the maintainer. Leave out test results.'),
  rootCause: text(800).nullable().describe('For a bug: its cause, in a sentence or two. Else null.'),
  leftOut: text(1500).nullable().describe('What you left undone or did differently than asked, and why. Else null.'),
  noProofBecause: text(600).optional().describe('Only for a bug that no test can reach: why not.'),
  partial: z
    .boolean()
    .optional()
    .describe('True if the branch resolves only part of the issue, which then stays open. False once it resolves all.'),
  findings: z
    .array(
      z.object({
        id: z.string(),
        evidence: text(800).describe('What you ran or read that shows it mended, or wrong.'),
        outcome: z.enum(['fixed', 'disputed']),
      }),
    )
    .optional()
    .describe('One entry for each review finding in the briefing.'),
  templateAnswers: z
    .array(z.object({ text: text(2500), heading: z.string().describe('As the template has it.') }))
    .max(12)
    .optional()
    .describe("Answers to the pull request template's sections, if the briefing has one."),
  setup: Setup.optional().describe('Only if the set-up had to be mended: the whole new list. Say why in `leftOut`.'),
  addedChecks: z
    .array(Check)
    .max(5)
    .optional()
    .describe('Only if the given checks would not run your new tests. They must pass as well, and replace none.'),
});
export type Submission = z.infer<typeof Submission>;

export const ChangedFile = z.object({ path: z.string(), added: z.int(), removed: z.int() });
export type ChangedFile = z.infer<typeof ChangedFile>;

export const Change = z.object({
  /** Our commits follow `start`. The diff that is checked and reviewed is `base` to `head`. */
  start: ObjectId,
  base: ObjectId,
  head: ObjectId,
  /** Null when there is no new commit, as when every finding was disputed. */
  bundle: Stored.nullable(),
  files: z.array(ChangedFile),
  exam: Exam,
  extras: Extras,
  /** What the sandbox refused while the change was made. */
  blockedHosts: z.array(z.string()).default([]),
  /** Null when the implementer did not finish. */
  submission: Submission.nullable(),
  /** What a diagnose pass found. It has no commits. */
  reproduction: Reproduction.optional(),
  /** The approved hypotheses, and the revision of their plan. */
  probed: z.object({ revision: z.int(), hypotheses: z.array(Probed) }).optional(),
  /** In a diagnosis: what had to be tidied away. */
  leftovers: z.array(z.string()).optional(),
});
export type Change = z.infer<typeof Change>;

/** A change as it is stored: with what it cost, in case nothing else of its run is ever heard. */
export const ChangeRecord = Change.extend({ charges: z.array(Charge) });
export const changeRecordName = (claim: string): string => `change-${claim}`;

export const KeptChange = Change.extend({ record: Stored });
export type KeptChange = z.infer<typeof KeptChange>;

export const Validation = z.object({
  head: ObjectId,
  /** What a validation binds to. */
  tree: ObjectId,
  passed: z.boolean(),
  checks: z.array(CheckResult),
  digest: z.string(),
  log: Stored,
  sandboxed: z.boolean(),
  /** Null unless the work is on a bug. */
  proof: Proof.nullish(),
  testChanges: z.array(TestChange).optional(),
  /** Whether a diagnosis's first loop is green on the change. */
  originalIsGreen: z.boolean().optional(),
  /** In a diagnose pass: what was found, as it holds on a fresh checkout, where that is kept, and the red test. */
  diagnosed: z.object({ reproduction: Reproduction, record: Stored, patch: Stored.nullable() }).optional(),
  blockedHosts: z.array(z.string()),
});
export type Validation = z.infer<typeof Validation>;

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
  dismissed: z.array(Dismissed).optional(),
  /** The review is cancelled if this branch moves on. */
  branch: z.string().optional(),
  proof: Proof.nullish(),
  /** What a finding's repro needs, and what the checks run. Absent where the change's code must not run. */
  exam: Exam.pick({ setup: true, checks: true }).optional(),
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
});
export type Panel = z.infer<typeof Panel>;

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
  /** The checks that a base requires, when `route` has just read them for a wake-up. */
  required: z.object({ base: z.string(), names: z.array(z.string()) }).optional(),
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

export const VALUES = {
  /** `route` is null when the run is turned away, and then there may be a conclusion. */
  route: z.object({ route: Route.nullable(), note: z.string(), conclusion: Conclusion.optional() }),
  classify: Classification.extend({
    /** In an intake pass. There is no outcome if a person stepped in first. */
    intake: z.object({ outcome: IntakeOutcome.nullable(), report: z.string() }).optional(),
  }),
  plan: z.object({ markdown: z.string(), digest: z.string(), order: Order.nullable() }),
  retro: z.object({ record: Stored, proposals: z.int() }),
  approve: z.object({
    by: z.string(),
    words: z.string(),
    approved: z.boolean(),
    delegated: z.boolean().optional(),
    order: Order.nullable(),
  }),
  implement: KeptChange,
  validate: Validation,
  /** All null in a delegate pass. */
  publish: z.object({
    number: z.int().nullable(),
    url: z.string().nullable(),
    branch: z.string().nullable(),
    reviewOrder: ReviewOrder.nullable(),
  }),
  'review-lens': Panel,
  triage: ReviewRecord,
  'finalize-pr': Conclusion.extend({ again: z.boolean() }),
} as const satisfies Record<StageName, z.ZodType>;

export type Value<N extends StageName> = z.infer<(typeof VALUES)[N]>;

/** A stage reports what it spent however it ends. One that stops may still have a value worth keeping. */
export interface Result<N extends StageName> {
  value?: Value<N> | undefined;
  stop?: StopRecord | undefined;
  charges: Charge[];
  /** The newest save of the ledger that the stage made or heard of. */
  serial?: number | undefined;
  /** A link or a path for people. Only the job that ran the stage has it. */
  transcript?: string | undefined;
}

export function resultSchema<N extends StageName>(name: N): z.ZodType<Result<N>> {
  const schema = z.object({
    value: VALUES[name].optional(),
    stop: StopRecord.optional(),
    charges: z.array(Charge),
    serial: z.int().optional(),
  });
  return schema as unknown as z.ZodType<Result<N>>;
}

/** `skipped`: the stage is known not to have started. Absent: nobody knows what became of it. */
export type Results = { [N in StageName]?: Result<N> | 'skipped' };

export function resultOf<N extends StageName>(results: Results, name: N): Result<N> | undefined {
  const result = results[name] as Result<N> | 'skipped' | undefined;
  return result === 'skipped' ? undefined : result;
}

/** The value of a stage that finished. */
export function finished<N extends StageName>(results: Results, name: N): Value<N> | undefined {
  const result = resultOf(results, name);
  return result?.stop ? undefined : result?.value;
}
