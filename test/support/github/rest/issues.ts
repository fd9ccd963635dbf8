import { renderedBody } from '../http/uploads.ts';
import type { Scope } from '../model/access.ts';
import { findComment, findIssue, isPull, newIssue } from '../model/issues.ts';
import { invalid, Refusal, refuseLongText, Violation } from '../model/refusal.ts';
import { issueView } from '../views/issues.ts';
import type { Call, Endpoints } from './endpoint.ts';

/** The issue endpoints serve pull requests too, and then want that scope instead. */
export function issueScope(level: 'read' | 'write') {
  return ({ state, params }: Call): Scope => {
    const issue = findIssue(state, params.issue_number ?? findComment(state, params.comment_id).issue);
    return `${isPull(issue) ? 'pull-requests' : 'issues'}:${level}`;
  };
}

/** The `html` media type gives the rendered body in place of the text. */
export function inFormat({ state, accept }: Call, { body, ...view }: { body: string | null }) {
  return /\.html\b/.test(accept) ? { ...view, body_html: renderedBody(state, body) } : { ...view, body };
}

export const issuesEndpoints: Endpoints = {
  'issues/list-for-repo': {
    needs: 'issues:read',
    query: ['state', 'sort', 'direction'],
    answer({ state, query: { state: wanted = 'open', sort = 'created', direction = 'desc' }, page }) {
      if (sort !== 'created') throw new Violation(`the test double cannot sort by ${sort}`);
      const listed = [...state.issues, ...state.pulls]
        .filter((issue) => wanted === 'all' || issue.state === wanted)
        .sort((a, b) => (a.number - b.number) * (direction === 'asc' ? 1 : -1));
      return { json: page(listed).map((issue) => issueView(state, issue)) };
    },
  },

  'issues/create': {
    needs: 'issues:write',
    role: 'read',
    answer({ state, identity, body: { title, body, ...rest } }) {
      if (Object.keys(rest).length > 0) throw new Violation(`the test double cannot honour ${Object.keys(rest)}`);
      if (!state.settings.hasIssues) throw new Refusal(410, 'Issues are disabled for this repo');
      if (!String(title).trim()) throw invalid('Issue', "title can't be blank");
      refuseLongText('Issue', 'title', String(title), 256);
      refuseLongText('Issue', 'body', body);
      const issue = newIssue(state, { title: String(title), body, user: identity.login });
      state.issues.push(issue);
      return { status: 201, json: issueView(state, issue) };
    },
  },

  'issues/get': {
    needs: issueScope('read'),
    answer: (call) => ({
      json: inFormat(call, issueView(call.state, findIssue(call.state, call.params.issue_number))),
    }),
  },
};
