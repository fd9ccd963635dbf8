// What a backtest stores between runs, so that nothing is verified or paid for twice.
import { z } from 'zod';
import { ObjectId } from '../../core/digest.js';

export const RECORD_VERSION = 1;

/** What grades a change: the real fix's tests, and how they are run. */
export const Trial = z.object({
  fix: ObjectId,
  base: ObjectId,
  tests: z.array(z.string()),
  setup: z.array(z.string()),
  run: z.string(),
});
export type Trial = z.infer<typeof Trial>;

/** Whether a past fix can be used as a case (`kept`), or why not. */
export const BacktestVerdict = z.discriminatedUnion('kept', [
  z.object({ kept: z.literal(true), trial: Trial, symptom: z.string() }),
  z.object({
    kept: z.literal(false),
    why: z.string(),
    detail: z.string(),
    /** Even the real fix does not pass here, so the fault may lie with this machine or the commands. */
    unrunnable: z.boolean(),
  }),
]);
export type BacktestVerdict = z.infer<typeof BacktestVerdict>;

/** The description of a bug. The pipeline is told nothing else. */
export const Statement = z.object({
  source: z.enum(['issue', 'symptom', 'swe-bench']),
  issue: z.int().nullable(),
  text: z.string(),
});
export type Statement = z.infer<typeof Statement>;

export const Attempt = z.object({
  /** The state is `started` while the pipeline runs, and stays so if the run is killed. */
  state: z.enum(['started', 'interrupted', 'errored', 'ended']),
  ready: z.boolean(),
  /** Why it was not called ready. */
  why: z.string(),
  /** While `started`, this is the case's whole budget, since unreported spending counts as spent. */
  cost: z.number().min(0),
  seconds: z.number().min(0),
  models: z.array(z.string()),
  hasPatch: z.boolean(),
  /** Keyed by the trial's digest, so that a new test command regrades without calling a model. */
  grades: z.record(z.string(), z.object({ passed: z.boolean(), what: z.string() })),
});
export type Attempt = z.infer<typeof Attempt>;

export const BacktestRecord = z.object({
  version: z.literal(RECORD_VERSION),
  verdicts: z.record(z.string(), BacktestVerdict),
  /** Keyed by the real fix's commit. Once tried, a case keeps its description even if the issue changes. */
  statements: z.record(z.string(), Statement),
  attempts: z.record(z.string(), Attempt),
});
export type BacktestRecord = z.infer<typeof BacktestRecord>;

/** A bug to replay: a past fix, or a SWE-bench instance. */
export interface Case {
  id: string;
  title: string;
  base: string;
  statement: Statement;
  /** Null for a SWE-bench instance, which its own harness grades. */
  past: { date: string; trial: Trial } | null;
  /** Where an instance's commit comes from, as `owner/name`. */
  repository?: string;
}

/** A commit that looked like a fix but cannot be a case. */
export interface SkippedCommit {
  id: string;
  title: string;
  why: string;
  detail: string;
}
