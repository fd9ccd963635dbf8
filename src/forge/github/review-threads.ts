import { z } from 'zod';
import type { ReviewThread, ReviewThreads } from '../review-threads.js';
import { Actor, type Api } from './api.js';

const THREADS = `query threads($owner: String!, $repo: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $repo) { pullRequest(number: $number) {
    reviewThreads(first: 100, after: $after) {
      pageInfo { hasNextPage endCursor }
      nodes { id isResolved resolvedBy { login } path line comments(first: 50) { nodes { body author { login __typename } } } }
    }
  } }
}`;

/** Here GraphQL gives a bot as a user, whose login ends in `[bot]`. */
const Resolver = z.object({ login: z.string() }).transform(({ login }) => ({ login, bot: login.endsWith('[bot]') }));

const Threads = z.object({
  pageInfo: z.object({ hasNextPage: z.boolean(), endCursor: z.string().nullable() }),
  nodes: z.array(
    z.object({
      id: z.string(),
      isResolved: z.boolean(),
      resolvedBy: Resolver.nullable(),
      path: z.string(),
      line: z.int().nullable(),
      comments: z.object({ nodes: z.array(z.object({ body: z.string(), author: Actor })) }),
    }),
  ),
});
const ThreadsReply = z.object({ repository: z.object({ pullRequest: z.object({ reviewThreads: Threads }) }) });

const RESOLVE = 'mutation resolve($id: ID!) { resolveReviewThread(input: { threadId: $id }) { thread { id } } }';

export function githubReviewThreads(api: Api): ReviewThreads {
  const { owner, repo } = api.connection;
  return {
    async list(number) {
      const threads: ReviewThread[] = [];
      for (let after: string | null = null; ; ) {
        const variables: Record<string, unknown> = { owner, repo, number, after };
        const { nodes, pageInfo } = (await api.graphql(THREADS, ThreadsReply, variables)).repository.pullRequest
          .reviewThreads;
        for (const { isResolved: resolved, resolvedBy, comments, ...thread } of nodes)
          threads.push({ ...thread, resolved, resolvedBy: resolved ? resolvedBy : null, comments: comments.nodes });
        if (!pageInfo.hasNextPage) return threads;
        after = pageInfo.endCursor;
      }
    },
    async resolve(_pull, id) {
      await api.graphql(RESOLVE, z.unknown(), { id });
    },
  };
}
