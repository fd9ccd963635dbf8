import { z } from 'zod';

export const Job = z.enum([
  'route',
  'plan',
  'approve',
  'implement',
  'validate',
  'publish',
  'review',
  'finalize',
  'ask',
]);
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
  // It follows `route` alone, and no other job runs in its pass.
  ask: ['ask'],
} as const satisfies Record<Job, readonly string[]>;

export type StageName = (typeof SEQUENCE)[Job][number];

export const STAGE_NAMES: readonly StageName[] = Object.values(SEQUENCE).flat();
