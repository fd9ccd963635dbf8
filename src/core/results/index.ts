// The results that the stages pass to one another.

import { z } from 'zod';
import { Answer } from '../ask/schema.js';
import { IntakeOutcome } from '../intake/rules.js';
import type { StageName } from '../ledger/sequence.js';
import { Charge } from '../ledger/spend.js';
import { Classification } from '../plan/plan.js';
import { ReviewRecord } from '../review/review-record.js';
import { StopRecord } from '../stop.js';
import { Stored } from '../store.js';
import { KeptChange, Validation } from './change.js';
import { Order } from './order.js';
import { Panel, ReviewOrder } from './review.js';
import { Conclusion, Route } from './route.js';

export * from './change.js';
export * from './order.js';
export * from './review.js';
export * from './route.js';

/** The schema of each stage's result value. */
export const STAGE_VALUES = {
  /** `route` is null when there is no pass to run, and then there may be a conclusion. */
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
    /** In a remember pass: what became of the note. */
    report: z.string().optional(),
  }),
  'review-lens': Panel,
  triage: ReviewRecord,
  'finalize-pr': Conclusion.extend({ again: z.boolean() }),
  /** Without an answer, `report` says why none was due. */
  ask: z.object({ answer: Answer.nullable(), report: z.string() }),
} as const satisfies Record<StageName, z.ZodType>;

export type Value<N extends StageName> = z.infer<(typeof STAGE_VALUES)[N]>;

/** A stage reports what it spent however it ends. One that stops may still have a value worth keeping. */
export interface Result<N extends StageName> {
  value?: Value<N> | undefined;
  stop?: StopRecord | undefined;
  charges: Charge[];
  /** The serial of the newest ledger save that the stage made or knows of. */
  serial?: number | undefined;
  /** A link or a path for people. Only the job that ran the stage has it. */
  transcript?: string | undefined;
}

export function resultSchema<N extends StageName>(name: N): z.ZodType<Result<N>> {
  const schema = z.object({
    value: STAGE_VALUES[name].optional(),
    stop: StopRecord.optional(),
    charges: z.array(Charge),
    serial: z.int().optional(),
  });
  return schema as unknown as z.ZodType<Result<N>>;
}

/**
 * Each stage's result. `skipped` means that it is known not to have started. A missing entry means that its fate is
 * unknown.
 */
export type Results = { [N in StageName]?: Result<N> | 'skipped' };

export function resultOf<N extends StageName>(results: Results, name: N): Result<N> | undefined {
  const result = results[name] as Result<N> | 'skipped' | undefined;
  return result === 'skipped' ? undefined : result;
}

/** The value of a stage that finished. */
export function finishedValue<N extends StageName>(results: Results, name: N): Value<N> | undefined {
  const result = resultOf(results, name);
  return result?.stop ? undefined : result?.value;
}
