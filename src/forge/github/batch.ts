import { CONFIG_PATHS } from '../../core/config/config.js';
import { decodeText } from '../../text/decode.js';
import type { BatchedPull, BatchReader } from '../batch.js';
import type { Comment, Issue, Pull } from '../forge.js';
import type { Api } from './api.js';
import {
  BatchReply,
  glanceQuery,
  Linked,
  PlainFile,
  type PullNode,
  Settings,
  type SubjectNode,
} from './batch-query.js';
import type { ResponseCache } from './cache.js';

const PULL_STATES = { OPEN: 'open', CLOSED: 'closed', MERGED: 'merged' } as const;

const hasMore = (node: SubjectNode): boolean =>
  node.comments.pageInfo.hasNextPage || (node.__typename === 'PullRequest' && node.reviews.pageInfo.hasNextPage);

function linkedTo(issue: SubjectNode, repositoryUrl: unknown): PullNode | undefined {
  const pull = Linked.safeParse(issue).data?.linked.nodes[0];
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

/** `workflow` is the running workflow's path, where that is known without asking. */
export function githubBatchReader(api: Api, cache: ResponseCache, workflow: string | undefined): BatchReader {
  const { owner, repo } = api.connection;
  /** Threads of several pages are left to REST, where a page that has not changed costs nothing. */
  const long = new Set<number | undefined>();

  function commentsOf({ comments }: SubjectNode): Comment[] {
    return comments.nodes.map(({ fullDatabaseId: id, id: node, lastEditedAt, isMinimized, ...comment }) => {
      cache.noteComment(id, node, { touched: lastEditedAt !== null, folded: isMinimized });
      return { id, ...comment };
    });
  }

  function sightOf(node: PullNode): BatchedPull {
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

  function noteSettings(repository: Record<string, unknown>, paths: string[]): void {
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
      if (settings) for (const known of [cache.files, cache.labels]) known.clear();
      if (long.has(number)) return undefined;
      const paths = settings ? [...CONFIG_PATHS, ...(workflow ? [workflow] : [])] : [];
      const files = Object.fromEntries(paths.map((path, index) => [`file${index}`, `HEAD:${path}`]));
      const withPull = pull !== undefined && pull !== number && !long.has(pull);
      // Which pull request is the work's, only the ledger tells. Mostly it is the one that is linked.
      const withLinked = settings === true && pull === undefined;
      const variables = { owner, repo, number, pull: pull ?? number, withPull, withLinked, ...files };
      // Whatever GraphQL refuses, fails at or answers in another form, is asked of REST, whose errors say more.
      const reply = await api.tryGraphql(glanceQuery(paths.length), variables);
      const repository = BatchReply.safeParse(reply).data?.repository;
      if (!repository) return undefined;
      noteSettings(repository, paths);
      const { subject } = repository;
      for (const node of [subject, repository.pull]) if (node && hasMore(node)) long.add(node.number);
      if (long.has(number)) return undefined;
      const pulled =
        repository.pull ?? (subject.__typename === 'PullRequest' ? subject : linkedTo(subject, repository.url));
      const sight = pulled && !hasMore(pulled) ? sightOf(pulled) : undefined;
      return { issue: toIssue(subject), comments: commentsOf(subject), pull: sight };
    },
  };
}
