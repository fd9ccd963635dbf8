import { z } from 'zod';

export const Job = z.enum(['route', 'plan', 'approve', 'implement', 'validate', 'publish', 'review', 'finalize']);
export type Job = z.infer<typeof Job>;

/** The one line of jobs that every pass goes down, and the actions in each. The workflow says the same in YAML. */
export const SEQUENCE = {
  route: ['route'],
  plan: ['classify', 'plan', 'retro'],
  approve: ['approve'],
  implement: ['implement'],
  validate: ['validate'],
  publish: ['publish'],
  review: ['review-lens', 'triage'],
  finalize: ['finalize-pr'],
} as const satisfies Record<Job, readonly string[]>;

export type StageName = (typeof SEQUENCE)[Job][number];

/** The actions that a job runs in a pass of that kind. */
export function stagesOf(job: Job, pass = 'first'): readonly StageName[] {
  if (job !== 'plan') return SEQUENCE[job];
  if (pass === 'intake') return ['classify'];
  return pass === 'retro' ? ['retro'] : ['classify', 'plan'];
}

export const STAGE_NAMES: readonly StageName[] = Object.values(SEQUENCE).flat();
