import { authorize } from '../model/access.ts';
import { mergeabilityOf } from '../model/pulls.ts';
import type { Identity, Pull, Thread } from '../model/records.ts';
import { currentLine } from '../model/reviews.ts';
import type { State } from '../model/state.ts';
import { issueLink } from '../views/issues.ts';
import { reviewView } from '../views/pulls.ts';
import { associationOf } from '../views/repository.ts';
import { actorNode, connection } from './connection.ts';
import { threadFields } from './issues.ts';

export function pullNode(state: State, identity: Identity, pull: Pull) {
  const threads = state.threads.filter((thread) => thread.pull === pull.number);
  const reviews = state.reviews
    .filter((review) => review.pull === pull.number && (review.state !== 'PENDING' || review.user === identity.login))
    .map((review) => {
      const { id, body, state: verdict, html_url: url, submitted_at: submittedAt = null } = reviewView(state, review);
      return { fullDatabaseId: String(id), body, state: verdict, url, submittedAt, author: actorNode(review.user) };
    });
  const isCrossRepository = pull.headOwner !== state.owner;
  return {
    ...threadFields(state, pull),
    isCrossRepository,
    baseRefName: pull.base,
    baseRef() {
      authorize(state, identity, 'contents:read');
      const oid = state.git.branch(pull.base);
      return oid ? { target: { __typename: 'Commit', oid } } : null;
    },
    headRefName: pull.head,
    headRef() {
      authorize(state, identity, 'contents:read');
      const oid = isCrossRepository ? pull.headSha : state.git.branch(pull.head);
      return oid ? { target: { __typename: 'Commit', oid } } : null;
    },
    mergeable: () => ({ true: 'MERGEABLE', false: 'CONFLICTING', null: 'UNKNOWN' })[`${mergeabilityOf(state, pull)}`],
    reviews: connection(reviews),
    isDraft: pull.draft,
    state: pull.mergedAt ? 'MERGED' : pull.state.toUpperCase(),
    headRefOid: pull.headSha,
    mergeCommit() {
      authorize(state, identity, 'contents:read');
      return pull.mergeSha && { oid: pull.mergeSha };
    },
    reviewThreads: connection(threads.map((thread) => threadNode(state, pull, thread))),
  };
}

export function threadNode(state: State, pull: Pull, thread: Thread) {
  const comments = thread.comments.map(({ id, review, user, body, createdAt, editedAt }) => ({
    id: `PRRC_${id}`,
    databaseId: id,
    fullDatabaseId: String(id),
    url: `${issueLink(state, pull)}#discussion_r${id}`,
    body,
    createdAt,
    lastEditedAt: editedAt ?? null,
    state: state.reviews.find(({ id }) => id === review)?.state === 'PENDING' ? 'PENDING' : 'SUBMITTED',
    author: actorNode(user),
    authorAssociation: associationOf(state, user),
  }));
  return {
    id: thread.id,
    isResolved: thread.resolved,
    resolvedBy: thread.resolvedBy ? { login: thread.resolvedBy } : null,
    isOutdated: () => currentLine(state, pull, thread) === null,
    path: thread.path,
    line: () => currentLine(state, pull, thread),
    originalLine: thread.line,
    comments: connection(comments),
  };
}
