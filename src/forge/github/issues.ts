import { z } from 'zod';
import { Stop } from '../../core/stop.js';
import { type Thread, threadOf } from '../../core/thread.js';
import { phrase, START } from '../../core/wording.js';
import { collapseWhitespace } from '../../text/whitespace.js';
import type { Code } from '../code.js';
import type { Author, People } from '../people.js';
import type { Comment, Threads } from '../threads.js';
import { type Api, Body, ignoreStatus, User } from './api.js';
import type { ResponseCache } from './cache.js';
import { minimize } from './notifications.js';
import { parseSubIssueLinks, SubIssueLinks } from './sub-issues.js';

export const ACTIONS_BOT = 'github-actions[bot]';

const IssueReply = SubIssueLinks.extend({
  number: z.int(),
  title: z.string(),
  body: Body,
  state: z.string(),
  html_url: z.url(),
  labels: z.array(z.union([z.string(), z.object({ name: z.string() }).transform(({ name }) => name)])),
  pull_request: z.unknown().optional(),
});

const CommentReply = z.object({
  id: z.int(),
  node_id: z.string(),
  body: Body,
  user: User,
  html_url: z.string(),
  created_at: z.string(),
  updated_at: z.string(),
  minimized: z.unknown().optional(),
});

const PAGE_SIZE = 100;
const Collaborators = z.array(z.object({ login: z.string(), permissions: z.object({ push: z.boolean() }).optional() }));

const VIEWER = 'query viewer { viewer { login } }';
const Viewer = z.object({ viewer: z.object({ login: z.string() }) });

const LAST_EDIT = 'query lastEdit($id: ID!) { node(id: $id) { ... on IssueComment { lastEditedAt } } }';
const LastEdit = z.object({ node: z.object({ lastEditedAt: z.string().nullable() }) });

/** Finds the newest post with this body by a trusted author. A stranger's copy of it is not ours. */
export async function findOwnPost<T extends { body: string; user: Author }>(
  posts: T[],
  body: string,
  isTrusted: People['isTrusted'],
): Promise<T | undefined> {
  for (const post of posts.toReversed())
    if (collapseWhitespace(post.body) === collapseWhitespace(body) && (await isTrusted(post.user))) return post;
  return undefined;
}

