// Finds the `/fix-issue remember` comment that is the consent for a note, and answers it.

import { parseCommand } from '../../core/ledger/command.js';
import { type NewNote, newNote } from '../../core/notes/add.js';
import { Stop } from '../../core/stop.js';
import type { Forge } from '../../forge/forge.js';
import type { ThreadState } from '../../forge/threads.js';
import { noteReply, refusedNoteText } from '../../render/remember.js';
import { findOwnComments, postOnce } from '../../state/issue-state.js';
import { EDITED } from '../../state/thread-commands.js';

export interface NoteCommand {
  id: number;
  url: string;
  note: NewNote;
  /** Posts the one reply, which also records that the command has been handled. */
  reply(text: string): Promise<void>;
  react(): Promise<void> | undefined;
}

/**
 * An event can be replayed by running a job again, so only the comment as it stands now counts. A refusal that its
 * author should see is posted.
 */
export async function findNoteCommand(
  forge: Forge,
  { issue, comments }: ThreadState,
  id: number | null,
): Promise<NoteCommand | { refusal: string }> {
  const comment = comments.find((known) => known.id === id);
  if (!comment) return { refusal: 'The comment with the note is gone.' };
  const { author, body, url } = comment;
  if (author.bot || !(await forge.canWrite(author.login)))
    return { refusal: 'Only a person with write access can add a note.' };
  const replies = await findOwnComments(forge, comments, 'notes');
  if (replies.some(({ fields }) => Number(fields.to) === id)) return { refusal: 'That command has been answered.' };

  const reply = (text: string): Promise<void> => postOnce(forge, issue, 'notes', noteReply(comment.id, text));
  try {
    const command = parseCommand(body);
    if (command?.verb !== 'remember' || (await forge.wasEdited(comment))) throw new Stop('usage', EDITED, '');
    return {
      id: comment.id,
      url,
      note: newNote(command.words, url),
      reply,
      react: () => forge.react?.(comment, 'eyes'),
    };
  } catch (error) {
    if (!(error instanceof Stop) || error.reason !== 'usage') throw error;
    await reply(refusedNoteText(error, forge.wording));
    return { refusal: error.message };
  }
}
