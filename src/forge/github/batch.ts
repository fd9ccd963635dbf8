import { CONFIG_PATHS } from '../../core/config/config.js';
import { decodeText } from '../../text/decode.js';
import type { BatchedPull, BatchReader } from '../batch.js';
import type { Comment, Issue, Pull } from '../forge.js';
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
    return { number, title, body, labels, open: node.pullState === 'OPEN', isPull: true };
  const { parent, subIssuesSummary: children } = node;
  return {
    ...{ number, title, body, labels, open: node.issueState === 'OPEN', isPull: false },
    ...(parent && { parent: { repository: parent.repository.nameWithOwner, number: parent.number } }),
    subIssues: { total: children.total, open: children.total - children.completed },
  };
}

function toPull({ number, url, title, body, author, labels, ...node }: PullNode): Pull {
  return {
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
export function githubBatchReader(api: Api, cache: ResponseCache, workflow: string | undefined): BatchReader {
  const { owner, repo } = api.connection;
  /** The numbers of threads with several pages. They are read through REST, where an unchanged page is free. */
  const longThreads = new Set<number | undefined>();

  function commentsOf({ comments }: SubjectNode): Comment[] {
    return comments.nodes.map(({ fullDatabaseId: id, id: node, lastEditedAt, isMinimized, ...comment }) => {
      cache.recordComment(id, node, { maybeEdited: lastEditedAt !== null, folded: isMinimized });
      return { id, ...comment };
    });
  }

  function toBatchedPull(node: PullNode): BatchedPull {
    const { number, headRef, headRefName: name } = node;
    cache.pulls.set(number, { node_id: node.id, draft: node.isDraft });
    return {
      number,
      pull: node.pullState === 'OPEN' && node.mergeable === 'UNKNOWN' ? undefined : toPull(node),
      comments: commentsOf(node),
      reviews: node.reviews.nodes.map(({ fullDatabaseId: id, state, submittedAt, ...review }) => ({
        id,
        ...review,
        createdAt: submittedAt ?? '',
        requestsChanges: state === 'CHANGES_REQUESTED',
        approves: state === 'APPROVED',
      })),
      branch: headRef && !node.isCrossRepository ? { name, head: headRef.target.oid } : undefined,
      baseHead: node.baseRef?.target.oid,
    };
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

  return {
    async readBatch(number, { pull, settings } = {}) {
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
      const batchedPull = pullNode && !hasMorePages(pullNode) ? toBatchedPull(pullNode) : undefined;
      return { issue: toIssue(subject), comments: commentsOf(subject), pull: batchedPull };
    },
  };
}