export function githubIssues(api: Api, code: Code, cache: ResponseCache): People & Omit<Threads, 'readThread'> {
  let ownLogin: string | undefined;
  const writeAccess = new Map<string, Promise<boolean>>();
  const { maybeEdited, unfolded } = cache;

  function toComment(thread: Thread, reply: z.infer<typeof CommentReply>): Comment {
    const state = { maybeEdited: reply.updated_at !== reply.created_at, folded: Boolean(reply.minimized) };
    cache.recordComment(reply.id, reply.node_id, state);
    const { id, body, user: author, html_url: url, created_at: createdAt } = reply;
    return { thread: threadOf(thread), id, body, author, url, createdAt };
  }

  async function readPermission(username: string): Promise<boolean> {
    const Permission = z.object({ permission: z.string() });
    const found = await ignoreStatus([404], api.get('/collaborators/{username}/permission', Permission, { username }));
    return found?.permission === 'admin' || found?.permission === 'write';
  }

  /** If an App's token replaces the workflow's, our comments have the App's login. Only GraphQL reveals that login. */
  async function isOwnApp(login: string): Promise<boolean> {
    ownLogin ??= (await api.graphql(VIEWER, Viewer, {})).viewer.login;
    return login === ownLogin;
  }

  async function canWrite(login: string): Promise<boolean> {
    if (login.endsWith('[bot]')) return false;
    const known = writeAccess.get(login) ?? readPermission(login);
    writeAccess.set(login, known);
    return known;
  }

  /** Lists those with write access. In a large organization it stops once asking about each person would cost less. */
  async function prefetchAccess(logins: string[]): Promise<void> {
    const countUnknown = (): number =>
      logins.filter((login) => !writeAccess.has(login) && !login.endsWith('[bot]')).length;
    for (let page = 1; page < countUnknown(); page++) {
      const query = { permission: 'push', per_page: PAGE_SIZE, page };
      const people = (await ignoreStatus([403, 404], api.get('/collaborators', Collaborators, query))) ?? [];
      for (const { login, permissions } of people) if (permissions?.push) writeAccess.set(login, Promise.resolve(true));
      if (people.length < PAGE_SIZE) return;
    }
  }

  /** GitHub redirects a request for a transferred issue to its new repository, where this token can write nothing. */
  async function refuseTransferred(requested: number, { html_url, number }: z.infer<typeof IssueReply>): Promise<void> {
    const repository = new URL(html_url).pathname.split('/').slice(1, 3).join('/');
    const isHere = (name: string): boolean => name.toLowerCase() === repository.toLowerCase();
    // A repository that was renamed redirects as well.
    if (isHere(`${api.connection.owner}/${api.connection.repo}`) || isHere((await code.readRepository()).name)) return;
    throw new Stop(
      'usage',
      `Issue ${requested} was transferred to ${repository}, where it is issue ${number}.`,
      phrase`${START} on it there. Its pull request in this repository, if it has one, is yours to finish or close.`,
    );
  }

  const isTrusted: People['isTrusted'] = async ({ login }) =>
    login === ACTIONS_BOT || (login.endsWith('[bot]') ? isOwnApp(login) : canWrite(login));
  const fetchComments = (number: number): Promise<z.infer<typeof CommentReply>[]> =>
    api.list('/issues/{issue_number}/comments', z.array(CommentReply), { issue_number: number });

  return {
    canWrite,
    isTrusted,
    prefetchAccess,
    async readIssue({ number }) {
      const issue = await ignoreStatus(
        [404, 410],
        api.get('/issues/{issue_number}', IssueReply, { issue_number: number }),
      );
      if (!issue) {
        const { owner, repo } = api.connection;
        const remedy =
          'Check the number and the repository, and that the token can read its issues. If the issue was transferred, continue in its new repository.';
        throw new Stop('usage', `${owner}/${repo} has no issue ${number}.`, remedy);
      }
      await refuseTransferred(number, issue);
      const { title, body, labels } = issue;
      return {
        number,
        title,
        body,
        labels,
        open: issue.state === 'open',
        kind: issue.pull_request ? 'pull' : 'issue',
        ...parseSubIssueLinks(issue),
      };
    },
    listComments: async (thread) => (await fetchComments(thread.number)).map((reply) => toComment(thread, reply)),
    async readComment({ thread, id }) {
      const reply = await ignoreStatus(
        [404],
        api.get('/issues/comments/{comment_id}', CommentReply, { comment_id: id }),
      );
      return reply && toComment(thread, reply);
    },
    // `updated_at` also changes for reasons other than an edit, and only GraphQL tells them apart.
    async wasEdited({ id }) {
      const node = maybeEdited.get(id);
      return node !== undefined && (await api.graphql(LAST_EDIT, LastEdit, { id: node })).node.lastEditedAt !== null;
    },
    async addComment(thread, body) {
      const { number } = thread;
      const find = async () => findOwnPost(await fetchComments(number), body, isTrusted);
      return toComment(
        thread,
        await api.create('/issues/{issue_number}/comments', CommentReply, { issue_number: number, body }, find),
      );
    },
    editComment: ({ id }, body) => api.write('PATCH', '/issues/comments/{comment_id}', { comment_id: id, body }),
    async deleteComment({ id }) {
      await ignoreStatus([404, 410], api.write('DELETE', '/issues/comments/{comment_id}', { comment_id: id }));
    },
    foldComments: (_thread, ids) =>
      minimize(
        api,
        ids.flatMap((id) => unfolded.get(id) ?? []),
      ),
    react: ({ id }, content) =>
      api.write('POST', '/issues/comments/{comment_id}/reactions', { comment_id: id, content }),
  };
}
