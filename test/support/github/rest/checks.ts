import { found } from '../model/refusal.ts';
import { findRun } from '../model/runs.ts';
import { repositoryView, userView } from '../views/repository.ts';
import { jobView } from '../views/runs.ts';
import { commitNamed } from './commits.ts';
import type { Endpoints } from './endpoint.ts';

function combine(states: string[]): string {
  if (states.includes('error') || states.includes('failure')) return 'failure';
  // GitHub calls a commit with no statuses at all pending.
  return states.length === 0 || states.includes('pending') ? 'pending' : 'success';
}

export const checksEndpoints: Endpoints = {
  'checks/list-for-ref': {
    needs: 'checks:read',
    query: ['check_name', 'status', 'filter'],
    answer({ state, params, query, page }) {
      const sha = commitNamed(state, params.ref);
      const jobs = state.jobs
        .filter((job) => job.sha === sha)
        .filter((job) => query.filter === 'all' || !job.runId || job.attempt === findRun(state, job.runId).attempt)
        .filter(({ name, status }) => name === (query.check_name ?? name) && status === (query.status ?? status))
        .reverse();
      return { json: { total_count: jobs.length, check_runs: page(jobs).map((job) => jobView(state, job)) } };
    },
  },

  'repos/list-commit-statuses-for-ref': {
    needs: 'statuses:read',
    answer({ state, params, page }) {
      const sha = found(state.git.resolve(params.ref), 'Ref not found');
      const statuses = state.statuses.filter((status) => status.sha === sha).reverse();
      return { json: page(statuses).map((status) => ({ ...status, creator: userView(state, status.creator) })) };
    },
  },

  'repos/get-combined-status-for-ref': {
    needs: 'statuses:read',
    answer({ state, params, page }) {
      const sha = found(state.git.resolve(params.ref), 'Ref not found');
      const all = state.statuses.filter((status) => status.sha === sha);
      const latest = [...new Map(all.map((status) => [status.context, status])).values()];
      return {
        json: {
          sha,
          state: combine(latest.map((status) => status.state)),
          total_count: latest.length,
          statuses: page(latest).map((status) => ({
            ...status,
            created_at: status.createdAt,
            updated_at: status.createdAt,
          })),
          repository: repositoryView(state),
        },
      };
    },
  },
};
