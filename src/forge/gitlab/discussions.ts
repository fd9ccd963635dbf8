// Threads on a merge request's diff. No one request posts a review, so its comments go one by one, and its summary last.
import { z } from 'zod';
import { readUntilFresh } from '../../core/clock.js';
import { pullThread } from '../../core/thread.js';
import type { InlineComment, Pulls } from '../pulls.js';
import { TransientError } from '../retry.js';
import type { ReviewThread, ReviewThreads } from '../review-threads.js';
import { type Api, Done } from './api.js';
import { defuseNote } from './defuse.js';
import { ignoreStatus } from './errors.js';
import { readMergeRequest } from './merge-requests.js';
import { isInline, Note, type Notes, savingNote } from './notes.js';
import type { GitLabPeople } from './people.js';
import { FileDiff, positionOf } from './positions.js';

const Discussion = z.object({ id: z.string(), notes: z.array(Note) });
type Discussion = z.infer<typeof Discussion>;

/** A push resolves a thread, and adds the system note that its line has changed, in one transaction. */
const SAME_PUSH_MS = 30_000;
/** Some versions answer 500 if more than 30 are asked for. */
const DIFFS_A_PAGE = 20;
const SUGGESTION = /^```suggestion:.*?^```$/gms;

/** Where a project resolves outdated threads, GitLab names whoever pushed as the resolver. */
function mayBeResolvedByPush({ notes }: Discussion, resolvedAt: string | null | undefined): boolean {
  const isApart = (time: string): boolean => Math.abs(Date.parse(time) - Date.parse(resolvedAt ?? '')) > SAME_PUSH_MS;
  return notes.some(({ system, created_at }) => system && !isApart(created_at));
}

/** One click commits a suggestion, so it is not offered with a character that defusing has put into it. */
function keepsSuggestions({ body }: InlineComment): boolean {
  const defused = defuseNote(body);
  return (body.match(SUGGESTION) ?? []).every((suggestion) => defused.includes(suggestion));
}

export function gitlabDiscussions(
  api: Api,
  people: GitLabPeople,
  notes: Notes,
): Pick<Pulls, 'postReview'> & { reviewThreads: ReviewThreads } {
  async function listInline(number: number): Promise<Discussion[]> {
    const all = await api.list(Discussion, (gitlab, project, page) =>
      gitlab.MergeRequestDiscussions.all(project, number, page),
    );
    return all.filter(({ notes: [first] }) => first && !first.system && isInline(first));
  }

  async function toThread(number: number, discussion: Discussion): Promise<ReviewThread> {
    const written = discussion.notes.filter(({ system }) => !system);
    const [{ position, resolved_by, resolved_at }] = written as [Note];
    const resolved = written.every((note) => note.resolved);
    const resolvesOutdated = (await api.readProject()).resolve_outdated_diff_discussions !== false;
    const resolver = resolved && !(resolvesOutdated && mayBeResolvedByPush(discussion, resolved_at)) && resolved_by;
    const comments = [];
    for (const { id, author, body, createdAt, internal } of await notes.toComments(pullThread(number), written))
      comments.push({ id, author, body, createdAt, edited: await notes.wasEdited(id), ...(internal && { internal }) });
    return {
      id: discussion.id,
      resolved,
      resolvedBy: resolver ? (await people.identify([resolver]))(resolver) : null,
      path: position?.new_path ?? '',
      line: position?.new_line ?? null,
      comments,
    };
  }

  /** The thread that an earlier try, or a run that died, has opened for this comment. */
  async function findPosted(all: Discussion[], { path, body }: InlineComment, head: string) {
    const stored = defuseNote(body);
    for (const discussion of all) {
      const [{ body: text, position, resolved, author, imported }] = discussion.notes as [Note];
      if (text !== stored || position?.new_path !== path || (resolved && position.head_sha !== head)) continue;
      if (await people.isTrusted((await people.identify([author]))(author, imported))) return discussion;
    }
    return undefined;
  }

  /** Returns the ids of comments that GitLab does not take. */
  async function postInline(number: number, head: string, inline: InlineComment[]): Promise<string[]> {
    const existing = await listInline(number);
    const due: InlineComment[] = [];
    for (const comment of inline) if (!(await findPosted(existing, comment, head))) due.push(comment);
    if (due.length === 0) return [];

    // The diff lags a push. Comments for any other head would land on the wrong lines.
    const { diff_refs } = await readUntilFresh(
      () => readMergeRequest(api, number),
      (reply) => reply.diff_refs?.head_sha !== head,
    );
    if (diff_refs?.head_sha !== head) return due.map(({ id }) => id);
    const diffs = await api.list(FileDiff, (gitlab, project, page) =>
      gitlab.MergeRequests.allDiffs(project, number, { ...page, perPage: DIFFS_A_PAGE }),
    );
    const unfit = due.filter((comment) => !positionOf(diffs, comment.path, comment.line) || !keepsSuggestions(comment));
    if (unfit.length > 0) return unfit.map(({ id }) => id);

    for (const comment of due) {
      const position = { position_type: 'text', ...diff_refs, ...positionOf(diffs, comment.path, comment.line) };
      // gitbeaker's own method sends the position as a form, and cuts a path at an ampersand.
      const post = savingNote(comment.body, async ({ MergeRequestDiscussions: { requester } }, project, body) => {
        const reply = await requester.post(`${project}/merge_requests/${number}/discussions`, {
          body: { body, position },
        });
        return { status: reply.status, data: reply.body };
      });
      const request = api.create(Discussion, post, async () => findPosted(await listInline(number), comment, head));
      // GitLab answers some positions with 500 every time. In an outage, the caller's next request fails too.
      const posted = await ignoreStatus([400], request).catch((error: unknown) =>
        error instanceof TransientError ? undefined : Promise.reject(error),
      );
      if (!posted) return [comment.id];
    }
    return [];
  }

  return {
    async postReview(number, { head, body, inline }) {
      const refused = inline.length > 0 ? await postInline(number, head, inline) : [];
      if (refused.length === 0) await notes.add(pullThread(number), body);
      return { refused };
    },
    reviewThreads: {
      async list(number) {
        const discussions = await listInline(number);
        // One query for all the authors.
        await people.identify(discussions.flatMap((discussion) => discussion.notes.map(({ author }) => author)));
        const threads: ReviewThread[] = [];
        for (const discussion of discussions) threads.push(await toThread(number, discussion));
        return threads;
      },
      async resolve(number, id) {
        await api.call(Done, (gitlab, project) => gitlab.MergeRequestDiscussions.resolve(project, number, id, true));
      },
      async reply(number, { id, comments }, body) {
        const post = savingNote(body, (gitlab, project, text) =>
          gitlab.MergeRequestDiscussions.addNote(project, number, id, text, { showExpanded: true }),
        );
        await api.create(Note, post, async () => {
          const now = await api.call(Discussion, (gitlab, project) =>
            gitlab.MergeRequestDiscussions.show(project, number, id),
          );
          const added = now.notes.filter((note) => !comments.some((known) => known.id === note.id));
          return notes.findOwn(added, body);
        });
      },
      react: (number, id, name) => notes.react({ thread: pullThread(number), id }, name),
    },
  };
}
