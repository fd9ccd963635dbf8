import { type Moment, moment } from '../../core/clock.js';
import { CONFIG_PATHS } from '../../core/config/config.js';
import { issueThread, pullThread } from '../../core/thread.js';
import { decodeText } from '../../text/decode.js';
import type { Pull } from '../pulls.js';
import type { Comment, Issue, ThreadHints, ThreadState } from '../threads.js';
import type { Api } from './api.js';
import {
  BatchReply,
  batchQuery,
  LinkedPull,
  PlainFile,
  type PullNode,
  Settings,
  type SubjectNode,
} from './batch-query.js';
import type { ResponseCache } from './cache.js';

/**
 * Reads a thread and its comments in one request. Undefined if that fails, and they must be read separately. It caches
 * the pull request that was asked for, or else the thread itself if it is one, or else possibly one that would close it.
 */
export type ReadBatch = (number: number, alongside?: Omit<ThreadHints, 'polling'>) => Promise<ThreadState | undefined>;

const PULL_STATES = { OPEN: 'open', CLOSED: 'closed', MERGED: 'merged' } as const;

const hasMorePages = (node: SubjectNode): boolean =>
  node.comments.pageInfo.hasNextPage || (node.__typename === 'PullRequest' && node.reviews.pageInfo.hasNextPage);

function findLinkedPull(issue: SubjectNode, repositoryUrl: unknown): PullNode | undefined {
  const pull = LinkedPull.safeParse(issue).data?.linked.nodes[0];
  return pull?.url === `${repositoryUrl}/pull/${pull?.number}` ? pull : undefined;
}

function toIssue(node: SubjectNode): Issue {
  const { number, title, body, labels } = node;
  if (node.__typename === 'PullRequest')
    return { number, title, body, labels, open: node.pullState === 'OPEN', kind: 'pull' };
  const { parent, subIssuesSummary: children } = node;
  return {
    kind: 'issue',
    ...{ number, title, body, labels, open: node.issueState === 'OPEN' },
    ...(parent && { parent: { repository: parent.repository.nameWithOwner, number: parent.number } }),
    subIssues: { total: children.total, open: children.total - children.completed },
  };
}

function toPull({ number, url, title, body, author, labels, ...node }: PullNode): Pull {
  return {
    kind: 'pull',
    ...{ number, url, title, body, author, labels },
    state: PULL_STATES[node.pullState],
    draft: node.isDraft,
    branch: node.headRefName,
    head: node.headRefOid,
    base: node.baseRefName,
    fork: node.isCrossRepository,
    conflicted: node.pullState === 'OPEN' && node.mergeable === 'CONFLICTING',
  };
}

/**
 * Reads an issue and its pull request with one GraphQL query. `workflow` is the running workflow's path, if that is
 * known without a request.
 */
export function githubBatchReader(api: Api, cache: ResponseCache, workflow: string | undefined): ReadBatch {
  const { owner, repo } = api.connection;
  /** The numbers of threads with several pages. They are read through REST, where an unchanged page is free. */
  const longThreads = new Set<number | undefined>();

  function commentsOf({ __typename, number, comments }: SubjectNode): Comment[] {
    const thread = __typename === 'PullRequest' ? pullThread(number) : issueThread(number);
    return comments.nodes.map(({ fullDatabaseId: id, id: node, lastEditedAt, isMinimized, ...comment }) => {
      cache.recordComment(id, node, { maybeEdited: lastEditedAt !== null, folded: isMinimized });
      return { thread, id, ...comment };
    });
  }

  function cachePull(node: PullNode, readAt: Moment): void {
    const { number } = node;
    cache.pulls.set(number, { node_id: node.id, draft: node.isDraft });
    cache.batchedPulls.set(number, {
      readAt,
      pull: node.pullState === 'OPEN' && node.mergeable === 'UNKNOWN' ? undefined : toPull(node),
      comments: commentsOf(node),
      reviews: node.reviews.nodes.map(({ fullDatabaseId: id, state, submittedAt, ...review }) => ({
        thread: pullThread(number),
        id,
        ...review,
        createdAt: submittedAt ?? '',
        requestsChanges: state === 'CHANGES_REQUESTED',
        approves: state === 'APPROVED',
      })),
      branchHead: node.isCrossRepository ? undefined : node.headRef?.target.oid,
      baseHead: node.baseRef?.target.oid,
    });
  }

  function cacheSettings(repository: Record<string, unknown>, paths: string[]): void {
    const found = Settings.safeParse(repository).data;
    // A token that cannot see the default branch must not conclude that there is no configuration.
    if (!found) return;
    cache.repository = Promise.resolve({
      name: found.nameWithOwner,
      defaultBranch: found.defaultBranchRef.name,
      isPublic: !found.isPrivate,
      policyUrl: `${found.url}/security/policy`,
    });
    for (const label of found.labels.nodes) cache.labels.set(label.name, label);
    for (const [index, path] of paths.entries()) {
      const file = PlainFile.safeParse(repository[`file${index}`]);
      if (file.success) cache.files.set(path, file.data ? decodeText(file.data) : undefined);
    }
  }

  return async (number, { pull, settings } = {}) => {
    const readAt = moment();
    if (settings) for (const entries of [cache.files, cache.labels]) entries.clear();
    if (longThreads.has(number)) return undefined;
    const paths = settings ? [...CONFIG_PATHS, ...(workflow ? [workflow] : [])] : [];
    const files = Object.fromEntries(paths.map((path, index) => [`file${index}`, `HEAD:${path}`]));
    const withPull = pull !== undefined && pull !== number && !longThreads.has(pull);
    // Only the ledger says which pull request belongs to the work. It is usually the linked one, so fetch that too.
    const withLinked = settings === true && pull === undefined;
    const variables = { owner, repo, number, pull: pull ?? number, withPull, withLinked, ...files };
    // If the query fails or its reply has an unexpected shape, callers fall back to REST, which has better errors.
    const reply = await api.tryGraphql(batchQuery(paths.length), variables);
    const repository = BatchReply.safeParse(reply).data?.repository;
    if (!repository) return undefined;
    cacheSettings(repository, paths);
    const { subject } = repository;
    for (const node of [subject, repository.pull]) if (node && hasMorePages(node)) longThreads.add(node.number);
    if (longThreads.has(number)) return undefined;
    const pullNode =
      repository.pull ?? (subject.__typename === 'PullRequest' ? subject : findLinkedPull(subject, repository.url));
    if (pullNode && !hasMorePages(pullNode)) cachePull(pullNode, readAt);
    return { issue: toIssue(subject), comments: commentsOf(subject) };
  };
}
