import { authorize } from '../model/access.ts';
import { startCi } from '../model/ci.ts';
import { assignCopilot, COPILOT_NODE, isAssignable } from '../model/copilot.ts';
import { editIssue, findIssue, isPull } from '../model/issues.ts';
import { findPull } from '../model/pulls.ts';
import type { Identity, Issue, Pull } from '../model/records.ts';
import { found, Refusal, Violation } from '../model/refusal.ts';
import { ACTIONS_BOT, type State } from '../model/state.ts';
import { refuseBadText } from '../rest/pulls.ts';
import type { Json } from '../schema/description.ts';
import { repositoryView } from '../views/repository.ts';
import { lastCommitOf } from './checks.ts';
import { connection } from './connection.ts';
import { issueNode, objectNode } from './issues.ts';
import { pullNode, threadNode } from './nodes.ts';

const unknownNode = (id: string) => `Could not resolve to a node with the global id of '${id}'`;

/** The items are in the order in which they were made. */
function ordered<T extends Issue>(items: T[], { field, direction }: Json = {}): T[] {
  if (field !== 'CREATED_AT' && field !== 'UPDATED_AT') throw new Violation('the test double orders only by time');
  const sorted = items.toSorted((a, b) =>
    field === 'UPDATED_AT' ? Date.parse(a.updatedAt) - Date.parse(b.updatedAt) : 0,
  );
  return direction === 'DESC' ? sorted.reverse() : sorted;
}

