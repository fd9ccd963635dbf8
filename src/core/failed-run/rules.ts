// Decides whether a failed workflow run calls for an issue, and whether an existing issue is about the same failure.

import { z } from 'zod';
import { digestOf } from '../digest.js';
import { Stop } from '../stop.js';
import type { RunAddress } from './address.js';

export interface WorkflowRun {
  id: number;
  url: string;
  /** Its newest attempt, which `state` is about. */
  attempt: number;
  workflow: { id: number; name: string; path: string };
  event: string;
  branch: string;
  head: string;
  /** `abandoned` is any other end, such as a cancellation. */
  state: 'unfinished' | 'passed' | 'failed' | 'abandoned';
  origin: 'branch' | 'pull' | 'fork';
}

export interface RunJob {
  id: number;
  name: string;
  url: string | null;
  attempt: number;
  failed: boolean;
  /** The names of the steps that failed. */
  steps: string[];
  /** It runs fix-issue itself. */
  ours: boolean;
}

const refuse = (cause: string, remedy: string): Stop => new Stop('usage', cause, remedy);

/** Throws unless the run has failed on the branch that work starts from. */
export function requireFailedOn(base: string, { origin, branch, state, attempt }: WorkflowRun): void {
  if (origin === 'fork') throw refuse("That run is for a fork's code.", `Give a run on \`${base}\`.`);
  if (origin === 'pull')
    throw refuse('That run is for a pull request.', 'To fix its CI, comment `/fix-issue fix` on the pull request.');
  if (branch !== base) {
    const remedy = `Give a run on \`${base}\`, or name the other branch with \`fix-issue run URL --base NAME\`.`;
    throw refuse(`That run is on \`${branch}\`, and work starts from \`${base}\`.`, remedy);
  }
  if (state === 'unfinished') throw refuse('That run has not finished.', 'Give it again if it fails.');
  if (state === 'abandoned')
    throw refuse(
      'That run was cancelled or skipped, so it shows no failure.',
      'Re-run it, and give it again if it fails.',
    );
  if (state === 'passed')
    throw refuse(`That run passed${attempt > 1 ? ' when it was re-run' : ''}.`, 'Give one that failed.');
}

/** A matrix gives its jobs one name, followed by their values in brackets. */
export const matrixNameOf = ({ name }: RunJob): string => name.replace(/ \(.*/s, '');

/**
 * The jobs that failed in the attempt that the address names, or else in the newest. Only the first few logs are read,
 * so a job that it names comes first, and then one job of each matrix.
 */
export function chooseFailedJobs(
  run: WorkflowRun,
  jobs: RunJob[],
  address: Pick<RunAddress, 'attempt' | 'job'>,
): RunJob[] {
  const named = jobs.find(({ id }) => id === address.job);
  if (address.job !== undefined && !named) throw refuse(`That run has no job ${address.job}.`, 'Check the URL.');
  const wanted = named?.attempt ?? address.attempt ?? run.attempt;
  if (wanted < 1 || wanted > run.attempt) throw refuse(`That run has no attempt ${wanted}.`, 'Check the URL.');
  const failedIn = (attempt: number): RunJob[] => jobs.filter((job) => job.failed && job.attempt === attempt);
  const failed = failedIn(wanted).length > 0 ? failedIn(wanted) : failedIn(run.attempt);
  if (failed.length === 0)
    throw refuse(
      'That run failed before any job did, so it has no log.',
      "The run's page says why. Often its workflow file is invalid.",
    );
  const theirs = failed.filter(({ ours }) => !ours);
  if (theirs.length === 0)
    throw refuse("That run is fix-issue's own.", 'Its log and the status comment say what to do.');
  const sorted = theirs.toSorted((a, b) => Number(b === named) - Number(a === named));
  const firsts = sorted.filter((job) => job === sorted.find((one) => matrixNameOf(one) === matrixNameOf(job)));
  return [...new Set([...firsts, ...sorted])];
}

const Digests = z.string().transform((list) => list.split(',').filter((digest) => digest !== '-'));

/** What identifies a failure. It is stored in the marker of its issue, so never rename a key. */
export const FailureKey = z.object({
  run: z.coerce.number(),
  /** A digest of the workflow's path and the branch. */
  place: z.string(),
  /** The last green run before it, or 0. It stays the same while the branch stays red. */
  green: z.coerce.number(),
  /** Digests of the failed jobs' names, and of the failures that their logs name. */
  jobs: Digests,
  failures: Digests,
});
export type FailureKey = z.infer<typeof FailureKey>;

const MAX_FAILURES = 16;

/** The lowest digests, so that two long lists keep the same ones. These many fit in a marker. */
const lowestDigests = (texts: string[], count: number): string[] =>
  [...new Set(texts.map((text) => digestOf(text).slice(0, 7)))].sort().slice(0, count);

export function failureKeyOf(
  run: WorkflowRun,
  green: number | undefined,
  jobs: RunJob[],
  signatures: string[],
): FailureKey {
  return {
    run: run.id,
    place: digestOf(run.workflow.path, run.branch).slice(0, 8),
    green: green ?? 0,
    jobs: lowestDigests(
      jobs.map(({ name }) => name),
      6,
    ),
    failures: lowestDigests(signatures, MAX_FAILURES),
  };
}

export const failureFields = ({ jobs, failures, ...rest }: FailureKey): Record<string, string | number> => ({
  ...rest,
  jobs: jobs.join(',') || '-',
  failures: failures.join(',') || '-',
});

const overlap = (one: string[], other: string[]): boolean => one.some((digest) => other.includes(digest));

/** A full list may have been cut short, so it does not rule out a higher digest. */
const mayInclude = ({ failures }: FailureKey, digest: string): boolean =>
  failures.includes(digest) || (failures.length === MAX_FAILURES && failures.every((known) => known < digest));

interface Match<Issue> {
  /** The issue for this failure, open or closed. */
  filed?: Issue | undefined;
  /** A closed issue for this failure, which has come back after a green run and so needs a new one. */
  earlier?: Issue | undefined;
  /** An open issue for some of what fails. The rest is new. */
  related?: Issue | undefined;
}

/**
 * Finds a failure among the issues that were filed, which are given newest first. It is known only if all of it is:
 * different tests that fail often share a line that names their file, suite or package.
 */
export function matchFailure<Issue extends { open: boolean }>(
  now: FailureKey,
  issues: { issue: Issue; key: FailureKey }[],
): Match<Issue> {
  const preferOpen = (some: typeof issues): Issue | undefined =>
    (some.find(({ issue }) => issue.open) ?? some[0])?.issue;
  const ofThisRun = issues.filter(({ key }) => key.run === now.run);
  if (ofThisRun.length > 0) return { filed: preferOpen(ofThisRun) };
  const here = issues.filter(({ key }) => key.place === now.place);
  // Without logs, only the jobs can be compared. That says too little across a green run.
  if (now.failures.length === 0)
    return { filed: preferOpen(here.filter(({ key }) => key.green === now.green && overlap(now.jobs, key.jobs))) };

  const similar = here.filter(({ key }) => overlap(now.failures, key.failures));
  const current = similar.filter(({ issue, key }) => issue.open || key.green === now.green);
  const explains = (some: typeof issues): boolean =>
    now.failures.every((digest) => some.some(({ key }) => mayInclude(key, digest)));
  const whole = current.filter((one) => explains([one]));
  if (explains(current)) return { filed: preferOpen(whole.length > 0 ? whole : current) };
  return {
    earlier: similar.find((one) => explains([one]))?.issue,
    related: current.find(({ issue }) => issue.open)?.issue,
  };
}
