import { z } from 'zod';
import { readUntilFresh } from '../../core/clock.js';
import { ObjectId } from '../../core/digest.js';
import { Stop } from '../../core/stop.js';
import { pullThread } from '../../core/thread.js';
import { CONTINUE, phrase } from '../../core/wording.js';
import type { Code } from '../code.js';
import type { People } from '../people.js';
import type { Pull, Pulls } from '../pulls.js';
import { type Api, Body, GitHubError, ignoreStatus, User } from './api.js';
import type { AsAuthor } from './author.js';
import type { ResponseCache } from './cache.js';
import { findOwnPost } from './issues.js';

const Side = z.object({ ref: z.string(), sha: ObjectId, repo: z.object({ id: z.int() }).nullable() });

const PullReply = z.object({
  number: z.int(),
  node_id: z.string(),
  html_url: z.string(),
  title: z.string(),
  body: Body,
  user: User,
  state: z.string(),
  draft: z.boolean().default(false),
  merged_at: z.string().nullable(),
  mergeable: z.boolean().nullish(),
  labels: z.array(z.object({ name: z.string() })),
  head: Side,
  base: Side,
});

const ReviewReply = z.object({
  id: z.int(),
  body: Body,
  user: User,
  state: z.string(),
  html_url: z.string(),
  submitted_at: z.string().nullish(),
});

const SET_BODY = 'updatePullRequest(input: { pullRequestId: $id, body: $body }) { clientMutationId }';
const DraftReply = z.object({ change: z.object({ pullRequest: z.object({ isDraft: z.boolean() }) }) });

interface Dependencies {
  asAuthor: AsAuthor;
  compareUrl: Required<Code>['compareUrl'];
  isTrusted: People['isTrusted'];
  cache: ResponseCache;
}

export function githubPulls(
  api: Api,
  { asAuthor, compareUrl, isTrusted, cache }: Dependencies,
): Omit<Pulls, 'readPullState'> {
  const { owner } = api.connection;
  const read = (number: number): Promise<z.infer<typeof PullReply>> => {
    cache.pulls.delete(number);
    return api.get('/pulls/{pull_number}', PullReply, { pull_number: number });
  };
  const fetchReviews = (number: number): Promise<z.infer<typeof ReviewReply>[]> =>
    api.list('/pulls/{pull_number}/reviews', z.array(ReviewReply), { pull_number: number });

  return {
    async readPull(number) {
      // GitHub only starts working out whether it can be merged when asked, so read until it knows.
      const reply = await readUntilFresh(
        () => ignoreStatus([404], read(number)),
        (found) => !found || (found.state === 'open' && typeof found.mergeable !== 'boolean'),
      );
      return toPull(reply ?? (await read(number)));
    },
    async listPulls(branch) {
      const filter = branch ? { head: `${owner}:${branch}`, state: 'all' } : { state: 'open' };
      const pulls = (await api.list('/pulls', z.array(PullReply), filter)).map(toPull);
      return pulls
        .filter((pull) => !branch || (pull.branch === branch && !pull.fork))
        .sort((a, b) => b.number - a.number);
    },
    async openPull({ branch, base, title, body }) {
      const find = async () =>
        (await api.list('/pulls', z.array(PullReply), { head: `${owner}:${branch}` })).find(
          (reply) => reply.head.ref === branch && !toPull(reply).fork,
        );
      try {
        const pull = { head: branch, base, title, body, draft: true };
        const scopes = { contents: 'read', pull_requests: 'write' } as const;
        return toPull(await asAuthor(scopes, (author) => author.create('/pulls', PullReply, pull, find)));
      } catch (error) {
        const exists = error instanceof GitHubError && /already exists/i.test(error.githubMessage);
        const existing = exists && (await readUntilFresh(find, (found) => !found));
        if (existing) return toPull(existing);
        if (!(error instanceof GitHubError) || !/not permitted to create/i.test(error.githubMessage)) throw error;
        throw new Stop(
          'forge',
          'The branch is pushed, but this repository does not let GitHub Actions open pull requests.',
          phrase`Turn on "Allow GitHub Actions to create and approve pull requests" under Settings, Actions, General, and ${CONTINUE}. The change is at ${compareUrl(base, branch)}`,
        );
      }
    },
    editPull(number, body) {
      cache.batchedPulls.delete(number);
      return api.write('PATCH', '/pulls/{pull_number}', { pull_number: number, body });
    },
    async setDraft(number, draft, body) {
      cache.batchedPulls.delete(number);
      // Skip the change only after a fresh read, since the cached state may be stale.
      const cached = cache.pulls.get(number);
      cache.pulls.delete(number);
      const pull = cached && cached.draft !== draft ? cached : await read(number);
      if (pull.draft === draft) return;
      const name = draft ? 'convertPullRequestToDraft' : 'markPullRequestReadyForReview';
      const setState = `change: ${name}(input: { pullRequestId: $id }) { pullRequest { isDraft } }`;
      const mutation = body
        ? `mutation ${name}($id: ID!, $body: String!) { ${SET_BODY} ${setState} }`
        : `mutation ${name}($id: ID!) { ${setState} }`;
      const { change } = await asAuthor({ contents: 'write', pull_requests: 'write' }, (author) =>
        author.graphql(mutation, DraftReply, { id: pull.node_id, body }),
      );
      if (change.pullRequest.isDraft === draft) return;
      const wanted = draft ? 'a draft' : 'ready for review';
      throw new Stop('forge', `GitHub did not mark the pull request as ${wanted}.`, 'Do so by hand, or try again.');
    },
    async listReviews(number) {
      return (await fetchReviews(number)).map((review) => ({
        thread: pullThread(number),
        id: review.id,
        body: review.body,
        author: review.user,
        url: review.html_url,
        createdAt: review.submitted_at ?? '',
        requestsChanges: review.state === 'CHANGES_REQUESTED',
        approves: review.state === 'APPROVED',
      }));
    },
    async postReview(number, { head, body, inline }) {
      cache.batchedPulls.delete(number);
      const comments = inline.map(({ path, line, startLine, body }) => ({
        ...{ path, line, body },
        side: 'RIGHT',
        ...(startLine && { start_line: startLine, start_side: 'RIGHT' }),
      }));
      // GitHub lets nobody approve or block their own pull request.
      const review = { pull_number: number, commit_id: head, event: 'COMMENT', body, comments };
      const find = async () => findOwnPost(await fetchReviews(number), body, isTrusted);
      const request = api.create('/pulls/{pull_number}/reviews', ReviewReply, review, find);
      // If GitHub cannot place one comment, it refuses the whole review without saying which.
      const posted = await ignoreStatus(inline.length > 0 ? [422] : [], request);
      return { refused: posted ? [] : inline.map(({ id }) => id) };
    },
  };
}

function toPull(reply: z.infer<typeof PullReply>): Pull {
  const closed = reply.merged_at ? 'merged' : 'closed';
  return {
    kind: 'pull',
    number: reply.number,
    url: reply.html_url,
    title: reply.title,
    body: reply.body,
    author: reply.user,
    state: reply.state === 'open' ? 'open' : closed,
    draft: reply.draft,
    branch: reply.head.ref,
    head: reply.head.sha,
    base: reply.base.ref,
    fork: reply.head.repo?.id !== reply.base.repo?.id,
    conflicted: reply.mergeable === false,
    labels: reply.labels.map(({ name }) => name),
  };
}
