// Pipelines, which start as on GitLab and end as the test's script says.
import { skipsCi } from '../text/index.ts';
import { refOf } from './merge-requests.ts';
import { tryMerge } from './merging.ts';
import type { Job, JobScript, MergeRequest, Pipeline, PipelineKind, Status } from './records.ts';
import { referenceTo } from './references.ts';
import { addProject, findProject, type Project, withParents } from './state.ts';

/** `none` starts no pipeline. One with `yamlErrors` fails without any job. */
export type CiOutcome = JobScript[] | 'none' | { yamlErrors: string };

export interface CiRun {
  kind: PipelineKind;
  branch: string;
  /** The commit that is tested: for merged results, the trial merge. */
  sha: string;
  /** A file of that commit. */
  read(path: string): string | undefined;
}

export interface Ci {
  script: (run: CiRun) => CiOutcome;
  kinds: PipelineKind[];
}

type NewPipeline = Pick<Pipeline, 'source' | 'ref' | 'sha' | 'head' | 'user' | 'mergeRequestId'>;

export function createPipeline(project: Project, fields: NewPipeline, scripts: JobScript[]): Pipeline {
  const { site, pipelines } = project;
  const own = { ...fields, id: site.nextId(), iid: pipelines.length + 1, createdAt: site.now() };
  const pipeline: Pipeline = withParents({ project }, { ...own, jobs: [] });
  pipelines.push(pipeline);
  for (const script of scripts) addJob(pipeline, script);
  return pipeline;
}

export function addJob(pipeline: Pipeline, script: JobScript, kind: Job['kind'] = 'build'): Job {
  const { project, ref, sha, head, user } = pipeline;
  const { site } = project;
  const endsAt = Date.now() + (script.seconds ?? 0) * 1000;
  const job: Job = { id: site.nextId(), kind, script, createdAt: site.now(), endsAt, retried: false };
  pipeline.jobs.push(job);
  if (!script.downstream) return job;
  job.kind = 'bridge';
  // A trigger job that has not run, or could not, has no pipeline.
  if ((script.status ?? 'success') !== 'success') return job;
  const { jobs, unreadable } = script.downstream;
  const home = unreadable ? privateProject(project) : project;
  job.downstream = createPipeline(
    home,
    { source: unreadable ? 'pipeline' : 'parent_pipeline', ref, sha, head, user },
    jobs,
  );
  return job;
}

function privateProject({ site }: Project): Project {
  const path = 'elsewhere/deployments';
  return findProject(site, path) ?? addProject(site, path, 'main', { visibility: 'private' });
}

function start(
  project: Project,
  tested: Project,
  fields: NewPipeline,
  run: Pick<CiRun, 'kind' | 'branch'>,
  skip = false,
) {
  const { sha } = fields;
  const read = (path: string) => tested.git.read(sha, path)?.toString();
  const outcome = project.site.ci.script({ ...run, sha, read });
  if (outcome === 'none') return;
  const pipeline = createPipeline(project, fields, Array.isArray(outcome) && !skip ? outcome : []);
  if (!Array.isArray(outcome) && !skip) pipeline.yamlErrors = outcome.yamlErrors;
}

const asksToSkip = ({ git }: Project, sha: string) => skipsCi(git.log('-1', sha)[0]?.message ?? '');

export function startBranchPipeline(project: Project, user: string, branch: string, sha: string): void {
  const { site } = project;
  const skip = asksToSkip(project, sha);
  if (skip) site.effects.push({ kind: 'skipped pipeline', user, on: sha, what: branch });
  if (!site.ci.kinds.includes('branch')) return;
  start(project, project, { source: 'push', ref: branch, sha, head: sha, user }, { kind: 'branch', branch }, skip);
}

/**
 * A fork's pipeline runs in the fork. That one, and one for a merge request with conflicts, is detached although the
 * project asks for merged results. It is in doubt whether `[skip ci]` acts here, and from the title: both do.
 */
