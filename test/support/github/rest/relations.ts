import { editIssue, findIssue, isPull, noteEvent } from '../model/issues.ts';
import { found, Refusal, Violation } from '../model/refusal.ts';
import { issueView } from '../views/issues.ts';
import { userView } from '../views/repository.ts';
import type { Endpoints } from './endpoint.ts';
import { issueScope } from './issues.ts';

export const relationsEndpoints: Endpoints = {
  'issues/list-sub-issues': {
    needs: 'issues:read',
    answer({ state, params, page }) {
      const { number } = findIssue(state, params.issue_number);
      return { json: page(state.issues.filter(({ parent }) => parent === number)).map((sub) => issueView(state, sub)) };
    },
  },

  'issues/list-dependencies-blocked-by': {
    needs: 'issues:read',
    answer({ state, params, page }) {
      const { blockedBy = [] } = findIssue(state, params.issue_number);
      return { json: page(blockedBy).map((number) => issueView(state, findIssue(state, number))) };
    },
  },

  'issues/list-events': {
    needs: issueScope('read'),
    answer({ state, params, page }) {
      const views = page(findIssue(state, params.issue_number).events ?? []).map(({ user, label, ...event }) => ({
        ...event,
        actor: userView(state, user),
        ...(label && { label: { name: label, color: 'ededed' } }),
      }));
      return { json: views };
    },
  },

  'issues/update': {
    needs: issueScope('write'),
    role: 'triage',
    answer({ state, identity, params, body: { state: to, state_reason, duplicate_issue_id, ...rest } }) {
      const issue = findIssue(state, params.issue_number);
      if (Object.keys(rest).length > 0 || isPull(issue))
        throw new Violation('the test double only opens and closes issues');
      if (state_reason === 'duplicate') {
        const original = found(state.issues.find(({ id }) => id === duplicate_issue_id));
        if (original === issue) throw new Refusal(422, 'Validation Failed');
        issue.duplicateOf = original.number;
      }
      if (to === 'open' && issue.state === 'closed') noteEvent(state, issue, identity.login, 'reopened');
      editIssue(state, issue, { state: to });
      return { json: issueView(state, issue) };
    },
  },
};
