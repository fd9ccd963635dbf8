import { z } from 'zod';
import { textReply } from '../../forge/http.ts';
import { canChangeBranch } from '../model/access.ts';
import { commitsOf } from '../model/merge-requests.ts';
import { currentJobs, jobStatus, pipelineStatus, pipelinesOf, retryJob, retryPipeline } from '../model/pipelines.ts';
import { type Job, type Pipeline, STATUSES } from '../model/records.ts';
import { forbidden, found } from '../model/refusal.ts';
import { isWithin } from '../model/search.ts';
import { traceOf } from '../model/trace.ts';
import { basicPipelineView, jobView, pipelineView, statusView } from '../views/pipelines.ts';
import { direction, flag, integer, listOf, text, time } from './parameters.ts';
import { commitOf } from './repository.ts';
import { Answer, type Call, mergeRequestOf, optional, route } from './route.ts';

const BASE = '/projects/:id';
const READ = { anybody: true, needs: 'ci' } as const;
const status = z.enum(STATUSES);

const listParameters = optional({
  ref: text,
  sha: text,
  status,
  source: z.enum(['push', 'merge_request_event', 'parent_pipeline', 'pipeline', 'external', 'web', 'api', 'schedule']),
  updated_after: time,
  updated_before: time,
  order_by: z.literal('id'),
  sort: direction,
});

const scope = listOf(status).optional();

const pipelineOf = ({ project, path }: Call) => found(project.pipelines.find(({ id }) => `${id}` === path.pipeline_id));

/** Under `/jobs`, neither a trigger job nor another service's status is found. */
function jobOf({ project, path }: Call, kinds: Job['kind'][] = ['build']): [Pipeline, Job] {
  const all = project.pipelines.flatMap((pipeline) => pipeline.jobs.map((job): [Pipeline, Job] => [pipeline, job]));
  return found(all.find(([, { id, kind }]) => `${id}` === path.job_id && kinds.includes(kind)));
}

function listJobs(call: Call, kind: Job['kind']) {
  const pipeline = pipelineOf(call);
  const jobs = (call.params.include_retried ? pipeline.jobs : currentJobs(pipeline)).filter(
    (job) => job.kind === kind && (call.params.scope?.includes(jobStatus(job)) ?? true),
  );
  return call.page(jobs.toReversed()).map((job) => jobView(pipeline, job));
}

/** On a protected branch, it takes the right to merge. */
function requireRetry({ project, user }: Call, { ref }: Pipeline): void {
  if (!canChangeBranch(project, user, ref, 'merge')) throw forbidden();
}

/** The reply to a retry shows the new jobs before any runner has taken them. */
function whilePending<T>(jobs: Job[], view: () => T): T {
  const earlier = jobs.map(({ script, endsAt }) => ({ script, endsAt }));
  for (const job of jobs) Object.assign(job, { script: { ...job.script, status: 'pending' }, endsAt: 0 });
  const reply = view();
  for (const [index, job] of jobs.entries()) Object.assign(job, earlier[index]);
  return reply;
}

export const pipelineRoutes = [
  /** It leaves out child pipelines, unless they are asked for. `sha` does not find a merged-results pipeline by its head. */
  route(`GET ${BASE}/pipelines`, { ...READ, paged: true, params: listParameters }, ({ project, params, page }) => {
    const matches = project.pipelines.filter(
      (pipeline) =>
        (params.source ? pipeline.source === params.source : pipeline.source !== 'parent_pipeline') &&
        [undefined, pipeline.ref].includes(params.ref) &&
        [undefined, pipeline.sha].includes(params.sha) &&
        [undefined, pipelineStatus(pipeline)].includes(params.status) &&
        isWithin(basicPipelineView(pipeline).updated_at, params.updated_after, params.updated_before),
    );
    return page(params.sort === 'asc' ? matches : matches.reverse()).map(basicPipelineView);
  }),

  /** For the branch's head. Without a pipeline, the answer is 403. */
  route(`GET ${BASE}/pipelines/latest`, { ...READ, params: optional({ ref: text }) }, ({ project, params }) => {
    const { ref = project.defaultBranch } = params;
    const head = project.git.branch(ref);
    const latest = project.pipelines.findLast(
      (each) => each.ref === ref && each.sha === head && each.source !== 'parent_pipeline',
    );
    if (!latest) throw forbidden();
    return pipelineView(latest);
  }),

  route(`GET ${BASE}/pipelines/:pipeline_id`, READ, (call) => pipelineView(pipelineOf(call))),

  route(
    `GET ${BASE}/pipelines/:pipeline_id/jobs`,
    { ...READ, paged: true, params: { scope, include_retried: flag.optional() } },
    (call) => listJobs(call, 'build'),
  ),

  route(`GET ${BASE}/pipelines/:pipeline_id/bridges`, { ...READ, paged: true, params: { scope } }, (call) =>
    listJobs(call, 'bridge'),
  ),

  /** It succeeds even if there is nothing to retry. */
  route(`POST ${BASE}/pipelines/:pipeline_id/retry`, { needs: 'ci' }, (call) => {
    const pipeline = pipelineOf(call);
    requireRetry(call, pipeline);
    return whilePending(retryPipeline(pipeline), () => pipelineView(pipeline));
  }),

  route(`GET ${BASE}/jobs/:job_id`, { needs: 'ci' }, (call) => jobView(...jobOf(call))),

  route(
    `GET ${BASE}/jobs/:job_id/trace`,
    { needs: 'ci' },
    (call) => new Answer(textReply(200, traceOf(...jobOf(call)))),
  ),

  route(`POST ${BASE}/jobs/:job_id/retry`, { needs: 'ci' }, (call) => {
    const [pipeline, job] = jobOf(call, ['build', 'bridge']);
    requireRetry(call, pipeline);
    if (job.retried || !['failed', 'canceled', 'success'].includes(jobStatus(job)))
      throw forbidden('Job is not retryable');
    const retry = retryJob(pipeline, job);
    return whilePending([retry], () => jobView(pipeline, retry));
  }),

  route(`GET ${BASE}/merge_requests/:iid/pipelines`, { ...READ, paged: true }, (call) => {
    const request = mergeRequestOf(call);
    const commits = [...commitsOf(request).map(({ sha }) => sha), ...request.versions.map(({ head_sha }) => head_sha)];
    return call.page(pipelinesOf(request, commits)).map(basicPipelineView);
  }),

  /** Oldest first: other services' statuses, and also the jobs of the commit's own pipelines. */
  route(
    `GET ${BASE}/repository/commits/:sha/statuses`,
    { needs: 'ci', paged: true, params: optional({ ref: text, name: text, all: flag, pipeline_id: integer }) },
    ({ project, path, params, page }) => {
      const sha = commitOf(project, path.sha);
      const statuses = project.pipelines
        .filter((each) => each.sha === sha && each.source !== 'parent_pipeline')
        .filter(({ id, ref }) => [undefined, ref].includes(params.ref) && [undefined, id].includes(params.pipeline_id))
        .flatMap((each) => (params.all ? each.jobs : currentJobs(each)).map((job) => statusView(each, job)));
      return page(statuses.filter(({ name }) => [undefined, name].includes(params.name)).sort((a, b) => a.id - b.id));
    },
  ),
];
