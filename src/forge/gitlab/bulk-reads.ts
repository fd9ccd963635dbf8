import { z } from 'zod';
import { ObjectId } from '../../core/digest.js';
import { opensWithLedger } from '../../core/ledger/format.js';
import { opensWithMarker } from '../../core/ledger/markers.js';
import { Stop } from '../../core/stop.js';
import type { Thread } from '../../core/thread.js';
import type { BulkReads, MarkedThread, PullOutcome, ReportProgress } from '../bulk-reads.js';
import type { Api, PageCall } from './api.js';
import { restoreNote } from './defuse.js';
import { withoutDraftPrefix } from './issues.js';
import type { GitLabPeople } from './people.js';
import { hasMembersOnlyIssues } from './project.js';

const KINDS = {
  issue: { type: 'Issue', one: 'issue', list: 'issues', name: 'issues' },
  pull: { type: 'MergeRequest', one: 'mergeRequest', list: 'mergeRequests', name: 'merge requests' },
} as const;

/** A query's complexity grows with its page, and must stay under 250. */
const BATCH = 50;

const inBatches = <T>(items: T[]): T[][] =>
  Array.from({ length: Math.ceil(items.length / BATCH) }, (_, index) =>
    items.slice(index * BATCH, (index + 1) * BATCH),
  );

const FoundNote = z.object({
  id: z.int(),
  body: z.string(),
  noteable_type: z.string(),
  noteable_iid: z.int().nullish(),
  updated_at: z.string(),
  imported: z.boolean().optional(),
});
type FoundNote = z.infer<typeof FoundNote>;

const GlobalId = z.string().transform((id) => Number(id.split('/').at(-1)));
const PageInfo = z.object({ hasNextPage: z.boolean(), endCursor: z.string().nullish() });

const notesField = (after: string): string => `notes(filter: ONLY_COMMENTS, first: 100${after}) {
  pageInfo { hasNextPage endCursor } nodes { id body createdAt internal author { id username } }
}`;
const NoteNode = z.object({
  id: GlobalId,
  body: z.string().transform(restoreNote),
  createdAt: z.string(),
  internal: z.boolean().nullable(),
  author: z.object({ id: GlobalId, username: z.string() }).nullable(),
});
const NotePage = z.object({ pageInfo: PageInfo, nodes: z.array(NoteNode) });

function threadsQuery(kind: Thread['kind']): string {
  return `query threads($path: ID!, $iids: [String!], $since: Time, $after: String) { project(fullPath: $path) {
    page: ${KINDS[kind].list}(iids: $iids, updatedAfter: $since, first: ${BATCH}, after: $after) {
      pageInfo { hasNextPage endCursor } nodes { iid title state ${kind === 'issue' ? 'confidential' : ''} ${notesField('')} }
    }
  } }`;
}
const ThreadNode = z.object({
  iid: z.string(),
  title: z.string(),
  state: z.string(),
  confidential: z.boolean().optional(),
  notes: NotePage,
});
type ThreadNode = z.infer<typeof ThreadNode>;
/** The page is null where the project has turned that feature off. */
const pageOf = <Node>(node: z.ZodType<Node>) =>
  z.object({ project: z.object({ page: z.object({ pageInfo: PageInfo, nodes: z.array(node) }).nullable() }) });
const ThreadsReply = pageOf(ThreadNode);

const moreNotesQuery = (kind: Thread['kind']): string => `query notes($path: ID!, $iid: String!, $after: String) {
  project(fullPath: $path) { thread: ${KINDS[kind].one}(iid: $iid) { ${notesField(', after: $after')} } }
}`;
const MoreNotes = z.object({ project: z.object({ thread: z.object({ notes: NotePage }) }) });

const OUTCOMES = `query outcomes($path: ID!, $iids: [String!]) { project(fullPath: $path) {
  page: mergeRequests(iids: $iids, first: ${BATCH}) {
    pageInfo { hasNextPage }
    nodes { iid title state createdAt sourceBranch targetBranch mergeCommitSha diffRefs { baseSha headSha } }
  }
} }`;
const OutcomesReply = pageOf(
  z
    .object({
      iid: z.coerce.number(),
      title: z.string(),
      state: z.string(),
      createdAt: z.string(),
      sourceBranch: z.string(),
      targetBranch: z.string(),
      mergeCommitSha: ObjectId.nullable(),
      diffRefs: z.object({ baseSha: ObjectId.nullable(), headSha: ObjectId }).nullable(),
    })
    .transform(
      ({ iid, title, state, createdAt, sourceBranch, targetBranch, mergeCommitSha, diffRefs }): PullOutcome => ({
        number: iid,
        title: withoutDraftPrefix(title),
        state: state === 'merged' || state === 'closed' ? state : 'open',
        createdAt,
        branch: sourceBranch,
        base: targetBranch,
        head: diffRefs?.headSha ?? '',
        mergeCommit: mergeCommitSha ?? undefined,
        mergeBase: diffRefs?.baseSha ?? undefined,
      }),
    ),
);
const Squashed = z.object({ iid: z.int(), squash_commit_sha: ObjectId.nullish() });

