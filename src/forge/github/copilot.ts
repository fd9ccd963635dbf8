import { z } from 'zod';
import { isCopilot, type Session } from '../../core/delegate/schema.js';
import { readMarker } from '../../core/ledger/markers.js';
import { Stop } from '../../core/stop.js';
import type { Copilot } from '../copilot.js';
import { Api, Body, GitHubError, ignoreStatus, User } from './api.js';
import type { ResponseCache } from './cache.js';

/** Copilot's login in GraphQL, and its App's slug. REST calls the same account `Copilot`. */
const AGENT = 'copilot-swe-agent';
const PREVIEW = { 'graphql-features': 'issues_copilot_assignment_api_support,coding_agent_model_selection' };

const ASSIGNABLE = `query assignable($owner: String!, $repo: String!, $number: Int!) {
  viewer { login }
  repository(owner: $owner, name: $repo) {
    id
    suggestedActors(capabilities: [CAN_BE_ASSIGNED], first: 100) { nodes { login __typename ... on Bot { id } } }
    issue(number: $number) { id assignedActors(first: 100) { nodes { ... on Bot { id } } } }
  }
}`;
const Assignable = z.object({
  viewer: z.object({ login: z.string() }),
  repository: z.object({
    id: z.string(),
    suggestedActors: z.object({
      nodes: z.array(z.object({ login: z.string(), __typename: z.string(), id: z.string().optional() })),
    }),
    issue: z.object({
      id: z.string(),
      assignedActors: z.object({ nodes: z.array(z.object({ id: z.string().optional() })) }),
    }),
  }),
});

const ASSIGN = `mutation assign($input: AddAssigneesToAssignableInput!) {
  addAssigneesToAssignable(input: $input) { clientMutationId }
}`;

const Side = z.object({ repo: z.object({ id: z.int() }).nullable() });
const Pulls = z.array(z.object({ number: z.int(), body: Body, user: User, head: Side, base: Side }));
const Size = z.object({ changed_files: z.int(), additions: z.int(), deletions: z.int() });
const Posted = z.object({ body: Body, user: User, state: z.string() });

const Event = z.object({
  id: z.int(),
  event: z.string(),
  actor: User,
  performed_via_github_app: z.object({ slug: z.string().optional() }).nullish(),
});

const SESSION_EVENTS = new Map<string, Session['state']>([
  ['copilot_work_started', 'working'],
  ['copilot_work_finished', 'finished'],
  ['copilot_work_finished_failure', 'failed'],
]);

function stateAfter({
  event,
  actor,
  performed_via_github_app: app,
}: z.infer<typeof Event>): Session['state'] | undefined {
  // Count this event as the end, since it is the one that wakes us. The session's own end event may come a moment
  // later.
  if (event === 'review_requested') return isCopilot(actor) ? 'finished' : undefined;
  // Copilot's code review emits the same events, under another App.
  return (app?.slug ?? AGENT) === AGENT ? SESSION_EVENTS.get(event) : undefined;
}

function sessionOf(events: z.infer<typeof Event>[]): Omit<Session, 'size'> {
  let session: Omit<Session, 'size'> = { id: 0, state: 'working' };
  for (const event of events.toSorted((a, b) => a.id - b.id)) {
    const state = stateAfter(event);
    // A session ends once, though two events may say so.
    const endsAgain = state === 'finished' && session.state !== 'working';
    if (state && !endsAgain) session = { id: event.id, state };
  }
  return session;
}

/** Whether the user's latest review requests changes. Reviews that we posted in their name do not count. */
function userRequestsChanges(reviews: z.infer<typeof Posted>[]): boolean {
  const own = reviews.filter(({ body, state }) => !readMarker(body, 'verdict') && !/^(COMMENTED|PENDING)$/.test(state));
  return own.at(-1)?.state === 'CHANGES_REQUESTED';
}

const TOKEN_NEEDED =
  'a token of a person who has Copilot and write access, with write on actions, contents, issues and pull requests';
const TOKEN_REMEDY = `Pass the secret \`delegate-token\`: ${TOKEN_NEEDED}.`;

