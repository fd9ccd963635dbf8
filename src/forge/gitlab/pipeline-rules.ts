// The pure rules that turn pipelines into checks. A pipeline's own status is never evidence: it is `success` even if
// every job was allowed to fail or was never played, and even if a child pipeline has failed.
import { z } from 'zod';
import { type Purpose, purposeByName } from '../../core/ci/check-names.js';
import type { CiCheck, CiRun } from '../../core/ci/verdict.js';
import { ObjectId } from '../../core/digest.js';
import { Text } from './api.js';

export const Pipeline = z.object({
  id: z.int(),
  project_id: z.int(),
  sha: ObjectId,
  ref: z.string(),
  status: z.string(),
  source: Text,
  web_url: z.string(),
});
export type Pipeline = z.infer<typeof Pipeline>;

const Result = z.object({ id: z.int(), name: z.string(), status: z.string(), allow_failure: z.boolean().nullish() });

export const Job = Result.extend({ stage: Text, web_url: z.string().nullish(), failure_reason: Text });
export type Job = z.infer<typeof Job>;

/** A trigger job. It has no `downstream_pipeline` before it has run, or if the token may not see that. */
export const Bridge = Job.extend({ downstream_pipeline: Pipeline.nullish() });
export type Bridge = z.infer<typeof Bridge>;

/** Another service's result, or one of GitLab's own jobs, which are listed among them. */
export const Status = Result.extend({
  target_url: z.string().nullish(),
  description: Text,
  pipeline_id: z.int().nullish(),
});
export type Status = z.infer<typeof Status>;

export interface PipelineTree {
  pipeline: Pipeline;
  /** With the ones that have been retried. */
  jobs: Job[];
  /** `downstream` is missing where it could not be read. */
  bridges: (Bridge & { downstream?: PipelineTree | undefined })[];
}

/** A pipeline runs for the branch, or for the merge request: on its head, or on a trial merge of that. */
export type PipelineKind = 'branch' | 'merge request';

const SIDE_SOURCES = /^(?:parent_pipeline|webide|ondemand_\w+|duo_workflow|container_registry_push)$/;
/** The jobs of GitLab's own templates. They pass whatever they find. */
const SCANS = /\b(sast|dast|secret detection|(dependency|container|license) scanning|code quality)\b/i;

const STATES: Record<string, CiCheck['state']> = {
  success: 'passed',
  failed: 'failed',
  canceled: 'failed',
  skipped: 'skipped',
  manual: 'held',
};

export const kindOf = ({ ref }: Pipeline): PipelineKind =>
  ref.startsWith('refs/merge-requests/') ? 'merge request' : 'branch';

export const isMergedResults = (pipeline: Pipeline): boolean =>
  kindOf(pipeline) === 'merge request' && pipeline.ref.endsWith('/merge');

/**
 * The pipelines that speak for a head, newest first: the merge request's newest, and the branch's newest from each
 * source, since one that is started by hand or by a schedule may have other jobs than a push's. `parentsOf` gives the
 * parents of a merged-results pipeline's commit.
 */
export function selectPipelines(
  all: Pipeline[],
  { head, branch }: { head: string; branch: string },
  parentsOf: (sha: string) => string[] | undefined,
): Pipeline[] {
  const selected = new Map<string, Pipeline>();
  for (const pipeline of all.toSorted((a, b) => b.id - a.id)) {
    const { sha, ref, source } = pipeline;
    const isOurs = isMergedResults(pipeline)
      ? parentsOf(sha)?.includes(head)
      : sha === head && (kindOf(pipeline) === 'branch' ? ref === branch : ref.endsWith('/head'));
    const key = kindOf(pipeline) === 'branch' ? source : 'merge request';
    if (isOurs && !SIDE_SOURCES.test(source) && !selected.has(key)) selected.set(key, pipeline);
  }
  return [...selected.values()];
}

/** The newest of each name. A retry is a new job with the same name. */
export function latestOf<T extends { id: number; name: string }>(results: T[]): T[] {
  return [...new Map(results.toSorted((a, b) => a.id - b.id).map((result) => [result.name, result])).values()];
}

/** GitLab has no attempt number. This one grows with each retry, so a run that died can tell whether it made its own. */
export const attemptOf = (jobs: Job[]): number => 1 + jobs.length - latestOf(jobs).length;

/** A status that we do not know is one that has not ended. */
function stateOf({ status, allow_failure }: Pick<Job, 'status' | 'allow_failure'>): CiCheck['state'] {
  const state = STATES[status] ?? 'pending';
  return allow_failure && (state === 'failed' || state === 'held') ? 'neutral' : state;
}

function purposeOf({ name, stage }: Job): Purpose | undefined {
  const words = name.replaceAll('_', ' ');
  return SCANS.test(words) ? 'scan' : purposeByName(words, stage);
}

const blocksGreen = ({ state }: CiCheck): boolean => !['passed', 'neutral', 'skipped'].includes(state);

/** For a result that exists and that the token cannot read. It is never green. */
export function unreadableCheck(name: string, url: string | null, run: CiRun | null): CiCheck {
  return { name, state: 'not-started', cause: 'unreadable', url, summary: '', run };
}

function jobCheck(job: Job, name: string, run: CiRun): CiCheck {
  const summary = job.failure_reason ? `GitLab gives the reason ${job.failure_reason}.` : '';
  return { name, state: stateOf(job), url: job.web_url ?? null, summary, run, purpose: purposeOf(job) };
}

export function statusCheck(status: Status): CiCheck {
  const { name, target_url, description } = status;
  const purpose = purposeByName(name);
  return { name, state: stateOf(status), url: target_url ?? null, summary: description, run: null, purpose };
}

