// What the ledger keeps about CI on the current head.

import { z } from 'zod';
import { Sha256 } from '../digest.js';

export const CiState = z.enum([
  'green',
  /** The workflows' own filters leave this change out. Nothing is missing, and nothing has tested it. */
  'filtered',
  'red',
  'pending',
  'none',
  'not-started',
  /** A run waits for a person's approval. */
  'held',
  'conflicted',
  'skipped',
  'timed-out',
]);
export type CiState = z.infer<typeof CiState>;

/** Whether CI lets a pull request leave draft. Only `green` is also evidence that the change works. */
export function allowsReady(state: CiState | null | undefined): boolean {
  return state === 'green' || state === 'filtered';
}

/** Why an expected check has not started. An `unreadable` one may have, but the token cannot see its result. */
export const NotStartedCause = z.enum([
  'workflow-token',
  'filter',
  'disabled',
  'draft',
  'no-jobs',
  'no-run',
  'unreadable',
]);
export type NotStartedCause = z.infer<typeof NotStartedCause>;

export const CiFailure = z.object({
  name: z.string(),
  run: z.int().nullable(),
  summary: z.string(),
  /** The change is judged to have caused it. */
  caused: z.boolean(),
  explanation: z.string(),
});
export type CiFailure = z.infer<typeof CiFailure>;

export const CiRecord = z.object({
  /** When CI could first have started. */
  since: z.number(),
  /** When the wait for it ends. */
  until: z.number(),
  state: CiState.nullable(),
  /** The checks that explain the state. */
  checks: z.array(z.object({ name: z.string(), url: z.string().nullable(), cause: NotStartedCause.optional() })),
  /** The end of the awaited checks will start a pass. */
  wakes: z.boolean(),
  /** The newest workflow run that was seen while the pull request was a draft. */
  lastDraftRun: z.int(),
  /** The runs whose failed jobs we asked to have run again, each with the attempt that had failed. */
  reruns: z.array(z.object({ run: z.int(), attempt: z.int() })).optional(),
  /** The judgment of the failures. `key` is the `failureKey` of the failures that it is for. */
  judged: z.object({ key: Sha256, failures: z.array(CiFailure) }).nullable(),
});
export type CiRecord = z.infer<typeof CiRecord>;
