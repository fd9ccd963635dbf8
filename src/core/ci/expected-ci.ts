import { z } from 'zod';
import {
  admitsBranch,
  admitsPush,
  type Proposal,
  type Trigger,
  type Workflow,
} from '../../forge/github/workflow-file.js';
import { purposeByName } from './check-names.js';
import { matchesFilter } from './filter-pattern.js';
import { JobOutline } from './workflow-jobs.js';

/** Which workflows and outside checks should report on a pull request's head. */

/** Whether a workflow starts on this head, or why not. Where triggers disagree, the earlier value here holds. */
export const Start = z.enum([
  'yes',
  /** It depends on something that we cannot see, so it counts only if a run appears. */
  'maybe',
  'on-ready',
  /** It would, had the workflow's own token not made the push. */
  'workflow-token',
  'filter',
  'disabled',
  /** It is not for pull requests, like a release or a deployment. */
  'never',
]);
export type Start = z.infer<typeof Start>;

export const WorkflowOutline = z.object({
  path: z.string(),
  name: z.string(),
  jobs: z.array(JobOutline),
});
export type WorkflowOutline = z.infer<typeof WorkflowOutline>;

export const ExpectedCi = z.object({
  workflows: z.array(WorkflowOutline.extend({ start: Start })),
  /** Checks from outside GitHub Actions. `always`: no recent pull request like this one went without it. */
  outside: z.array(z.object({ name: z.string(), always: z.boolean() })),
});
export type ExpectedCi = z.infer<typeof ExpectedCi>;

export interface ChangedFiles {
  paths: string[];
  /** What renamed files were called before. */
  formerPaths: string[];
  /** False when there are more than the forge lists. */
  complete: boolean;
}

export interface Push extends Proposal {
  /** The workflow's own token made the push. */
  byWorkflowToken: boolean;
  /** `pull_request_target` runs the base's own files, and no default policy blocks it. */
  allowsTarget: boolean;
  /** The files of the whole pull request, and of its last commit. While unknown, a path filter gives `maybe`. */
  changed?: ChangedFiles | undefined;
  lastCommit?: ChangedFiles | undefined;
}

/** A workflow file as the head and the base have it. */
export interface Versions {
  head: Workflow | undefined;
  base: Workflow | undefined;
}

const DEFAULT_TYPES = ['opened', 'synchronize', 'reopened'];
const likeliest = (...starts: Start[]): Start => Start.options.find((start) => starts.includes(start)) ?? 'never';

function byPaths({ paths, 'paths-ignore': ignored }: Trigger, changed: ChangedFiles | undefined): Start {
  if (!paths && !ignored) return 'yes';
  if (!changed) return 'maybe';
  const admits = (path: string): boolean => matchesFilter(paths ?? ['**'], path) && !matchesFilter(ignored ?? [], path);
  if (changed.paths.some(admits)) return 'yes';
  return changed.complete && !changed.formerPaths.some(admits) ? 'filter' : 'maybe';
}

function onPullRequest(trigger: Trigger | undefined, { base, changed }: Push): Start {
  if (!trigger) return 'never';
  const types = trigger.types ?? DEFAULT_TYPES;
  const [opened, pushed] = [types.includes('opened'), types.includes('synchronize')];
  if (!opened && !pushed && !types.includes('ready_for_review')) return 'never';
  if (!admitsBranch(trigger, base)) return 'filter';
  const start = byPaths(trigger, changed);
  if (start !== 'yes' || (opened && pushed)) return start;
  // The first head raises only `opened`, and later ones only `synchronize`.
  return types.includes('ready_for_review') ? 'on-ready' : 'maybe';
}

function onPush(trigger: Trigger | undefined, { branch, changed, lastCommit, byWorkflowToken }: Push): Start {
  if (!trigger || !admitsPush(trigger, branch)) return 'never';
  const start = byPaths(trigger, changed);
  if (start !== 'yes') return start;
  if (byWorkflowToken) return 'workflow-token';
  // The filter sees only what this push brought, which is at least the last commit.
  return byPaths(trigger, lastCommit) === 'yes' ? 'yes' : 'maybe';
}

function onTarget(trigger: Trigger | undefined, push: Push): Start {
  const start = onPullRequest(trigger, push);
  if (start === 'never' || start === 'filter') return start;
  if (push.byWorkflowToken) return 'workflow-token';
  return push.allowsTarget ? start : 'maybe';
}

/** `pull_request` runs the file as the merge of head and base has it. */
function onMerge({ head, base }: Versions, push: Push): Start {
  const [ofHead, ofBase] = [onPullRequest(head?.on.pull_request, push), onPullRequest(base?.on.pull_request, push)];
  if (ofHead === ofBase) return ofHead;
  // Where the base has changed the file, we cannot tell whether that was before or after the push.
  return push.changed?.paths.includes((head ?? base)?.path ?? '') ? ofHead : 'maybe';
}

export function startOf(versions: Versions, push: Push): Start {
  return likeliest(
    onMerge(versions, push),
    onPush(versions.head?.on.push, push),
    onTarget(versions.base?.on.pull_request_target, push),
  );
}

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

/** The pull requests, newest first, that say most about ours. Many services treat forks and bots differently. */
export function sampleOf<T extends Omit<RecentPull, 'outsideChecks'>>(pulls: T[], now: number): T[] {
  const recent = pulls.filter(({ createdAt }) => now - createdAt < RECENT_MS);
  const alike = recent.filter(({ fork, byAnotherBot }) => !fork && !byAnotherBot);
  return (alike.length > 0 ? alike : recent).slice(0, RECENT_SAMPLE);
}

/** The outside checks that reported on at least half of the sample, or on the two newest, as a new service does. */
export function usualOutsideChecks(pulls: RecentPull[], now: number): ExpectedCi['outside'] {
  const sample = sampleOf(pulls, now);
  const isTelling = sample.length > 1 && sample.every(({ fork, byAnotherBot }) => !fork && !byAnotherBot);
  const tests = sample.map(({ outsideChecks }) =>
    outsideChecks.filter(({ name, app }) => !purposeByName(name, app)).map(({ name }) => name),
  );
  return [...new Set(tests.flat())].flatMap((name) => {
    const seen = tests.filter((names) => names.includes(name)).length;
    const isUsual = seen * 2 >= sample.length || tests.slice(0, 2).every((names) => names.includes(name));
    return isUsual ? [{ name, always: isTelling && seen === sample.length }] : [];
  });
}
