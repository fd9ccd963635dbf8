// Which workflows and outside checks should report on a pull request's head.

import { z } from 'zod';
import { purposeByName } from './check-names.js';
import { JobOutline } from './job-outline.js';

/** Whether a workflow starts on this head, or why not. If its triggers disagree, the value listed first here wins. */
export const WorkflowStart = z.enum([
  'yes',
  /** It depends on something that we cannot see, so it counts only if a run appears. */
  'maybe',
  'on-ready',
  /** It would start, but the workflow's own token made the push, which starts no workflows. */
  'workflow-token',
  /** Its filters leave this change out. */
  'filter',
  'disabled',
  /** It is not for pull requests, like a release or a deployment. */
  'never',
]);
export type WorkflowStart = z.infer<typeof WorkflowStart>;

export const WorkflowOutline = z.object({
  path: z.string(),
  name: z.string(),
  jobs: z.array(JobOutline),
});
export type WorkflowOutline = z.infer<typeof WorkflowOutline>;

export const ExpectedCi = z.object({
  workflows: z.array(WorkflowOutline.extend({ start: WorkflowStart })),
  /** Checks from outside GitHub Actions. `always`: no recent pull request like this one went without it. */
  outside: z.array(z.object({ name: z.string(), always: z.boolean() })),
});
export type ExpectedCi = z.infer<typeof ExpectedCi>;

export interface RecentPull {
  createdAt: number;
  fork: boolean;
  /** A bot other than the author of our own pull request opened it. */
  byAnotherBot: boolean;
  /** The checks and statuses on its head that did not come from GitHub Actions. */
  outsideChecks: { name: string; app?: string | undefined }[];
}

const RECENT_SAMPLE = 5;
const RECENT_MS = 90 * 24 * 60 * 60_000;

/** The recent pull requests that are most like ours, newest first. Many services treat forks and bots differently. */
export function samplePulls<T extends Omit<RecentPull, 'outsideChecks'>>(pulls: T[], now: number): T[] {
  const recent = pulls.filter(({ createdAt }) => now - createdAt < RECENT_MS);
  const alike = recent.filter(({ fork, byAnotherBot }) => !fork && !byAnotherBot);
  return (alike.length > 0 ? alike : recent).slice(0, RECENT_SAMPLE);
}

/** The outside checks that reported on at least half of the sample, or on the two newest, as a new service does. */
export function usualOutsideChecks(pulls: RecentPull[], now: number): ExpectedCi['outside'] {
  const sample = samplePulls(pulls, now);
  const isRepresentative = sample.length > 1 && sample.every(({ fork, byAnotherBot }) => !fork && !byAnotherBot);
  const tests = sample.map(({ outsideChecks }) =>
    outsideChecks.filter(({ name, app }) => !purposeByName(name, app)).map(({ name }) => name),
  );
  return [...new Set(tests.flat())].flatMap((name) => {
    const seen = tests.filter((names) => names.includes(name)).length;
    const isUsual = seen * 2 >= sample.length || tests.slice(0, 2).every((names) => names.includes(name));
    return isUsual ? [{ name, always: isRepresentative && seen === sample.length }] : [];
  });
}
