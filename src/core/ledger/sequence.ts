import { z } from 'zod';

export const Job = z.enum(['route', 'plan', 'approve', 'implement', 'validate', 'publish', 'review', 'finalize']);
export type Job = z.infer<typeof Job>;

/** The jobs of every pass in order, with the stages of each. The workflow's YAML must agree with this. */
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

export const STAGE_NAMES: readonly StageName[] = Object.values(SEQUENCE).flat();
