import { z } from 'zod';
import { matchesJob } from './check-names.js';

/** What is known of a CI job from its definition, before it has run. */
export const JobOutline = z.object({
  /** The check's name, with `*` for each expression. */
  name: z.string(),
  /** It runs fix-issue's pipeline or review, so it does not count as CI. */
  ours: z.boolean(),
  /** It cannot start before one of ours has ended. */
  needsOurs: z.boolean(),
  /** It labels, scans, deploys, picks the jobs to run or sums them up, so its success does not show that the change works. */
  chore: z.boolean(),
  /** An earlier job's output decides whether it runs, which is how jobs are filtered by path. */
  filtered: z.boolean(),
  /** Whether it runs may depend on the pull request being a draft. */
  skipsDrafts: z.boolean(),
});
export type JobOutline = z.infer<typeof JobOutline>;

const literalLength = ({ name }: JobOutline): number => name.replace(/[*\s/()-]/g, '').length;

/** The job that reports under this check name. If several match, it is the one with the most specific name. */
export function jobFor(checkName: string, jobs: JobOutline[]): JobOutline | undefined {
  return jobs.filter(({ name }) => matchesJob(name, checkName)).sort((a, b) => literalLength(b) - literalLength(a))[0];
}

/** Like `jobFor`, but it ignores a job whose name is only expressions, since that would match any check. */
export function certainJobFor(checkName: string, jobs: JobOutline[]): JobOutline | undefined {
  const job = jobFor(checkName, jobs);
  return job && literalLength(job) > 0 ? job : undefined;
}
