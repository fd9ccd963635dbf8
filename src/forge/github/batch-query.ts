// The batched GraphQL query and the schema of its reply. It costs one point, and replaces up to ten REST requests.
import { z } from 'zod';
import { ObjectId } from '../../core/digest.js';
import { Actor, Body } from './api.js';

const AUTHOR = 'author { login __typename }';
const COMMON = `number title body labels(first: 100) { nodes { name } }
  comments(first: 100) {
    pageInfo { hasNextPage }
    nodes { id fullDatabaseId body url createdAt lastEditedAt isMinimized ${AUTHOR} }
  }`;
const FILE = '{ ... on Blob { text byteSize } }';

/** `files` is how many paths are given, as the variables `file0` and so on. */
export function batchQuery(files: number): string {
  const names = Array.from({ length: files }, (_, index) => `file${index}`);
  const variables = names.map((name) => `, $${name}: String!`).join('');
  const settings = `nameWithOwner isPrivate url defaultBranchRef { name } labels(first: 100) { nodes { name description } }
    ${names.map((name) => `${name}: object(expression: $${name}) ${FILE}`).join(' ')}`;
  return `query batch($owner: String!, $repo: String!, $number: Int!, $pull: Int!, $withPull: Boolean!, $withLinked: Boolean!${variables}) {
  repository(owner: $owner, name: $repo) {
    subject: issueOrPullRequest(number: $number) { __typename ...issue ...pull }
    pull: pullRequest(number: $pull) @include(if: $withPull) { __typename ...pull }
    ${files > 0 ? settings : ''}
  }
}
fragment issue on Issue {
  ${COMMON}
  issueState: state parent { number repository { nameWithOwner } } subIssuesSummary { total completed }
  linked: closedByPullRequestsReferences(first: 1) @include(if: $withLinked) { nodes { __typename ...pull } }
}
fragment pull on PullRequest {
  ${COMMON}
  id url ${AUTHOR} pullState: state isDraft mergeable isCrossRepository
  baseRefName baseRef { target { oid } } headRefName headRefOid headRef { target { oid } }
  reviews(first: 100) { pageInfo { hasNextPage } nodes { fullDatabaseId body url state submittedAt ${AUTHOR} } }
}`;
}

const Id = z.string().regex(/^\d+$/).transform(Number);
const Page = z.object({ pageInfo: z.object({ hasNextPage: z.boolean() }) });
const Post = z.object({ fullDatabaseId: Id, body: z.string(), url: z.string(), author: Actor });

const CommentNode = Post.extend({
  id: z.string(),
  createdAt: z.string(),
  lastEditedAt: z.string().nullable(),
  isMinimized: z.boolean(),
});

const Common = z.object({
  number: z.int(),
  title: z.string(),
  body: z.string(),
  labels: z
    .object({ nodes: z.array(z.object({ name: z.string() })) })
    .transform(({ nodes }) => nodes.map(({ name }) => name)),
  comments: Page.extend({ nodes: z.array(CommentNode) }),
});

const IssueNode = Common.extend({
  linked: z.unknown().optional(),
  __typename: z.literal('Issue'),
  issueState: z.string(),
  parent: z.object({ number: z.int(), repository: z.object({ nameWithOwner: z.string() }) }).nullable(),
  subIssuesSummary: z.object({ total: z.int(), completed: z.int() }),
});

const PullNode = Common.extend({
  __typename: z.literal('PullRequest'),
  id: z.string(),
  url: z.string(),
  author: Actor,
  pullState: z.enum(['OPEN', 'CLOSED', 'MERGED']),
  isDraft: z.boolean(),
  mergeable: z.string(),
  isCrossRepository: z.boolean(),
  baseRefName: z.string(),
  baseRef: z.object({ target: z.object({ oid: ObjectId }) }).nullable(),
  headRefName: z.string(),
  headRefOid: ObjectId,
  headRef: z.object({ target: z.object({ oid: ObjectId }) }).nullable(),
  reviews: Page.extend({ nodes: z.array(Post.extend({ state: z.string(), submittedAt: z.string().nullable() })) }),
});
export type PullNode = z.infer<typeof PullNode>;

/**
 * The pull request that would close the issue. It is parsed separately, since it may be in a repository that we cannot
 * read.
 */
export const LinkedPull = z.object({ linked: z.object({ nodes: z.tuple([PullNode]) }) });

export type SubjectNode = z.infer<typeof IssueNode> | PullNode;

export const BatchReply = z.object({
  repository: z.looseObject({
    subject: z.discriminatedUnion('__typename', [IssueNode, PullNode]),
    pull: PullNode.optional(),
  }),
});

export const Settings = z.object({
  nameWithOwner: z.string(),
  isPrivate: z.boolean(),
  url: z.string(),
  defaultBranchRef: z.object({ name: z.string() }),
  labels: z.object({ nodes: z.array(z.object({ name: z.string(), description: Body })) }),
});

/**
 * A file's bytes, or null for a missing file. It rejects text that GitHub cut or converted, which has another size, and
 * a possible symlink, whose text is its target on one line. Those are read through REST.
 */
export const PlainFile = z
  .object({ text: z.string().includes('\n'), byteSize: z.int() })
  .refine(({ text, byteSize }) => Buffer.byteLength(text) === byteSize)
  .transform(({ text }) => Buffer.from(text))
  .nullable();