/** The queries and mutations, side by side. */
export function graphqlRoot(state: State, identity: Identity, features = '') {
  /** These mutations want `contents: write` too, though they change no contents. */
  function authorizeChange(pull: Pull): void {
    const role = pull.user === identity.login ? 'read' : 'write';
    authorize(state, identity, 'pull-requests:write', role);
    authorize(state, identity, 'contents:write', role);
  }

  function commentAt(id: string, level: 'read' | 'write') {
    const named = state.comments.find((candidate) => `IC_${candidate.id}` === id);
    const comment = found(named, unknownNode(id));
    authorize(state, identity, `${isPull(findIssue(state, comment.issue)) ? 'pull-requests' : 'issues'}:${level}`);
    return comment;
  }

  /** Closing words count only in a pull request into the default branch. */
  function closing(number: number) {
    authorize(state, identity, 'pull-requests:read');
    const words = new RegExp(`\\b(close[sd]?|fix(e[sd])?|resolve[sd]?):? #${number}\\b`, 'i');
    const open = state.pulls.filter((pull) => pull.state === 'open' && pull.base === state.defaultBranch);
    return connection(open.filter(({ body }) => words.test(body ?? '')).map((pull) => pullNode(state, identity, pull)));
  }

  function setDraft({ pullRequestId, clientMutationId }: Json, draft: boolean) {
    const named = state.pulls.find(({ id }) => `PR_${id}` === pullRequestId);
    const pull = found(named, unknownNode(pullRequestId));
    authorizeChange(pull);
    if (pull.state !== 'open') throw new Refusal(422, 'Pull request is closed');
    if (pull.draft !== draft) {
      Object.assign(pull, { draft, updatedAt: state.now() });
      // What the Actions token does starts no workflow.
      if (!draft && state.ci.onReady && identity.login !== ACTIONS_BOT) {
        startCi(state, { sha: pull.headSha, branch: pull.head, event: 'pull_request', actor: identity.login });
      }
    }
    return { clientMutationId, pullRequest: pullNode(state, identity, pull) };
  }

  return {
    viewer: () => ({ login: identity.login }),

    repository({ owner, name }: Json) {
      const missing = `Could not resolve to a Repository with the name '${owner}/${name}'.`;
      if (`${owner}/${name}` !== state.fullName) throw new Refusal(404, missing);
      authorize(state, identity, 'metadata:read');
      return {
        id: repositoryView(state).node_id,
        nameWithOwner: state.fullName,
        isPrivate: state.settings.private,
        url: repositoryView(state).html_url,
        defaultBranchRef() {
          authorize(state, identity, 'contents:read');
          return { name: state.defaultBranch };
        },
        labels(page: Json) {
          authorize(state, identity, 'issues:read');
          return connection(state.labels)(page);
        },
        object({ expression }: Json) {
          authorize(state, identity, 'contents:read');
          return objectNode(state, expression);
        },
        issueOrPullRequest({ number }: Json) {
          const issue = findIssue(state, number);
          authorize(state, identity, isPull(issue) ? 'pull-requests:read' : 'issues:read');
          if (isPull(issue)) return pullNode(state, identity, issue);
          return { ...issueNode(state, issue), closedByPullRequestsReferences: (page: Json) => closing(number)(page) };
        },
        suggestedActors: connection([
          ...(isAssignable(state, identity) ? [COPILOT_NODE] : []),
          { __typename: 'User', login: state.owner },
        ]),
        issue({ number }: Json) {
          authorize(state, identity, 'issues:read');
          const issue = found(state.issues.find((one) => one.number === number));
          return {
            ...issueNode(state, issue),
            assignedActors: connection(issue.copilotAssigned ? [COPILOT_NODE] : []),
          };
        },
        issues({ orderBy, ...page }: Json) {
          authorize(state, identity, 'issues:read');
          const { nodes, pageInfo } = connection(ordered(state.issues, orderBy))(page);
          return { pageInfo, nodes: nodes.map((issue) => issueNode(state, issue)) };
        },
        pullRequests({ baseRefName, orderBy, ...page }: Json) {
          authorize(state, identity, 'pull-requests:read');
          const pulls = state.pulls.filter(({ base }) => base === (baseRefName ?? base));
          const nodes = ordered(pulls, orderBy).map((pull) => ({
            ...pullNode(state, identity, pull),
            commits: lastCommitOf(state, identity, pull),
          }));
          return connection(nodes)(page);
        },
        pullRequest({ number }: Json) {
          authorize(state, identity, 'pull-requests:read');
          return pullNode(state, identity, findPull(state, number));
        },
      };
    },

    node({ id }: Json) {
      return { __typename: 'IssueComment', id, lastEditedAt: commentAt(id, 'read').editedAt ?? null };
    },

    /** It moves `updated_at` as an edit would, but not `lastEditedAt`. */
    minimizeComment({ input: { subjectId, classifier, clientMutationId } }: Json) {
      const minimized = classifier.toLowerCase().replace('_', '-');
      Object.assign(commentAt(subjectId, 'write'), { minimized, updatedAt: state.now() });
      return { clientMutationId };
    },

    addAssigneesToAssignable({ input }: Json) {
      const named = state.issues.find(({ id }) => `I_${id}` === input.assignableId);
      const target = input.agentAssignment?.targetRepositoryId;
      if (target && target !== repositoryView(state).node_id) throw new Refusal(404, unknownNode(target));
      assignCopilot(state, identity, found(named, unknownNode(input.assignableId)), input, features);
      return { clientMutationId: input.clientMutationId };
    },

    updatePullRequest({ input: { pullRequestId, body, clientMutationId } }: Json) {
      const named = state.pulls.find(({ id }) => `PR_${id}` === pullRequestId);
      const pull = found(named, unknownNode(pullRequestId));
      authorize(state, identity, 'pull-requests:write');
      refuseBadText({ body });
      editIssue(state, pull, { body });
      return { clientMutationId };
    },

    markPullRequestReadyForReview: ({ input }: Json) => setDraft(input, false),
    convertPullRequestToDraft: ({ input }: Json) => setDraft(input, true),

    resolveReviewThread({ input: { threadId, clientMutationId } }: Json) {
      const named = state.threads.find(({ id }) => id === threadId);
      const thread = found(named, unknownNode(threadId));
      const pull = findPull(state, thread.pull);
      authorizeChange(pull);
      Object.assign(thread, { resolved: true, resolvedBy: identity.login });
      return { clientMutationId, thread: threadNode(state, pull, thread) };
    },
  };
}
