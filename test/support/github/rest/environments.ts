import { found } from '../model/refusal.ts';
import { findRun } from '../model/runs.ts';
import type { State } from '../model/state.ts';
import { userView } from '../views/repository.ts';
import type { Endpoints } from './endpoint.ts';

export function environmentView(state: State, name: string) {
  const { reviewers = [], preventSelfReview = false } = found(state.environments.get(name.toLowerCase()));
  const rule = {
    id: state.idOf(`reviewer rule ${name}`),
    type: 'required_reviewers',
    prevent_self_review: preventSelfReview,
    reviewers: reviewers.map((login) => ({ type: 'User', reviewer: userView(state, login) })),
  };
  const protection_rules = reviewers.length > 0 ? [rule] : [];
  return { id: state.idOf(`environment ${name}`), name, protection_rules };
}

export const environmentsEndpoints: Endpoints = {
  'repos/get-environment': {
    needs: 'actions:read',
    answer: ({ state, params }) => ({ json: environmentView(state, params.environment_name) }),
  },

  'actions/get-reviews-for-run': {
    needs: 'actions:read',
    answer({ state, params }) {
      const { approvals } = findRun(state, params.run_id);
      const json = approvals.map(({ user, environment: name, comment }) => ({
        comment,
        user: userView(state, user),
        environments: [{ id: state.idOf(`environment ${name}`), name }],
      }));
      // GitHub sends the state `skipped` for a bypass, though its description lacks it.
      return {
        json,
        amend: (reply) => reply.map((one: object, at: number) => ({ ...one, state: approvals[at]?.state })),
      };
    },
  },
};
