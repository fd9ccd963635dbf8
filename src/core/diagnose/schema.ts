// What the ledger keeps of a diagnosis.

import { z } from 'zod';
import { Setup } from '../checks/checks.js';
import { Rate } from '../checks/proof.js';
import { Stored } from '../store.js';
import { ProbedHypothesis } from './hypotheses.js';
import { Undiagnosed, Unreproduced } from './reproduction.js';

/** Where the fix goes: a draft pull request, a ready one, or a local branch. */
export const PublishTarget = z.enum(['draft', 'ready', 'local']);
export type PublishTarget = z.infer<typeof PublishTarget>;

const LoopSummary = z.object({
  outcome: z.literal('loop'),
  symptom: z.string(),
  run: z.string(),
  rate: Rate,
  minimal: z.string(),
  bisection: z.string().nullable(),
  leftAlone: z.string().nullable(),
  /** The whole reproduction, for the planner. */
  record: Stored,
  /** Where a person can fetch the red test. Null when it was in the repository already. */
  patch: z.string().nullable(),
});

export const Diagnosis = z.object({
  /** Counts the times that it was asked for, so that each gets its report. */
  attempt: z.int(),
  guidance: z.string(),
  /** The commands beyond the repository's tooling that a maintainer has allowed. */
  allowed: Setup,
  found: z.discriminatedUnion('outcome', [LoopSummary, Unreproduced, Undiagnosed]).nullable(),
  /** Each plan's hypotheses, once probing has begun. */
  lists: z.array(z.object({ revision: z.int(), hypotheses: z.array(ProbedHypothesis) })),
  rootCause: z.string().nullable(),
  leftAlone: z.string().nullable(),
  /** What the last attempt left behind and had to be removed. Null until that has been checked. */
  leftovers: z.array(z.string()).nullable(),
  originalIsGreen: z.boolean().nullable(),
  /** Where the user at a terminal chose to put the fix. */
  landing: PublishTarget.nullable(),
});
export type Diagnosis = z.infer<typeof Diagnosis>;

export function newDiagnosis(start: Partial<Diagnosis> = {}): Diagnosis {
  const unknown = { rootCause: null, leftAlone: null, leftovers: null, originalIsGreen: null, landing: null };
  return { attempt: 1, guidance: '', allowed: [], found: null, lists: [], ...unknown, ...start };
}

export const DiagnosisEnding = z.enum(['DONE', 'DONE_WITH_CONCERNS', 'BLOCKED', 'NEEDS_CONTEXT']);
export type DiagnosisEnding = z.infer<typeof DiagnosisEnding>;