export function githubCopilot(api: Api, cache: ResponseCache, userToken: string | undefined): Copilot {
  const { owner, repo } = api.connection;

  async function asUser<T>(act: (user: Api) => Promise<T>): Promise<T> {
    if (!userToken)
      throw new Stop('usage', "Delegating to Copilot needs a person's token, and there is none.", TOKEN_REMEDY);
    if (userToken.startsWith('ghs_'))
      throw new Stop(
        'usage',
        "Delegating to Copilot needs a person's token, and this is an App's or a workflow's.",
        TOKEN_REMEDY,
      );
    try {
      return await act(new Api({ ...api.connection, token: userToken }));
    } catch (error) {
      if (!(error instanceof GitHubError) || ![401, 403, 404].includes(error.status)) throw error;
      throw new Stop('usage', `The token for Copilot was refused. ${error.message}`, TOKEN_REMEDY);
    }
  }

  async function lookUp(
    user: Api,
    number: number,
  ): Promise<{ input: object; repositoryId: string; assigned: boolean }> {
    const { viewer, repository } = await user.graphql(ASSIGNABLE, Assignable, { owner, repo, number });
    const agent = repository.suggestedActors.nodes.find(
      ({ login, __typename }) => __typename === 'Bot' && login === AGENT,
    );
    if (!agent?.id) {
      const remedy = `Turn the Copilot coding agent on for this repository, and check that ${viewer.login} has a plan that includes it.`;
      throw new Stop('usage', `GitHub does not let ${viewer.login} assign issues to Copilot here.`, remedy);
    }
    return {
      input: { assignableId: repository.issue.id, assigneeIds: [agent.id] },
      repositoryId: repository.id,
      assigned: repository.issue.assignedActors.nodes.some(({ id }) => id === agent.id),
    };
  }

  return {
    isAssigned: (issue) => asUser(async (user) => (await lookUp(user, issue)).assigned),
    assign: (issue, { base, instructions }) =>
      asUser(async (user) => {
        const { input, repositoryId } = await lookUp(user, issue);
        const agentAssignment = { targetRepositoryId: repositoryId, baseRef: base, customInstructions: instructions };
        const isDone = async (): Promise<boolean> => (await lookUp(user, issue)).assigned;
        await user.mutate(ASSIGN, { input: { ...input, agentAssignment } }, { headers: PREVIEW, isDone });
      }),
    async listPulls() {
      const recent = await api.get('/pulls', Pulls, {
        state: 'all',
        sort: 'created',
        direction: 'desc',
        per_page: 100,
      });
      const open = recent.length < 100 ? [] : await api.list('/pulls', Pulls, { state: 'open' });
      return [...recent, ...open]
        .filter(({ user, head, base }) => isCopilot(user) && head.repo?.id === base.repo?.id)
        .map(({ number, body }) => ({ number, body }))
        .sort((a, b) => a.number - b.number);
    },
    async readSession(pull) {
      const events = await api.list('/issues/{issue_number}/events', z.array(Event), { issue_number: pull });
      const size = await api.get('/pulls/{pull_number}', Size, { pull_number: pull });
      return {
        ...sessionOf(events),
        size: { files: size.changed_files, added: size.additions, removed: size.deletions },
      };
    },
    postVerdict: (pull, { kind, head, body }) =>
      asUser(async (user) => {
        cache.batchedPulls.delete(pull);
        const path = '/pulls/{pull_number}/reviews';
        const review = {
          pull_number: pull,
          commit_id: head,
          body,
          event: kind === 'approve' ? 'APPROVE' : 'REQUEST_CHANGES',
        };
        const login = await user.readViewer();
        const listUserReviews = async () =>
          (await user.list(path, z.array(Posted), { pull_number: pull })).filter(
            (posted) => posted.user.login === login,
          );
        if (kind === 'approve' && userRequestsChanges(await listUserReviews())) {
          const cause = `${login} has asked for changes, and an approval in that name would take the request back.`;
          throw new Stop('usage', cause, `Have ${login} approve, or dismiss that review.`);
        }
        const find = async () => (await listUserReviews()).find((posted) => posted.body.trim() === body.trim());
        await user.create(path, Posted, review, find);
      }),
    async dismissReview(pull, review, message) {
      cache.batchedPulls.delete(pull);
      const parameters = { pull_number: pull, review_id: review, message };
      const dismissing = api.write('PUT', '/pulls/{pull_number}/reviews/{review_id}/dismissals', parameters);
      return (
        (await ignoreStatus(
          [403, 404, 422],
          dismissing.then(() => true),
        )) ?? false
      );
    },
  };
}
