import { addLabel, createLabel, findIssue, findLabel, removeLabel } from '../model/issues.ts';
import { found, invalid, Refusal, refuseLongText, Violation } from '../model/refusal.ts';
import { issueView, labelView } from '../views/issues.ts';
import type { Endpoints } from './endpoint.ts';
import { issueScope } from './issues.ts';

export const labelsEndpoints: Endpoints = {
  'issues/add-labels': {
    needs: issueScope('write'),
    role: 'triage',
    answer({ state, identity, params, body }) {
      const issue = findIssue(state, params.issue_number);
      const labels: (string | { name: string })[] = body?.labels ?? [];
      const names = labels.map((label) => (typeof label === 'string' ? label : label.name));
      for (const name of names) refuseLongText('Label', 'name', name, 50);
      for (const name of names) addLabel(state, issue, name, identity.login);
      return { json: issueView(state, issue).labels };
    },
  },

  'issues/remove-label': {
    needs: issueScope('write'),
    role: 'triage',
    answer({ state, identity, params }) {
      const issue = findIssue(state, params.issue_number);
      removeLabel(state, issue, params.name, identity.login);
      return { json: issueView(state, issue).labels };
    },
  },

  'issues/get-label': {
    needs: 'issues:read',
    answer: ({ state, params }) => ({ json: labelView(found(findLabel(state, params.name))) }),
  },

  'issues/update-label': {
    needs: 'issues:write',
    answer({ state, params, body: { description, ...rest } }) {
      if (Object.keys(rest).length > 0) throw new Violation(`the test double cannot honour ${Object.keys(rest)}`);
      refuseLongText('Label', 'description', description, 100);
      return { json: labelView(Object.assign(found(findLabel(state, params.name)), { description })) };
    },
  },

  'issues/create-label': {
    // The REST description also allows `pull-requests: write`, but GitHub is reported to refuse that.
    needs: 'issues:write',
    answer({ state, body }) {
      if (findLabel(state, body.name)) {
        throw new Refusal(422, 'Validation Failed', [{ resource: 'Label', code: 'already_exists', field: 'name' }]);
      }
      if (body.color !== undefined && !/^[0-9a-f]{6}$/i.test(body.color)) throw invalid('Label', 'color is invalid');
      refuseLongText('Label', 'name', body.name, 50);
      refuseLongText('Label', 'description', body.description, 100);
      return { status: 201, json: labelView(createLabel(state, body)) };
    },
  },
};
