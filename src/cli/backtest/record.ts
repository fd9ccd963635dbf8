import { z } from 'zod';
import { ObjectId } from '../../core/digest.js';

/** What a backtest keeps between runs, so that nothing is verified or paid for twice. */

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

/** All that the pipeline is told of a bug. */
export const Statement = z.object({
  source: z.enum(['issue', 'symptom', 'swe-bench']),
  issue: z.int().nullable(),
  text: z.string(),
});
export type Statement = z.infer<typeof Statement>;

export const Attempt = z.object({
  /** `started` stands while the pipeline runs, and so also after a run that was killed. */
  state: z.enum(['started', 'interrupted', 'errored', 'ended']),
  ready: z.boolean(),
  /** Why it was not called ready. */
  why: z.string(),
  /** While `started`, the case's whole budget: what is unreported counts as spent. */
  cost: z.number().min(0),
  seconds: z.number().min(0),
  models: z.array(z.string()),
  hasPatch: z.boolean(),
  /** By the trial's digest, so that another test command grades again without a model. */
  grades: z.record(z.string(), z.object({ passed: z.boolean(), what: z.string() })),
});
export type Attempt = z.infer<typeof Attempt>;

export const BacktestRecord = z.object({
  version: z.literal(RECORD_VERSION),
  verdicts: z.record(z.string(), BacktestVerdict),
  /** By the real fix. A case that has been tried keeps its words, whatever becomes of the issue. */
  statements: z.record(z.string(), Statement),
  attempts: z.record(z.string(), Attempt),
});
export type BacktestRecord = z.infer<typeof BacktestRecord>;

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

export interface PassedOver {
  id: string;
  title: string;
  why: string;
  detail: string;
}
