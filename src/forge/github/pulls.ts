import { z } from 'zod';
import { readUntilFresh } from '../../core/clock.js';
import { ObjectId } from '../../core/digest.js';
import { Stop } from '../../core/stop.js';
import { CONTINUE, phrase } from '../../core/wording.js';
import type { Issues, Links, Pull, Pulls, Thread } from '../forge.js';
import { Actor, type Api, Body, GitHubError, ignoreStatus, User } from './api.js';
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

const THREADS = `query threads($owner: String!, $repo: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $repo) { pullRequest(number: $number) {
    reviewThreads(first: 100, after: $after) {
      pageInfo { hasNextPage endCursor }
      nodes { id isResolved resolvedBy { login } path line comments(first: 50) { nodes { body author { login __typename } } } }
    }
  } }
}`;

const Threads = z.object({
  pageInfo: z.object({ hasNextPage: z.boolean(), endCursor: z.string().nullable() }),
  nodes: z.array(
    z.object({
      id: z.string(),
      isResolved: z.boolean(),
      resolvedBy: z.object({ login: z.string() }).nullable(),
      path: z.string(),
      line: z.int().nullable(),
      comments: z.object({ nodes: z.array(z.object({ body: z.string(), author: Actor })) }),
    }),
  ),
});
const ThreadsReply = z.object({ repository: z.object({ pullRequest: z.object({ reviewThreads: Threads }) }) });

const RESOLVE = 'mutation resolve($id: ID!) { resolveReviewThread(input: { threadId: $id }) { thread { id } } }';
const SET_BODY = 'updatePullRequest(input: { pullRequestId: $id, body: $body }) { clientMutationId }';
const DraftReply = z.object({ change: z.object({ pullRequest: z.object({ isDraft: z.boolean() }) }) });

interface Dependencies {
  asAuthor: AsAuthor;
  links: Links;
  isTrusted: Issues['isTrusted'];
  cache: ResponseCache;
}

export function githubPulls(api: Api, { asAuthor, links, isTrusted, cache }: Dependencies): Pulls {
  const { owner, repo } = api.connection;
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
          phrase`Turn on "Allow GitHub Actions to create and approve pull requests" under Settings, Actions, General, and ${CONTINUE}. The change is at ${links.compareUrl(base, branch) ?? branch}`,
        );
      }
    },
    editPull: (number, body) => api.write('PATCH', '/pulls/{pull_number}', { pull_number: number, body }),
    async setDraft(number, draft, body) {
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
      const comments = inline.map(({ startLine, ...comment }) => ({
        ...comment,
        side: 'RIGHT',
        ...(startLine && { start_line: startLine, start_side: 'RIGHT' }),
      }));
      // GitHub lets nobody approve or block their own pull request.
      const review = { pull_number: number, commit_id: head, event: 'COMMENT', body, comments };
      const find = async () => findOwnPost(await fetchReviews(number), body, isTrusted);
      const request = api.create('/pulls/{pull_number}/reviews', ReviewReply, review, find);
      return (await ignoreStatus(inline.length > 0 ? [422] : [], request)) !== undefined;
    },
    async listThreads(number) {
      const threads: Thread[] = [];
      for (let after: string | null = null; ; ) {
        const reply: z.infer<typeof ThreadsReply> = await api.graphql(THREADS, ThreadsReply, {
          owner,
          repo,
          number,
          after,
        });
        const { nodes, pageInfo } = reply.repository.pullRequest.reviewThreads;
        for (const { id, isResolved, resolvedBy, path, line, comments } of nodes) {
          threads.push({
            id,
            resolved: isResolved,
            resolvedBy: (isResolved && resolvedBy?.login) || null,
            path,
            line,
            comments: comments.nodes,
          });
        }
        if (!pageInfo.hasNextPage) return threads;
        after = pageInfo.endCursor;
      }
    },
    async resolveThread(id) {
      await api.graphql(RESOLVE, z.unknown(), { id });
    },
  };
}

function toPull(reply: z.infer<typeof PullReply>): Pull {
  const closed = reply.merged_at ? 'merged' : 'closed';
  return {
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
