// The answers that `nextStep` can give.

import type { StopRecord } from '../stop.js';
import type { Phrase } from '../wording.js';
import type { Outcome } from './ledger.js';
import { jobsOf, type SidePass, type WorkPass } from './pass-table.js';
import type { Job } from './sequence.js';

/** What `finalize` does by itself, with no other job. `stages/finalize/tasks.ts` has the code for each. */
export type FinalizeTask = 'watch-ci' | 'demote' | 'approve-copilot' | 'ask-copilot-for-changes' | 'file-proposals';

export interface PassStep {
  kind: 'pass';
  pass: WorkPass;
  /** The jobs between `route` and `finalize`. */
  jobs: Job[];
  task?: FinalizeTask;
  /** The most dollars that its review job may reserve. */
  maxAllowance?: number;
  /** The pass that this one replaces, and whose limits apply to it. */
  countsAs?: PassStep;
}

export type Step =
  | PassStep
  /** Nothing runs until something happens. */
  | { kind: 'idle'; outcome: Outcome; halt?: StopRecord }
  /** A limit is reached, and a maintainer is told so. */
  | { kind: 'escalate'; stop: StopRecord };

export type SideStep =
  { kind: 'side-pass'; pass: SidePass; jobs: Job[]; allowance: number } | { kind: 'decline'; why: Phrase };

export const idleStep = (outcome: Outcome): Step => ({ kind: 'idle', outcome });

/** A pass with the jobs of its row, except those in `skip`. */
export function passStep(pass: WorkPass, skip: Partial<Record<Job, boolean>> = {}): PassStep {
  return { kind: 'pass', pass, jobs: jobsOf(pass).filter((job) => !skip[job]) };
}

/** A pass in which only `finalize` runs, to do one task. */
export function taskStep(task: FinalizeTask, pass: WorkPass = 'wake-up'): PassStep {
  return { kind: 'pass', pass, jobs: [], task };
}
