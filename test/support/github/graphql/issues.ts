// Issues, comments and files as GraphQL shows them.
import { isUtf8 } from 'node:buffer';
import { findIssue, isPull } from '../model/issues.ts';
import type { Comment, Issue } from '../model/records.ts';
import { Violation } from '../model/refusal.ts';
import type { State } from '../model/state.ts';
import type { Json } from '../schema/description.ts';
import { issueLink } from '../views/issues.ts';
import { actorNode, connection } from './connection.ts';

export function commentNode(state: State, comment: Comment) {
  return {
    __typename: 'IssueComment',
    id: `IC_${comment.id}`,
    fullDatabaseId: String(comment.id),
    url: `${issueLink(state, findIssue(state, comment.issue))}#issuecomment-${comment.id}`,
    body: comment.body,
    author: actorNode(comment.user),
    createdAt: comment.createdAt,
    lastEditedAt: comment.editedAt ?? null,
    isMinimized: Boolean(comment.minimized),
  };
}

/** What an issue and a pull request have in common. */
export function threadFields(state: State, issue: Issue) {
  const comments = () => state.comments.filter((comment) => comment.issue === issue.number);
  return {
    __typename: isPull(issue) ? 'PullRequest' : 'Issue',
    id: `${isPull(issue) ? 'PR' : 'I'}_${issue.id}`,
    number: issue.number,
    url: issueLink(state, issue),
    title: issue.title,
    body: issue.body ?? '',
    author: actorNode(issue.user),
    createdAt: issue.createdAt,
    updatedAt: issue.updatedAt,
    labels: connection(issue.labels.map((name) => ({ name }))),
    comments: (page: Json) => connection(comments().map((comment) => commentNode(state, comment)))(page),
  };
}

export function issueNode(state: State, issue: Issue) {
  const children = state.issues.filter(({ parent }) => parent === issue.number);
  return {
    ...threadFields(state, issue),
    state: issue.state.toUpperCase(),
    parent: issue.parent ? { number: issue.parent, repository: { nameWithOwner: state.fullName } } : null,
    subIssuesSummary: { total: children.length, completed: children.filter(({ state }) => state === 'closed').length },
  };
}

/** A file or a folder, named `revision:path`. */
export function objectNode(state: State, expression: string) {
  const [, revision, path] = /^([^:]+):(.+)$/.exec(expression) ?? [];
  if (!revision || !path) throw new Violation('the test double knows only objects named `revision:path`');
  const commit = revision === 'HEAD' ? (state.git.branch(state.defaultBranch) ?? 'HEAD') : revision;
  const bytes = state.git.read(commit, path);
  if (bytes) return blobNode(bytes);
  const names = state.git.ask(['ls-tree', '-z', '--name-only', `${commit}:${path}`]);
  const entry = (name: string) => ({ name, object: () => objectNode(state, `${commit}:${path}/${name}`) });
  return names ? { __typename: 'Tree', entries: names.split('\0').filter(Boolean).map(entry) } : null;
}

/** A symlink is a blob too, whose text is its target. */
function blobNode(bytes: Buffer) {
  const isText = isUtf8(bytes) && !bytes.includes(0);
  const most = 512_000;
  return {
    __typename: 'Blob',
    text: isText ? `${bytes.subarray(0, most)}` : null,
    isTruncated: bytes.length > most,
    byteSize: bytes.length,
  };
}
