import type { Job, Run } from '../model/records.ts';
import type { State } from '../model/state.ts';
import { pullView } from './pulls.ts';
import { apiLink, repositoryView, userView, webLink } from './repository.ts';

export function runView(state: State, run: Run) {
  const pulls = state.pulls.filter((pull) => pull.head === run.branch && pull.state === 'open');
  const headOwner = pulls.find((pull) => pull.headSha === run.sha)?.headOwner;
  return {
    id: run.id,
    name: run.name,
    display_title: run.name,
    path: run.path,
    referenced_workflows: run.calls ? [{ path: run.calls, sha: run.sha }] : [],
    workflow_id: state.idOf(`workflow ${run.path}`),
    check_suite_id: state.idOf(`suite ${run.id}`),
    event: run.event,
    head_sha: run.sha,
    head_branch: run.branch,
    run_number: state.runs.filter((other) => other.path === run.path).indexOf(run) + 1,
    run_attempt: run.attempt,
    status: run.status,
    conclusion: run.conclusion,
    actor: userView(state, run.actor),
    triggering_actor: userView(state, run.triggeringActor ?? run.actor),
    created_at: run.createdAt,
    run_started_at: run.createdAt,
    updated_at: run.updatedAt,
    url: apiLink(state, `/actions/runs/${run.id}`),
    html_url: webLink(state, `/actions/runs/${run.id}`),
    // GitHub leaves out pull requests from forks.
    pull_requests: pulls.filter((pull) => pull.headOwner === state.owner).map((pull) => pullView(state, pull)),
    repository: repositoryView(state),
    head_repository: repositoryView(state, headOwner),
  };
}

/** Serves for the job and for the check run that it also is. */
export function jobView(state: State, job: Job) {
  const link = webLink(state, job.runId ? `/actions/runs/${job.runId}/job/${job.id}` : `/runs/${job.id}`);
  return {
    id: job.id,
    name: job.name,
    head_sha: job.sha,
    status: job.status,
    conclusion: job.conclusion,
    started_at: job.startedAt,
    completed_at: job.status === 'completed' ? job.startedAt : null,
    html_url: link,
    details_url: link,
    run_id: job.runId,
    run_attempt: job.attempt,
    workflow_name: state.runs.find((run) => run.id === job.runId)?.name,
    check_run_url: apiLink(state, `/check-runs/${job.id}`),
    check_suite: { id: state.idOf(`suite ${job.runId ?? job.app + job.sha}`) },
    app: { id: state.idOf(`app ${job.app}`), slug: job.app, name: job.app },
    // Another app's check has no log to download, only what it says here.
    output: { summary: job.runId ? null : job.log },
  };
}
