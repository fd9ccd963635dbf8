import { z } from 'zod';
import { ObjectId } from '../../core/digest.js';
import { opensWithLedger } from '../../core/ledger/format.js';
import { opensWithMarker } from '../../core/ledger/markers.js';
import type { Thread } from '../../core/thread.js';
import type { BulkReads, MarkedThread, PullOutcome, ReportProgress } from '../bulk-reads.js';
import type { Code } from '../code.js';
import { readByAlias } from './aliased-reads.js';
import { Actor, type Api } from './api.js';
import { STATUS_WORDS, searchForLedgers } from './ledger-search.js';

const KINDS = {
  issue: { field: 'issue', list: 'issues', name: 'issues' },
  pull: { field: 'pullRequest', list: 'pullRequests', name: 'pull requests' },
} as const;

const PageInfo = z.object({ hasNextPage: z.boolean(), endCursor: z.string().nullable() });

const listQuery = (kind: Thread['kind']): string => `query recent($owner: String!, $repo: String!, $after: String) {
  repository(owner: $owner, name: $repo) {
    page: ${KINDS[kind].list}(first: 100, after: $after, orderBy: { field: UPDATED_AT, direction: DESC }) {
      pageInfo { hasNextPage endCursor } nodes { number updatedAt comments(first: 1) { totalCount } }
    }
  }
}`;
const Listed = z.object({ number: z.int(), updatedAt: z.string(), comments: z.object({ totalCount: z.int() }) });
const ListReply = z.object({
  repository: z.object({ page: z.object({ pageInfo: PageInfo, nodes: z.array(Listed) }) }),
});

const COMMENTS = `fragment page on IssueCommentConnection {
  pageInfo { hasNextPage endCursor } nodes { fullDatabaseId body createdAt author { login __typename } }
}`;
const CommentNode = z
  .object({ fullDatabaseId: z.coerce.number(), body: z.string(), createdAt: z.string(), author: Actor })
  .transform(({ fullDatabaseId, ...comment }) => ({ id: fullDatabaseId, ...comment }));
const ThreadNode = z.object({
  title: z.string(),
  state: z.string(),
  comments: z.object({ pageInfo: PageInfo, nodes: z.array(CommentNode) }),
});

const OUTCOME = `fragment outcome on PullRequest {
  number title state createdAt headRefName baseRefName headRefOid mergeCommit { oid }
}`;
const OutcomeNode = z
  .object({
    number: z.int(),
    title: z.string(),
    state: z.enum(['OPEN', 'CLOSED', 'MERGED']),
    createdAt: z.string(),
    headRefName: z.string(),
    baseRefName: z.string(),
    headRefOid: ObjectId,
    mergeCommit: z.object({ oid: ObjectId }).nullable(),
  })
  .transform(
    ({ state, headRefName, baseRefName, headRefOid, mergeCommit, ...rest }): PullOutcome => ({
      ...rest,
      state: state === 'OPEN' ? 'open' : state === 'MERGED' ? 'merged' : 'closed',
      ...{ branch: headRefName, base: baseRefName, head: headRefOid, mergeCommit: mergeCommit?.oid },
    }),
  );

const hasLedger = ({ comments }: MarkedThread): boolean => comments.some(({ body }) => opensWithLedger(body));

const isSearchable = ({ comments }: MarkedThread): boolean =>
  comments.some(({ body }) => opensWithLedger(body) && STATUS_WORDS.every((word) => body.includes(word)));

/** Reads every page of these threads' comments. The result is in the order of `numbers`. */
async function readThreads(
  api: Api,
  { kind, numbers }: { kind: Thread['kind']; numbers: number[] },
  onProgress: (count: number) => void,
): Promise<MarkedThread[]> {
  const threads = new Map<number, MarkedThread>();
  const queue: { number: number; after: string | null }[] = numbers.map((number) => ({ number, after: null }));
  await readByAlias(api, queue, {
    name: 'comments',
    size: 25,
    field: ({ number, after }) =>
      `${KINDS[kind].field}(number: ${number}) { title state comments(first: 100, after: ${JSON.stringify(after)}) { ...page } }`,
    fragments: COMMENTS,
    node: ThreadNode,
    onRead(nodes) {
      for (const [{ number }, { title, state, comments }] of nodes) {
        const thread = threads.get(number) ?? { kind, number, title, open: state === 'OPEN', comments: [] };
        thread.comments.push(...comments.nodes.filter(({ body }) => opensWithMarker(body)));
        threads.set(number, thread);
        if (comments.pageInfo.hasNextPage) queue.push({ number, after: comments.pageInfo.endCursor });
      }
      onProgress(threads.size);
    },
  });
  return [...threads.values()];
}

/**
 * Walks the list from the most recently changed, and leaves the rest to the search, which skips what we never touched.
 * The search index lags, so the walk goes on until it reaches a ledger that the search has too. If the search fails,
 * the walk goes to the end.
 */
async function listOfKind(
  api: Api,
  scope: { repository: string; kind: Thread['kind']; since: number | undefined },
  report: ReportProgress,
): Promise<MarkedThread[]> {
  const { kind, since = 0 } = scope;
  const { owner, repo } = api.connection;
  const found: MarkedThread[] = [];
  const seen = new Set<number>();
  async function read(candidates: number[]): Promise<MarkedThread[]> {
    const [before, numbers] = [seen.size, candidates.filter((number) => !seen.has(number))];
    for (const number of numbers) seen.add(number);
    const onProgress = (count: number): void => report(`read ${before + count} of ${seen.size} ${KINDS[kind].name}`);
    const threads = (await readThreads(api, { kind, numbers }, onProgress)).filter(hasLedger);
    found.push(...threads);
    return threads;
  }

  let search: Promise<Set<number> | undefined> | undefined;
  let isIndexBehind = false;
  for (let after: string | null = null; ; ) {
    const reply: z.infer<typeof ListReply> = await api.graphql(listQuery(kind), ListReply, { owner, repo, after });
    const { nodes, pageInfo } = reply.repository.page;
    const recent = nodes.filter(({ updatedAt }) => Date.parse(updatedAt) >= since);
    const threads = await read(recent.filter(({ comments }) => comments.totalCount > 0).map(({ number }) => number));
    if (!pageInfo.hasNextPage || recent.length < nodes.length) return found;
    search ??= searchForLedgers(api, scope);
    const matches = await search;
    const oldest = threads.findLast(isSearchable);
    if (oldest) isIndexBehind = !matches?.has(oldest.number);
    if (matches && !isIndexBehind) {
      await read([...matches]);
      return found;
    }
    after = pageInfo.endCursor;
  }
}

export function githubBulkReads(api: Api, code: Code): BulkReads {
  return {
    async listThreadsWithLedger(since, report) {
      const scope = { repository: (await code.readRepository()).name, since };
      const issues = await listOfKind(api, { ...scope, kind: 'issue' }, report);
      return [...issues, ...(await listOfKind(api, { ...scope, kind: 'pull' }, report))];
    },
    async readPullOutcomes(numbers, report) {
      const outcomes: PullOutcome[] = [];
      await readByAlias(api, [...numbers], {
        name: 'outcomes',
        size: 100,
        field: (number) => `pullRequest(number: ${number}) { ...outcome }`,
        fragments: OUTCOME,
        node: OutcomeNode,
        onRead(nodes) {
          outcomes.push(...nodes.map(([, outcome]) => outcome));
          report(`read the state of ${outcomes.length} of ${numbers.length} pull requests`);
        },
      });
      return outcomes;
    },
  };
}