const WORST_FIRST: CiCheck['state'][] = ['pending', 'failed', 'held', 'not-started', 'passed', 'skipped', 'neutral'];

/** One check for another project's pipeline. Its jobs' names and logs may be private, and it is not ours to retry. */
function summarised(trigger: CiCheck, checks: CiCheck[]): CiCheck {
  const telling = checks.filter((check) => check.state !== 'passed' || !check.purpose);
  const worst = WORST_FIRST.map((state) => telling.find((check) => check.state === state)).find(Boolean);
  const summary = 'It starts a pipeline in another project.';
  return { ...trigger, state: worst?.state ?? 'neutral', cause: worst?.cause, summary };
}

/** A trigger job passes once it has started its pipeline, unless it has a `strategy`. So that pipeline's jobs decide. */
function bridgeChecks(bridge: PipelineTree['bridges'][number], trigger: CiCheck, project: number): CiCheck[] {
  const { downstream, downstream_pipeline: link } = bridge;
  const run = trigger.run as CiRun;
  let checks = [trigger];
  if (downstream) {
    const inner = checksOf(downstream, { ...run, workflow: trigger.name }, `${trigger.name} / `);
    checks =
      downstream.pipeline.project_id === project
        ? inner.map((check) => ({ ...check, purpose: check.purpose ?? trigger.purpose }))
        : [summarised(trigger, inner)];
    if (blocksGreen(trigger) && !checks.some(blocksGreen)) checks.push(trigger);
  } else if (trigger.state === 'passed') {
    const state = link && stateOf({ status: link.status });
    checks = [
      state === 'failed' || state === 'pending'
        ? { ...trigger, state }
        : unreadableCheck(trigger.name, trigger.url, run),
    ];
  }
  const isAllowed = (check: CiCheck): boolean =>
    Boolean(bridge.allow_failure) && blocksGreen(check) && check.state !== 'pending';
  return checks.map((check) => (isAllowed(check) ? { ...check, state: 'neutral' } : check));
}

/** A check for the pipeline itself, if its status says something that none of its checks do. */
function unexplainedStatus({ status, web_url }: Pipeline, checks: CiCheck[], name: string, run: CiRun): CiCheck[] {
  const check = { name, state: stateOf({ status }), url: web_url, summary: '', run };
  if (!blocksGreen(check)) return checks.length === 0 ? [{ ...check, state: 'skipped' }] : [];
  if (checks.some(blocksGreen)) return [];
  if (check.state !== 'failed') return [check];
  // Without any job, its configuration is invalid. With jobs, the status may lag a retry.
  return [checks.length === 0 ? { ...check, state: 'not-started', cause: 'no-jobs' } : { ...check, state: 'pending' }];
}

/**
 * A purpose is only guessed from names, and `e2e` in a stage `post-deploy` can still fail. So every job is waited for,
 * unless the pipeline itself waits for a person or a timer.
 */
function awaitedIn({ status }: Pipeline, check: CiCheck): CiCheck {
  const isBlocked = status === 'manual' || status === 'scheduled';
  return check.state === 'pending' && !isBlocked ? { ...check, purpose: undefined } : check;
}

function checksOf(
  { pipeline, jobs, bridges }: PipelineTree,
  parent: Pick<CiRun, 'workflow' | 'path'>,
  prefix: string,
  statuses: Status[] = [],
): CiCheck[] {
  const run = { ...parent, id: pipeline.id, attempt: attemptOf(jobs), wakesUs: false };
  const checks = [
    ...latestOf(jobs).map((job) => ({ ...jobCheck(job, prefix + job.name, run), isSingleJob: true })),
    ...latestOf(bridges).flatMap((bridge) =>
      bridgeChecks(bridge, jobCheck(bridge, prefix + bridge.name, run), pipeline.project_id),
    ),
  ].map((check) => awaitedIn(pipeline, check));
  // Another service's status joins a pipeline, and counts towards its status.
  const joined = statuses.filter(({ pipeline_id }) => (pipeline_id ?? pipeline.id) === pipeline.id).map(statusCheck);
  if (pipeline.source === 'external') return checks;
  const explaining = checks.length > 0 ? [...checks, ...joined] : [];
  return [...checks, ...unexplainedStatus(pipeline, explaining, parent.workflow, run)];
}

/** The statuses that other services have set. GitLab's own jobs have no `target_url`, and are listed by their pipeline. */
export function externalStatuses(statuses: Status[], trees: PipelineTree[]): Status[] {
  const isExternal = ({ id, name, target_url, pipeline_id }: Status): boolean => {
    const tree = trees.find(({ pipeline }) => pipeline.id === pipeline_id);
    const own = tree && [...tree.jobs, ...tree.bridges];
    return Boolean(target_url) || (own !== undefined && !own.some((job) => job.id === id || job.name === name));
  };
  return latestOf(statuses.filter(isExternal));
}

/** The checks of a head, from its `selectPipelines` and its commit statuses. */
export function checksOfHead(trees: PipelineTree[], statuses: Status[]): CiCheck[] {
  const external = externalStatuses(statuses, trees);
  const checks: CiCheck[] = [];
  for (const tree of trees) {
    const path = kindOf(tree.pipeline);
    // A newer pipeline of the same kind replaces the jobs that it has run again.
    const isReplaced = ({ name }: CiCheck): boolean =>
      checks.some(
        (newer) => newer.name === name && newer.run?.path === path && !['skipped', 'neutral'].includes(newer.state),
      );
    checks.push(
      ...checksOf(tree, { workflow: `${path} pipeline`, path }, '', external).filter((check) => !isReplaced(check)),
    );
  }
  return [...checks, ...external.map(statusCheck)];
}