export function startMergeRequestPipelines(request: MergeRequest, user: string): void {
  const { project, source, head, sourceBranch: branch } = request;
  const { ci, effects } = project.site;
  const byTitle = skipsCi(request.title);
  if (byTitle) effects.push({ kind: 'skipped pipeline', user, on: referenceTo(request), what: refOf(request, 'head') });
  if (ci.kinds.every((kind) => kind === 'branch')) return;
  const merged = ci.kinds.includes('merged results') && source === project && tryMerge(request);
  const place = { ref: refOf(request, merged ? 'merge' : 'head'), sha: merged || head };
  const fields = { source: 'merge_request_event' as const, ...place, head, user, mergeRequestId: request.id };
  start(
    source,
    project,
    fields,
    { kind: merged ? 'merged results' : 'detached', branch },
    byTitle || asksToSkip(project, head),
  );
}

/** Its own pipelines, and its branch's for any of these commits. Its own come first, and then the newest. */
export function pipelinesOf({ id, source, sourceBranch }: MergeRequest, commits: string[]): Pipeline[] {
  const own = source.pipelines.filter(({ mergeRequestId }) => mergeRequestId === id);
  const branch = source.pipelines.filter(
    ({ source, ref, sha }) => ['push', 'external'].includes(source) && ref === sourceBranch && commits.includes(sha),
  );
  return [...branch, ...own].reverse();
}

/** While the head has no pipeline, `head_pipeline` stays that of an earlier commit. */
export function chooseHeadPipeline(request: MergeRequest): void {
  const current = pipelinesOf(request, [request.head]).find(({ head }) => head === request.head);
  request.headPipeline = current ?? request.headPipeline;
}

export const isFinished = (status: Status) => ['success', 'failed', 'canceled', 'skipped'].includes(status);

export const allowsFailure = ({ script }: Job) => script.allowFailure ?? script.status === 'manual';

export function jobStatus({ script, endsAt, downstream }: Job): Status {
  if (Date.now() < endsAt) return 'running';
  if (!downstream || !script.downstream?.strategy) return script.status ?? 'success';
  const status = pipelineStatus(downstream);
  return isFinished(status) ? status : 'running';
}

export const currentJobs = ({ jobs }: Pipeline) => jobs.filter(({ retried }) => !retried);

/** So a pipeline can pass although no job has: an allowed failure counts as a pass, and an optional manual job not at all. */
export function pipelineStatus(pipeline: Pipeline): Status {
  if (pipeline.yamlErrors) return 'failed';
  const jobs = currentJobs(pipeline).map((job) => ({ status: jobStatus(job), allowed: allowsFailure(job) }));
  const isWarning = ({ status, allowed }: (typeof jobs)[number]) => allowed && ['failed', 'canceled'].includes(status);
  const statuses = jobs
    .filter((job) => !isWarning(job) && !(job.allowed && job.status === 'manual'))
    .map(({ status }) => status);
  const only = (...these: Status[]) => statuses.every((status) => these.includes(status));
  if (only('skipped') && !jobs.some(isWarning)) return 'skipped';
  if (only('success', 'skipped')) return 'success';
  if (only('created')) return 'created';
  if (only('preparing')) return 'preparing';
  if (only('canceled', 'success', 'skipped')) return 'canceled';
  if (only('pending', 'created', 'skipped')) return 'pending';
  if (statuses.includes('running') || statuses.includes('pending')) return 'running';
  const waits: Status[] = ['waiting_for_resource', 'waiting_for_callback', 'manual', 'scheduled', 'preparing'];
  const waiting = waits.find((status) => statuses.includes(status));
  if (waiting) return waiting;
  if (statuses.includes('created')) return 'running';
  return statuses.includes('canceling') ? 'canceling' : 'failed';
}

/** The new job has a new id, in the same pipeline. */
export function retryJob(pipeline: Pipeline, job: Job): Job {
  const { name, stage, downstream, onRetry } = job.script;
  job.retried = true;
  const script = onRetry ? { name, stage, downstream, allowFailure: allowsFailure(job), ...onRetry } : job.script;
  return addJob(pipeline, script);
}

/** Returns the new jobs. It repeats no trigger job, nothing in a child pipeline and no other service's status. */
export function retryPipeline(pipeline: Pipeline): Job[] {
  const builds = currentJobs(pipeline).filter(({ kind }) => kind === 'build');
  const failed = builds.filter((job) => ['failed', 'canceled'].includes(jobStatus(job)));
  for (const job of failed.length > 0 ? builds : []) {
    const { status, onRetry, ...script } = job.script;
    if (status === 'skipped' && onRetry) job.script = { ...script, ...onRetry };
  }
  return failed.map((job) => retryJob(pipeline, job));
}
