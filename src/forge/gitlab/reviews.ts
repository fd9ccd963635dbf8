// Reviews. GitLab has no record of one: it has reviewers with a state, approvals, and ordinary notes.
import { z } from 'zod';
import { parseCommand } from '../../core/ledger/command.js';
import { opensWithMarker } from '../../core/ledger/markers.js';
import { pullThread } from '../../core/thread.js';
import type { Review } from '../pulls.js';
import type { Comment } from '../threads.js';
import type { Api } from './api.js';
import { isInline, isReview, type Note, type Notes } from './notes.js';
import { type GitLabPeople, User } from './people.js';
import { threadUrl } from './project.js';

const Reviewer = z.object({ user: User, state: z.string(), created_at: z.string() });
const Approvals = z.object({ approved_by: z.array(z.object({ user: User })).nullish() });

/** The whole text of GitLab's own notes. They give a verdict its id and time, and never make one. */
const SYSTEM_NOTES = { changes: 'requested changes', approval: 'approved this merge request' };
/** The summary that is submitted with a review is saved at about the same time as its verdict. */
const SUMMARY_LAG_MS = 60_000;

interface Verdict {
  kind: keyof typeof SYSTEM_NOTES;
  user: User;
  /** Used if there is no system note. */
  since: string;
}

async function readVerdicts(api: Api, number: number, notes: Note[]): Promise<Verdict[]> {
  const reviewers = await api.list(Reviewer, (gitlab, project, page) =>
    gitlab.MergeRequests.showReviewers(project, number, page),
  );
  const approval = notes.findLast(({ system, body }) => system && body === SYSTEM_NOTES.approval);
  const approvals =
    approval &&
    (await api.call(Approvals, (gitlab, project) =>
      gitlab.MergeRequestApprovals.showConfiguration(project, { mergerequestIId: number }),
    ));
  return [
    ...reviewers
      .filter(({ state }) => state === 'requested_changes')
      .map(({ user, created_at }): Verdict => ({ kind: 'changes', user, since: created_at })),
    ...(approvals?.approved_by ?? []).map(
      ({ user }): Verdict => ({ kind: 'approval', user, since: approval?.created_at ?? '' }),
    ),
  ];
}

/** What a reviewer wrote outside the diff, between their previous verdict and this one. */
function summaryOf(comments: Comment[], login: string, verdicts: { previous: Note | undefined; at: string }): string {
  const endOf = (time: string): number => Date.parse(time) + SUMMARY_LAG_MS;
  return comments
    .filter(
      ({ author, internal, body }) =>
        author.login === login && !internal && !opensWithMarker(body) && !parseCommand(body),
    )
    .filter(({ id, createdAt }) => id > (verdicts.previous?.id ?? 0) && Date.parse(createdAt) <= endOf(verdicts.at))
    .map(({ body }) => body)
    .join('\n\n');
}

/** Our own reviews among a merge request's notes, and each verdict that still stands. Oldest first. */
export async function readReviews(
  { api, people, notes }: { api: Api; people: GitLabPeople; notes: Notes },
  number: number,
  all: Note[],
): Promise<Review[]> {
  const thread = pullThread(number);
  const comments = await notes.toComments(
    thread,
    all.filter((note) => !isInline(note)),
  );
  const reviews = comments.filter(isReview).map((comment) => ({ ...comment, requestsChanges: false, approves: false }));

  const verdicts = await readVerdicts(api, number, all);
  const authorOf = await people.identify(verdicts.map(({ user }) => user));
  const url = threadUrl(await api.readProject(), thread);
  for (const { kind, user, since } of verdicts) {
    const theirs = all.filter(
      ({ system, author, body }) => system && author?.id === user.id && Object.values(SYSTEM_NOTES).includes(body),
    );
    const note = theirs.findLast(({ body }) => body === SYSTEM_NOTES[kind]);
    const previous = note && theirs.findLast(({ id }) => id < note.id);
    const createdAt = note?.created_at ?? since;
    reviews.push({
      thread,
      // Without a note, a second request by the same person cannot be told from the first. No note has a negative id.
      id: note?.id ?? -user.id,
      author: authorOf(user),
      body: kind === 'changes' ? summaryOf(comments, user.username, { previous, at: createdAt }) : '',
      url: note ? `${url}#note_${note.id}` : url,
      createdAt,
      requestsChanges: kind === 'changes',
      approves: kind === 'approval',
    });
  }
  return reviews.sort((a, b) => a.id - b.id);
}
