import { allowsFailure, currentJobs, isFinished, jobStatus, pipelineStatus } from '../model/pipelines.ts';
import type { Job, Pipeline, Status } from '../model/records.ts';
import { userView } from './people.ts';
import { commitAt } from './repository.ts';

function times(status: Status, createdAt: string, endsAt: number) {
  const hasEnded = isFinished(status) && status !== 'skipped';
  const seconds = Math.max(0, Math.round((endsAt - Date.parse(createdAt)) / 1000));
  return {
    created_at: createdAt,
    started_at: hasEnded || status === 'running' ? createdAt : null,
    finished_at: hasEnded ? new Date(Date.parse(createdAt) + seconds * 1000).toISOString() : null,
    duration: hasEnded ? seconds : null,
  };
}

export function basicPipelineView(pipeline: Pipeline) {
  const { id, iid, project, sha, ref, source, createdAt, jobs } = pipeline;
  return {
    id,
    iid,
    project_id: project.id,
    sha,
    ref,
    status: pipelineStatus(pipeline),
    source,
    created_at: createdAt,
    updated_at: jobs.at(-1)?.createdAt ?? createdAt,
    web_url: `${project.url}/-/pipelines/${id}`,
  };
}

export function pipelineView(pipeline: Pipeline) {
  const basic = basicPipelineView(pipeline);
  const { status } = basic;
  const warns = status === 'success' && currentJobs(pipeline).some((job) => jobStatus(job) === 'failed');
  const label = warns ? 'passed with warnings' : status === 'success' ? 'passed' : status;
  return {
    ...basic,
    before_sha: '0'.repeat(40),
    tag: false,
    yaml_errors: pipeline.yamlErrors ?? null,
    user: userView(pipeline.project.site, pipeline.user),
    ...times(status, pipeline.createdAt, Math.max(0, ...pipeline.jobs.map(({ endsAt }) => endsAt))),
    committed_at: null,
    queued_duration: null,
    coverage: null,
    detailed_status: {
      icon: `status_${warns ? 'warning' : status}`,
      text: label,
      label,
      group: warns ? 'success-with-warnings' : status,
      has_details: true,
      details_path: new URL(basic.web_url).pathname,
    },
  };
}

function commonFields(pipeline: Pipeline, job: Job) {
  const status = jobStatus(job);
  const { id, script, createdAt, endsAt } = job;
  const fields = {
    id,
    status,
    name: script.name,
    ref: pipeline.ref,
    allow_failure: allowsFailure(job),
    coverage: null,
  };
  return { ...fields, ...times(status, createdAt, endsAt) };
}

/** Nothing in it tells that a job is a retry, or has been retried. */
export function jobView(pipeline: Pipeline, job: Job) {
  const { project } = pipeline;
  const { stage = 'test', failureReason, downstream } = job.script;
  const common = commonFields(pipeline, job);
  const isShown = job.downstream && downstream?.unreadable !== 'hidden';
  return {
    ...common,
    stage,
    tag: false,
    erased_at: null,
    queued_duration: null,
    user: userView(project.site, pipeline.user),
    commit: project.git.resolve(pipeline.sha) ? commitAt(project, pipeline.sha) : null,
    pipeline: basicPipelineView(pipeline),
    ...(common.status === 'failed' && {
      failure_reason: failureReason ?? (downstream ? 'unknown_failure' : 'script_failure'),
    }),
    web_url: `${project.url}/-/jobs/${job.id}`,
    ...(job.kind === 'bridge'
      ? { downstream_pipeline: isShown ? basicPipelineView(job.downstream as Pipeline) : null }
      : { artifacts: [], artifacts_expire_at: null, runner: null, archived: false, tag_list: [] }),
  };
}

export function statusView(pipeline: Pipeline, job: Job) {
  const { duration, ...common } = commonFields(pipeline, job);
  const author = userView(pipeline.project.site, pipeline.user);
  const target_url = job.kind === 'external' ? `https://ci.example.com/builds/${job.id}` : null;
  return { ...common, sha: pipeline.sha, target_url, description: null, pipeline_id: pipeline.id, author };
}