/** Basic search reads the database, so it has no lag and no cap. Undefined if it times out or is refused. */
async function searchForLedgers(api: Api): Promise<FoundNote[] | undefined> {
  const search: PageCall = (gitlab, projectId, page) =>
    gitlab.Search.all('notes', 'fix-issue:ledger', { projectId, ...page, ...{ searchType: 'basic' } });
  try {
    const notes = await api.list(FoundNote, search);
    // A note that is edited meanwhile moves to the first page, which has been read by then.
    const moved = notes.length > 100 ? await api.list(FoundNote, search, 1) : [];
    return [...notes, ...moved].filter(({ body }) => opensWithLedger(body));
  } catch (error) {
    if (error instanceof Stop && error.code === 'forge') return undefined;
    throw error;
  }
}

/** The threads that pass the filter and have a ledger, with all their marked notes. */
async function readThreads(
  api: Api,
  kind: Thread['kind'],
  filter: { iids: string[] } | { since: string | undefined },
  onPage: (count: number) => void,
): Promise<ThreadNode[]> {
  const path = (await api.readProject()).path_with_namespace;
  const threads: ThreadNode[] = [];
  let after: string | null | undefined;
  do {
    const { page } = (await api.graphql(threadsQuery(kind), ThreadsReply, { path, ...filter, after })).project;
    for (const { notes, ...thread } of page?.nodes ?? []) {
      let { pageInfo, nodes } = notes;
      while (pageInfo.hasNextPage) {
        const variables = { path, iid: thread.iid, after: pageInfo.endCursor };
        const more = (await api.graphql(moreNotesQuery(kind), MoreNotes, variables)).project.thread.notes;
        [pageInfo, nodes] = [more.pageInfo, [...nodes, ...more.nodes]];
      }
      const marked = nodes.filter(({ body }) => opensWithMarker(body)).sort((a, b) => a.id - b.id);
      if (marked.some(({ body }) => opensWithLedger(body)))
        threads.push({ ...thread, notes: { pageInfo, nodes: marked } });
    }
    onPage(page?.nodes.length ?? 0);
    after = page?.pageInfo.hasNextPage ? page.pageInfo.endCursor : undefined;
  } while (after);
  return threads;
}

export function gitlabBulkReads(api: Api, people: GitLabPeople): BulkReads {
  async function listOfKind(
    kind: Thread['kind'],
    { matches, since }: { matches: FoundNote[] | undefined; since: number | undefined },
    report: ReportProgress,
  ): Promise<MarkedThread[]> {
    const { type, name } = KINDS[kind];
    const recent = matches?.filter(
      (note) => note.noteable_type === type && Date.parse(note.updated_at) >= (since ?? 0),
    );
    const iids = recent && [...new Set(recent.map(({ noteable_iid }) => `${noteable_iid}`))];
    // Without the search, every thread has to be read.
    const filters = iids
      ? inBatches(iids).map((batch) => ({ iids: batch }))
      : [{ since: since === undefined ? undefined : new Date(since).toISOString() }];
    let count = 0;
    const onPage = (read: number): void => {
      count += read;
      report(`read ${count}${iids ? ` of ${iids.length}` : ''} ${name}`);
    };
    const threads: ThreadNode[] = [];
    for (const filter of filters) threads.push(...(await readThreads(api, kind, filter, onPage)));

    const authorOf = await people.identify(threads.flatMap(({ notes }) => notes.nodes.map(({ author }) => author)));
    const imported = new Set(matches?.filter((note) => note.imported).map(({ id }) => id));
    const isMembersOnly = kind === 'issue' && hasMembersOnlyIssues(await api.readProject());
    return threads.map(({ iid, title, state, confidential, notes }) => ({
      kind,
      number: Number(iid),
      title: kind === 'pull' ? withoutDraftPrefix(title) : title,
      open: state === 'opened' || state === 'locked',
      confidential: confidential || isMembersOnly,
      comments: notes.nodes.map(({ author, internal, ...note }) => ({
        ...note,
        author: authorOf(author, imported.has(note.id)),
        internal: internal ?? false,
      })),
    }));
  }

  /** A squash that is then fast-forwarded makes no merge commit, and only REST names the squashed one. */
  async function withSquashCommits(outcomes: PullOutcome[]): Promise<PullOutcome[]> {
    const iids = outcomes
      .filter(({ state, mergeCommit }) => state === 'merged' && !mergeCommit)
      .map(({ number }) => number);
    if (iids.length === 0) return outcomes;
    const squashed = await api.list(Squashed, (gitlab, projectId, page) =>
      gitlab.MergeRequests.all({ projectId, iids, ...page }),
    );
    return outcomes.map((outcome) => ({
      ...outcome,
      mergeCommit:
        outcome.mergeCommit ?? squashed.find(({ iid }) => iid === outcome.number)?.squash_commit_sha ?? undefined,
    }));
  }

  return {
    async listThreadsWithLedger(since, report) {
      const scope = { matches: await searchForLedgers(api), since };
      const issues = await listOfKind('issue', scope, report);
      return { threads: [...issues, ...(await listOfKind('pull', scope, report))] };
    },
    async readPullOutcomes(numbers, report) {
      const path = (await api.readProject()).path_with_namespace;
      const outcomes: PullOutcome[] = [];
      for (const iids of inBatches(numbers.map(String))) {
        const { page } = (await api.graphql(OUTCOMES, OutcomesReply, { path, iids })).project;
        outcomes.push(...(await withSquashCommits(page?.nodes ?? [])));
        report(`read the state of ${outcomes.length} of ${numbers.length} merge requests`);
      }
      return outcomes;
    },
  };
}
