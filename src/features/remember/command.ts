// Finds the `/fix-issue remember` comment that is the consent for a note, and answers it.

import { readUntilFresh } from '../../core/clock.js';
import { parseCommand } from '../../core/ledger/command.js';
import type { SideRequest } from '../../core/ledger/side-request.js';
import { type NewNote, newNote } from '../../core/notes/add.js';
import { Stop } from '../../core/stop.js';
import type { Forge } from '../../forge/forge.js';
import { listReviewThreads } from '../../forge/review-threads.js';
import type { Post, ThreadState } from '../../forge/threads.js';
import { answerMarker } from '../../render/answer.js';
import { noteReply, refusedNoteText } from '../../render/remember.js';
import { replyOnce } from '../../state/answers.js';
import { findOwnComments, postOnce } from '../../state/issue-state.js';
import { EDITED } from '../../state/thread-commands.js';

type NoteRequest = Extract<SideRequest, { cause: 'command' }>;

/** A comment, or a reply in a review thread. */
interface CommandPost extends Post {
  id: number;
  url: string;
  isAnswered: boolean;
  wasEdited(): Promise<boolean>;
  /** Posts the one reply, which also records that the command has been handled. */
  reply(text: string): Promise<void>;
  react(): Promise<void> | undefined;
}

export type NoteCommand = CommandPost & { note: NewNote };

async function findComment(
  forge: Forge,
  { issue, comments }: ThreadState,
  id: number,
): Promise<CommandPost | undefined> {
  const comment = comments.find((known) => known.id === id);
  const replies = await findOwnComments(forge, comments, 'notes');
  return (
    comment && {
      ...comment,
      isAnswered: replies.some(({ fields }) => Number(fields.to) === id),
      wasEdited: () => forge.wasEdited(comment),
      reply: (text) => postOnce(forge, issue, 'notes', noteReply(id, text)),
      react: () => forge.react?.(comment, 'eyes'),
    }
  );
}

async function findThreadReply(
  forge: Forge,
  pull: number,
  { id, url }: { id: number; url: string },
): Promise<CommandPost | undefined> {
  // A run can start before the forge shows its reply.
  const thread = await readUntilFresh(
    async () => (await listReviewThreads(forge, pull)).find(({ comments }) => comments.some((one) => one.id === id)),
    (found) => !found,
  );
  const post = thread?.comments.find((one) => one.id === id);
  if (!thread || !post) return undefined;
  const answers = await findOwnComments(forge, thread.comments, 'answer-in-thread');
  return {
    ...post,
    url,
    isAnswered: answers.some(({ fields }) => Number(fields.to) === id),
    wasEdited: async () => post.edited,
    reply: (text) => replyOnce(forge, pull, thread.id, `${answerMarker([id])}\n${text}`),
    react: () => forge.reviewThreads?.react?.(pull, id, 'eyes'),
  };
}

/**
 * An event can be replayed by running a job again, so only the comment as it stands now counts. A refusal that its
 * author should see is posted.
 */
export async function findNoteCommand(
  forge: Forge,
  state: ThreadState,
  { comment, threadReply }: NoteRequest,
): Promise<NoteCommand | { refusal: string }> {
  const post = await (threadReply
    ? findThreadReply(forge, state.issue.number, threadReply)
    : findComment(forge, state, comment ?? 0));
  if (!post) return { refusal: 'The comment with the note is gone.' };
  if (post.author.bot || !(await forge.canWrite(post.author.login)))
    return { refusal: 'Only a person with write access can add a note.' };
  if (post.isAnswered) return { refusal: 'That command has been answered.' };
  try {
    const command = parseCommand(post.body);
    if (command?.verb !== 'remember' || (await post.wasEdited())) throw new Stop('usage', EDITED, '');
    return { ...post, note: newNote(command.words, post.url) };
  } catch (error) {
    if (!(error instanceof Stop) || error.reason !== 'usage') throw error;
    await post.reply(refusedNoteText(error, forge.wording));
    return { refusal: error.message };
  }
}
