import { authorize } from '../model/access.ts';
import { COPILOT } from '../model/copilot.ts';
import { editIssue } from '../model/issues.ts';
import { findPull, followBranches, mergeabilityOf, openPull, unknownBranch } from '../model/pulls.ts';
import type { Pull } from '../model/records.ts';
import { invalid, Refusal, refuseLongText, Violation } from '../model/refusal.ts';
import type { State } from '../model/state.ts';
import { ACTIONS_BOT } from '../model/state.ts';
import { pullView } from '../views/pulls.ts';
import type { Endpoints } from './endpoint.ts';

export function refuseBadText({ title, body }: { title?: string; body?: string }): void {
  if (title?.trim() === '') throw invalid('PullRequest', 'title cannot be blank');
  refuseLongText('PullRequest', 'title', title, 256);
  refuseLongText('PullRequest', 'body', body);
}

function mergeability(state: State, pull: Pull) {
  const mergeable = mergeabilityOf(state, pull);
  if (mergeable === null) return {};
  return { mergeable, mergeable_state: mergeable ? 'clean' : 'dirty' };
}

/** Worked out only where it is read, for it costs a git process on each of the commonest requests. */
function size(state: State, pull: Pull) {
  if (pull.user !== COPILOT) return {};
  const lines = state.git
    .run(['diff', '--numstat', `refs/heads/${pull.base}...${pull.headSha}`])
    .split('\n')
    .filter(Boolean);
  const sum = (column: number) => lines.reduce((total, line) => total + (Number(line.split('\t')[column]) || 0), 0);
  return { changed_files: lines.length, additions: sum(0), deletions: sum(1) };
}

export const pullsEndpoints: Endpoints = {
  'pulls/list': {
    needs: 'pull-requests:read',
    query: ['state', 'head', 'base', 'sort', 'direction'],
    answer({ state, query: { state: wanted = 'open', head, base, sort = 'created', direction }, page }) {
      const time = (pull: Pull) => (sort === 'updated' ? pull.updatedAt : pull.createdAt);
      const pulls = state.pulls
        .filter((pull) => wanted === 'all' || pull.state === wanted)
        // GitHub ignores a `head` that lacks its owner, and lists everything.
        .filter((pull) => !head?.includes(':') || head === `${pull.headOwner}:${pull.head}`)
        .filter((pull) => !base || pull.base === base)
        .sort((a, b) => time(a).localeCompare(time(b)));
      if ((direction ?? (sort === 'created' ? 'desc' : 'asc')) === 'desc') pulls.reverse();
      return { json: page(pulls).map((pull) => pullView(state, pull)) };
    },
  },

  'pulls/get': {
    needs: 'pull-requests:read',
    answer({ state, params }) {
      const pull = findPull(state, params.pull_number);
      return { json: { ...pullView(state, pull), ...mergeability(state, pull), ...size(state, pull) } };
    },
  },

  'pulls/create': {
    needs: 'pull-requests:write',
    answer({ state, identity, body: { title = '', body, head, base, draft, issue, head_repo } }) {
      if (issue || head_repo) throw new Violation('the test double cannot honour `issue` or `head_repo`');
      authorize(state, identity, 'contents:read');
      if (identity.login === ACTIONS_BOT && !state.settings.actionsCanCreatePulls) {
        throw new Refusal(403, 'GitHub Actions is not permitted to create or approve pull requests.');
      }
      refuseBadText({ title, body });
      const branch = head.replace(`${state.owner}:`, '');
      const pull = openPull(state, { user: identity.login, title, body, head: branch, base, draft });
      return { status: 201, json: pullView(state, pull) };
    },
  },

  'pulls/update': {
    needs: 'pull-requests:write',
    answer({ state, identity, params, body }) {
      const pull = findPull(state, params.pull_number);
      refuseBadText(body ?? {});
      if (body?.base && !state.git.branch(body.base)) throw unknownBranch('base');
      if (body?.state === 'open' && pull.mergedAt) throw invalid('PullRequest', 'state cannot be changed once merged');
      pull.base = body?.base ?? pull.base;
      editIssue(state, pull, body ?? {});
      followBranches(state, identity.login);
      return { json: pullView(state, pull) };
    },
  },
};
