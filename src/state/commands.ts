// Reads maintainers' commands from comments and reviews, and replies to them.

import type { Services } from '../context/context.js';
import { type Command, parseCommand } from '../core/ledger/command.js';
import { COMMANDS } from '../core/ledger/command-table.js';
import type { Ledger } from '../core/ledger/ledger.js';
import { readMarker } from '../core/ledger/markers.js';
import type { Decision } from '../core/ledger/next-step.js';
import type { FindingThread } from '../core/replies/schema.js';
import { toText } from '../core/wording.js';
import type { Forge } from '../forge/forge.js';
import type { Review } from '../forge/pulls.js';
import type { Comment } from '../forge/threads.js';
import { answerMarker } from '../render/answer.js';
import { help, replyComment } from '../render/comments.js';
import { prose } from '../text/escape.js';
import { replyOnce } from './answers.js';
import { readDispatchedCommand } from './dispatched-command.js';
import { findOwnComments, type IssueState, postOnce } from './issue-state.js';
import { EDITED_COMMAND, threadCommandsOf, unstartedCommand } from './thread-commands.js';

export interface UnhandledCommands {
  commands: Command[];
  /** Someone without write access whose review requested changes. */
  objector: string | null;
  /** The new value of the ledger's `handled`, once these commands have been applied. */
  handled: Ledger['handled'];
}

/**
 * Reads the commands that the ledger has not handled, oldest first. They come from the comments and not from the event,
 * so none is lost if another run was busy when it arrived.
 */
export async function readCommands(
  forge: Forge,
  ledger: Ledger,
  comments: Comment[],
  reviews: Review[],
  findingThreads: FindingThread[] = [],
): Promise<UnhandledCommands> {
  const handled = { ...ledger.handled };
  const timed: { at: string; command: Command }[] = [];
  const replied = (await findOwnComments(forge, comments, 'reply')).map(({ fields }) => Number(fields.to));
  for (const comment of comments.filter(({ id }) => id > ledger.handled.comment)) {
    const dispatched = await readDispatchedCommand(forge, comment);
    if (dispatched) {
      handled.comment = Math.max(handled.comment, comment.id);
      timed.push({ at: comment.createdAt, command: { ...dispatched, evidence: null } });
    }
    const parsed = parseCommand(comment.body);
    if (!parsed) continue;
    const { sidePass } = COMMANDS[parsed.verb];
    if (sidePass && forge.wording.startsByItself) continue;
    const command = sidePass ? unstartedCommand(parsed.verb, forge.wording) : parsed;
    handled.comment = Math.max(handled.comment, comment.id);
    if (replied.includes(comment.id) || !(await forge.canWrite(comment.author.login))) continue;
    const accepted = (await forge.wasEdited(comment)) ? EDITED_COMMAND : command;
    const evidence = { kind: 'comment', id: comment.id } as const;
    timed.push({
      at: comment.createdAt,
      command: { ...accepted, by: comment.author.login, evidence, thread: comment.thread },
    });
  }

  for (const { id, at, command } of threadCommandsOf(ledger, findingThreads, comments, forge.wording)) {
    handled.replies = [...(handled.replies ?? []), id];
    timed.push({ at, command });
  }

  let objector: string | null = null;
  for (const { id, author, createdAt, requestsChanges, body } of reviews) {
    // Our reviews of Copilot's work are posted with a maintainer's token, but are not that maintainer's commands.
    if (readMarker(body, 'verdict')) continue;
    if (handled.reviews.includes(id) || !requestsChanges || author.bot) continue;
    handled.reviews = [...handled.reviews, id];
    // On someone else's pull request, a review is addressed to its author, until a maintainer asks us for a fix.
    if (!ledger.work.pull?.ours && !ledger.work.request) continue;
    if (!(await forge.canWrite(author.login))) objector = author.login;
    else
      timed.push({
        at: createdAt,
        command: { verb: 'fix', words: '', by: author.login, evidence: { kind: 'review', id } },
      });
  }
  return { commands: timed.sort((a, b) => a.at.localeCompare(b.at)).map(({ command }) => command), objector, handled };
}

/** Reacts to each command's comment, and replies to those that changed nothing. */
export async function replyToCommands({ forge, progress }: Services, answers: Decision['answers']): Promise<void> {
  for (const { command, refusal } of answers) {
    const { evidence, thread, reviewThread } = command;
    if ((evidence?.kind !== 'comment' && evidence?.kind !== 'reply') || !thread) continue;
    const { id } = evidence;
    if (refusal !== undefined) {
      const text = toText(refusal, forge.wording);
      const body = command.verb === 'help' ? help(text, forge.wording) : prose(text);
      if (reviewThread) await replyOnce(forge, thread.number, reviewThread, `${answerMarker([id])}\n${body}`);
      else await forge.addComment(thread, replyComment(id, body));
    }
    const reaction = refusal ? 'confused' : 'eyes';
    const reacted = reviewThread
      ? forge.reviewThreads?.react?.(thread.number, id, reaction)
      : forge.react?.({ thread, id }, reaction);
    // A reaction is optional, so its failure must not stop the work.
    await reacted?.catch((error: Error) => progress.warn(error.message));
  }
}

/** Replies to a command that applies to closed work, when the closed issue has no ledger. */
export async function replyWithoutWork(forge: Forge, { issue, comments }: IssueState, id?: number): Promise<void> {
  const comment = comments.find((known) => known.id === id);
  const verb = comment && parseCommand(comment.body)?.verb;
  const text = verb && COMMANDS[verb].whenClosed?.withoutWork;
  if (comment && text) await postOnce(forge, issue, 'reply', replyComment(comment.id, text));
}
