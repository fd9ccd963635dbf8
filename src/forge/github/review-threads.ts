import { z } from 'zod';
import type { People } from '../people.js';
import type { ReviewComment, ReviewThread, ReviewThreads } from '../review-threads.js';
import { Actor, type Api } from './api.js';
import { findOwnPost } from './issues.js';

/** Of a very long thread, this reads the first comment and the newest, so that nobody can crowd out a reply. */
const THREADS = `query threads($owner: String!, $repo: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $repo) { pullRequest(number: $number) {
    reviewThreads(first: 100, after: $after) {
      pageInfo { hasNextPage endCursor }
      nodes { id isResolved resolvedBy { login } path line
        opening: comments(first: 1) { nodes { ...comment } } comments(last: 100) { nodes { ...comment } } }
    }
  } }
}
fragment comment on PullRequestReviewComment { fullDatabaseId body createdAt lastEditedAt state author { login __typename } }`;

const CommentNode = z.object({
  fullDatabaseId: z.string().regex(/^\d+$/).transform(Number),
  body: z.string(),
  createdAt: z.string(),
  lastEditedAt: z.string().nullable(),
  state: z.string(),
  author: Actor,
});
const Comments = z.object({ nodes: z.array(CommentNode) });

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
      opening: Comments,
      comments: Comments,
    }),
  ),
});
const ThreadsReply = z.object({ repository: z.object({ pullRequest: z.object({ reviewThreads: Threads }) }) });

const RESOLVE = 'mutation resolve($id: ID!) { resolveReviewThread(input: { threadId: $id }) { thread { id } } }';

/** A user's token also sees the comments of that user's unsubmitted review. */
function toComments(nodes: z.infer<typeof CommentNode>[]): ReviewComment[] {
  const byId = new Map(nodes.map((node) => [node.fullDatabaseId, node]));
  return [...byId.values()].flatMap(({ fullDatabaseId: id, lastEditedAt, state, ...comment }) =>
    state === 'PENDING' ? [] : { id, ...comment, edited: lastEditedAt !== null },
  );
}

export function githubReviewThreads(api: Api, isTrusted: People['isTrusted']): ReviewThreads {
  const { owner, repo } = api.connection;

  async function list(number: number): Promise<ReviewThread[]> {
    const threads: ReviewThread[] = [];
    for (let after: string | null = null; ; ) {
      const variables: Record<string, unknown> = { owner, repo, number, after };
      const { nodes, pageInfo } = (await api.graphql(THREADS, ThreadsReply, variables)).repository.pullRequest
        .reviewThreads;
      for (const { isResolved: resolved, resolvedBy, opening, comments: newest, ...thread } of nodes) {
        const comments = toComments([...opening.nodes, ...newest.nodes]);
        threads.push({ ...thread, resolved, resolvedBy: resolved ? resolvedBy : null, comments });
      }
      if (!pageInfo.hasNextPage) return threads;
      after = pageInfo.endCursor;
    }
  }

  return {
    list,
    async resolve(_pull, id) {
      await api.graphql(RESOLVE, z.unknown(), { id });
    },
    async reply(number, { id, comments: [first] }, body) {
      const find = async () => {
        const { comments = [] } = (await list(number)).find((thread) => thread.id === id) ?? {};
        const posts = comments.map(({ body, author: user }) => ({ body, user }));
        return findOwnPost(posts, body, isTrusted);
      };
      const reply = { pull_number: number, comment_id: first?.id, body };
      await api.create('/pulls/{pull_number}/comments/{comment_id}/replies', z.unknown(), reply, find);
    },
    react: (_pull, id, content) =>
      api.write('POST', '/pulls/comments/{comment_id}/reactions', { comment_id: id, content }),
  };
}
