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

/** The jobs that failed in the attempt that the address names, or else in the newest. A job that it names comes first. */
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
  return theirs.toSorted((a, b) => Number(b === named) - Number(a === named));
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
    failures: lowestDigests(signatures, 16),
  };
}

export const failureFields = ({ jobs, failures, ...rest }: FailureKey): Record<string, string | number> => ({
  ...rest,
  jobs: jobs.join(',') || '-',
  failures: failures.join(',') || '-',
});

const overlap = (one: string[], other: string[]): boolean => one.some((digest) => other.includes(digest));

/**
 * `same` means that the issue is the one for this failure, open or closed. `earlier` means that it was closed, and the
 * failure has come back after a green run, which calls for a new issue.
 */
export function compareFailures(now: FailureKey, known: FailureKey, isOpen: boolean): 'same' | 'earlier' | 'other' {
  if (now.run === known.run) return 'same';
  if (now.place !== known.place) return 'other';
  const isSameRedSpell = now.green === known.green;
  // Where a log names no failure, only the jobs can be compared. That says too little across a green run.
  if (now.failures.length === 0 || known.failures.length === 0)
    return isSameRedSpell && overlap(now.jobs, known.jobs) ? 'same' : 'other';
  if (!overlap(now.failures, known.failures)) return 'other';
  return isOpen || isSameRedSpell ? 'same' : 'earlier';
}
