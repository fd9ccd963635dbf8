// Finds every issue and pull request that has a ledger, in few requests.
import { z } from 'zod';
import { opensWithLedger } from '../../core/ledger/format.js';
import { opensWithMarker } from '../../core/ledger/markers.js';
import type { Thread } from '../../core/thread.js';
import type { MarkedThread, MarkedThreads, ReportProgress } from '../bulk-reads.js';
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

const hasLedger = ({ comments }: MarkedThread): boolean => comments.some(({ body }) => opensWithLedger(body));

/** The search index is taken to be at most this far behind. */
const SEARCH_LAG_MS = 3_600_000;
/** How many more pages are read in the hope of a ledger by which to check the search. */
const EXTRA_PAGES = 4;
const UNCONFIRMED =
  "GitHub's search found no work. It can miss some, and only the 500 issues and pull requests that changed last were read.";

/** Whether the search should have had this thread by that time. */
const wasSearchable = ({ comments }: MarkedThread, time: number): boolean =>
  comments.some(
    ({ body, createdAt }) =>
      opensWithLedger(body) && Date.parse(createdAt) < time && STATUS_WORDS.every((word) => body.includes(word)),
  );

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

/** Reads the issues or the pull requests: a page at a time from the most recently changed, or by number. */
class ThreadReader {
  /** Those with a ledger. */
  readonly found: MarkedThread[] = [];
  /** The pages have covered all that changed after this time. */
  reached = Number.POSITIVE_INFINITY;
  hasMore = true;
  /** What the search found. Undefined if it failed, or was not needed. */
  matches: Set<number> | undefined;
  readonly #seen = new Set<number>();
  #after: string | null = null;

  constructor(
    readonly kind: Thread['kind'],
    private readonly scope: { api: Api; since: number | undefined; report: ReportProgress },
  ) {}

  async read(candidates: number[]): Promise<void> {
    const { kind, scope } = this;
    const [before, numbers] = [this.#seen.size, candidates.filter((number) => !this.#seen.has(number))];
    for (const number of numbers) this.#seen.add(number);
    const onProgress = (count: number): void =>
      scope.report(`read ${before + count} of ${this.#seen.size} ${KINDS[kind].name}`);
    this.found.push(...(await readThreads(scope.api, { kind, numbers }, onProgress)).filter(hasLedger));
  }

  async readPagesWhile(isNeeded: (pagesRead: number) => boolean): Promise<void> {
    const { api, since = 0 } = this.scope;
    const { owner, repo } = api.connection;
    for (let pages = 0; this.hasMore && isNeeded(pages); pages++) {
      const reply = await api.graphql(listQuery(this.kind), ListReply, { owner, repo, after: this.#after });
      const { nodes, pageInfo } = reply.repository.page;
      const recent = nodes.filter(({ updatedAt }) => Date.parse(updatedAt) >= since);
      await this.read(recent.filter(({ comments }) => comments.totalCount > 0).map(({ number }) => number));
      this.reached = Date.parse(nodes.at(-1)?.updatedAt ?? '');
      this.hasMore = pageInfo.hasNextPage && recent.length === nodes.length;
      this.#after = pageInfo.endCursor;
    }
  }
}

/**
 * Reads what changed too recently for the search index, and leaves the rest to the search, which skips what we never
 * touched. If the search fails, or lacks a ledger that we have seen, everything is read.
 */
export async function listThreads(
  api: Api,
  { repository, since }: { repository: string; since: number | undefined },
  report: ReportProgress,
): Promise<MarkedThreads> {
  const indexedBy = Date.now() - SEARCH_LAG_MS;
  const readers = (['issue', 'pull'] as const).map((kind) => new ThreadReader(kind, { api, since, report }));
  for (const reader of readers) await reader.readPagesWhile(() => reader.reached >= indexedBy);
  const hasMore = (): boolean => readers.some((reader) => reader.hasMore);
  const isFaulty = (): boolean =>
    readers.some(
      ({ found, matches }) =>
        !matches || found.some((one) => wasSearchable(one, indexedBy) && !matches.has(one.number)),
    );
  const isConfirmed = (): boolean =>
    readers.some(({ found, matches }) => found.some((one) => matches?.has(one.number)));

  for (const reader of hasMore() ? readers : []) {
    reader.matches = await searchForLedgers(api, { repository, kind: reader.kind, since });
    await reader.read([...(reader.matches ?? [])]);
  }
  for (const reader of readers) await reader.readPagesWhile((pages) => pages < EXTRA_PAGES && !isConfirmed());
  for (const reader of readers) await reader.readPagesWhile(isFaulty);
  return {
    threads: readers.flatMap(({ found }) => found),
    searchProblem: hasMore() && !isConfirmed() ? UNCONFIRMED : undefined,
  };
}
