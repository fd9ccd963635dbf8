import { posix } from 'node:path';
import { blobLink } from '../http/blobs.ts';
import { rerunFailedJobs } from '../model/ci.ts';
import { dispatchWorkflow } from '../model/dispatches.ts';
import { found, Refusal } from '../model/refusal.ts';
import { findRun, hasPassed, jobsOf, moveRun } from '../model/runs.ts';
import type { State } from '../model/state.ts';
import { jobView, runView } from '../views/runs.ts';
import type { Endpoints } from './endpoint.ts';

/** A workflow is named by its id, its file's name or its path. */
function workflowPath(state: State, name: string): string {
  const byId = state.runs.find(({ path }) => String(state.idOf(`workflow ${path}`)) === name);
  return byId?.path ?? `.github/workflows/${posix.basename(name)}`;
}

export const runsEndpoints: Endpoints = {
  'actions/get-workflow-run': {
    needs: 'actions:read',
    answer: ({ state, params }) => ({ json: runView(state, findRun(state, params.run_id)) }),
  },

  'actions/list-workflow-runs-for-repo': {
    needs: 'actions:read',
    query: ['head_sha', 'branch', 'event', 'status'],
    answer({ state, query: { head_sha, branch, event, status }, page }) {
      const runs = state.runs
        .filter((run) => run.sha === (head_sha ?? run.sha) && run.branch === (branch ?? run.branch))
        .filter((run) => run.event === (event ?? run.event))
        .filter((run) => !status || run.status === status || run.conclusion === status)
        .reverse();
      return { json: { total_count: runs.length, workflow_runs: page(runs).map((run) => runView(state, run)) } };
    },
  },

  'actions/list-repo-workflows': {
    needs: 'actions:read',
    answer({ state, page }) {
      const files = state.git.ask([
        'ls-tree',
        '--name-only',
        `refs/heads/${state.defaultBranch}`,
        '.github/workflows/',
      ]);
      const paths = new Set([...(files?.split('\n').filter(Boolean) ?? []), ...state.runs.map(({ path }) => path)]);
      const workflows = [...paths].map((path) => ({
        id: state.idOf(`workflow ${path}`),
        name: path,
        path,
        state: state.disabledWorkflows.has(path) ? 'disabled_manually' : 'active',
      }));
      return { json: { total_count: workflows.length, workflows: page(workflows) } };
    },
  },

  'actions/list-workflow-runs': {
    needs: 'actions:read',
    query: ['event', 'branch', 'status'],
    answer({ state, params, query: { event, branch, status }, page }) {
      const path = workflowPath(state, String(params.workflow_id));
      const runs = state.runs
        .filter(
          (run) => run.path === path && run.event === (event ?? run.event) && run.branch === (branch ?? run.branch),
        )
        .filter((run) => !status || run.status === status || run.conclusion === status)
        .reverse();
      return { json: { total_count: runs.length, workflow_runs: page(runs).map((run) => runView(state, run)) } };
    },
  },

  'actions/list-jobs-for-workflow-run': {
    needs: 'actions:read',
    query: ['filter'],
    answer({ state, params, query, page }) {
      const run = findRun(state, params.run_id);
      const jobs = query.filter === 'all' ? state.jobs.filter((job) => job.runId === run.id) : jobsOf(state, run);
      return { json: { total_count: jobs.length, jobs: page(jobs).map((job) => jobView(state, job)) } };
    },
  },

  'actions/download-job-logs-for-workflow-run': {
    needs: 'actions:read',
    answer({ state, params }) {
      const job = found(
        state.jobs.find(({ id, runId, status }) => id === params.job_id && runId && status === 'completed'),
      );
      if (job.logExpired) throw new Refusal(410, 'Gone');
      return { status: 302, location: blobLink(state, 'logs', job.id) };
    },
  },

  'actions/re-run-workflow-failed-jobs': {
    needs: 'actions:write',
    answer({ state, identity, params }) {
      const run = findRun(state, params.run_id);
      if (run.status !== 'completed') throw new Refusal(403, 'This workflow is already running');
      if (hasPassed(run.conclusion) || run.conclusion === 'action_required') {
        throw new Refusal(403, 'This workflow run cannot be retried');
      }
      rerunFailedJobs(state, run, identity.login);
      return { status: 201 };
    },
  },

  'actions/cancel-workflow-run': {
    needs: 'actions:write',
    answer({ state, params }) {
      const run = findRun(state, params.run_id);
      if (run.status === 'completed') throw new Refusal(409, 'Cannot cancel a workflow run that is completed.');
      const unfinished = jobsOf(state, run).filter((job) => job.status !== 'completed');
      for (const job of unfinished) Object.assign(job, { status: 'completed', conclusion: 'cancelled' });
      moveRun(state, run, 'completed', 'cancelled');
      return { status: 202 };
    },
  },

  'actions/delete-workflow-run': {
    needs: 'actions:write',
    answer({ state, params }) {
      const run = findRun(state, params.run_id);
      if (run.status !== 'completed') throw new Refusal(403, 'Could not delete the workflow run');
      state.runs.splice(state.runs.indexOf(run), 1);
      return { status: 204 };
    },
  },

  'actions/delete-workflow-run-logs': {
    needs: 'actions:write',
    answer({ state, params }) {
      const run = findRun(state, params.run_id);
      if (run.status !== 'completed') throw new Refusal(403, 'Could not delete the logs from the workflow run');
      for (const job of state.jobs.filter(({ runId }) => runId === run.id)) job.log = '';
      return { status: 204 };
    },
  },

  'actions/create-workflow-dispatch': {
    needs: 'actions:write',
    answer({ state, identity, params, body: { ref, inputs = {}, return_run_details } }) {
      const workflow = workflowPath(state, params.workflow_id);
      const { runId } = dispatchWorkflow(state, { workflow, ref, inputs, actor: identity.login });
      if (!return_run_details) return { status: 204 };
      const { url, html_url } = runView(state, findRun(state, runId));
      return { json: { workflow_run_id: runId, run_url: url, html_url } };
    },
  },
};
