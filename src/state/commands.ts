import type { Services } from '../context/context.js';
import { type Command, parseCommand } from '../core/ledger/command.js';
import { COMMANDS } from '../core/ledger/command-table.js';
import type { Ledger } from '../core/ledger/ledger.js';
import { readMarker } from '../core/ledger/markers.js';
import type { Decision } from '../core/ledger/next-step.js';
import { toText } from '../core/wording.js';
import type { Comment, Forge, Review } from '../forge/forge.js';
import { help, reply } from '../render/comments.js';
import { prose } from '../text/escape.js';
import { dispatchedCommand } from './dispatched.js';
import { type IssueState, marked, postOnce } from './issue-state.js';

export interface Thread {
  number: number;
  comments: Comment[];
}

export interface Heard {
  commands: Command[];
  /** Someone who asked for changes but cannot command them. */
  objector: string | null;
  /** The ledger's marks once all this is taken in. */
  handled: Ledger['handled'];
}

const EDITED = 'That command was edited, so it cannot be told whose words they are. Write a new one.';

/** Commands are read from their own comments, so none is lost when its event meets a busy run. */
export async function readCommands(forge: Forge, ledger: Ledger, threads: Thread[], reviews: Review[]): Promise<Heard> {
  const handled = { ...ledger.handled };
  const timed: { at: string; command: Command }[] = [];
  for (const { number, comments } of threads) {
    const replied = (await marked(forge, comments, 'reply')).map(({ fields }) => Number(fields.to));
    for (const comment of comments.filter(({ id }) => id > ledger.handled.comment)) {
      const dispatched = await dispatchedCommand(forge, comment);
      if (dispatched) {
        handled.comment = Math.max(handled.comment, comment.id);
        timed.push({ at: comment.createdAt, command: { ...dispatched, evidence: null } });
      }
      const parsed = parseCommand(comment.body);
      if (!parsed || COMMANDS[parsed.verb].sidePass) continue;
      handled.comment = Math.max(handled.comment, comment.id);
      if (replied.includes(comment.id) || !(await forge.canWrite(comment.author.login))) continue;
      const wish = (await forge.wasEdited(comment)) ? { verb: 'help' as const, words: '', mistake: EDITED } : parsed;
      const evidence = { kind: 'comment', id: comment.id } as const;
      timed.push({ at: comment.createdAt, command: { ...wish, by: comment.author.login, evidence, thread: number } });
    }
  }

  let objector: string | null = null;
  for (const { id, author, createdAt, requestsChanges, body } of reviews) {
    // What we ask of Copilot bears a writer's name, and is no writer's command.
    if (readMarker(body, 'verdict')) continue;
    if (handled.reviews.includes(id) || !requestsChanges || author.bot) continue;
    handled.reviews = [...handled.reviews, id];
    // On somebody else's pull request, a review speaks to its author until a writer has asked us in.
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

/** A reaction for each command, and a reply to those that changed nothing. */
export async function replyToCommands({ forge, progress }: Services, answers: Decision['answers']): Promise<void> {
  for (const { command, refusal } of answers) {
    if (command.evidence?.kind !== 'comment' || command.thread === undefined) continue;
    const { id } = command.evidence;
    if (refusal !== undefined) {
      const text = toText(refusal, forge.wording);
      await forge.addComment(command.thread, reply(id, command.verb === 'help' ? help(text) : prose(text)));
    }
    // A courtesy, for which no work should be lost.
    await forge.react(id, refusal ? 'confused' : 'eyes').catch((error: Error) => progress.warn(error.message));
  }
}

/** Answers a command that is meant for closed work, where there is no ledger for it to change. */
export async function replyWithoutWork(forge: Forge, { issue, comments }: IssueState, id?: number): Promise<void> {
  const comment = comments.find((known) => known.id === id);
  const verb = comment && parseCommand(comment.body)?.verb;
  const text = verb && COMMANDS[verb].whenClosed?.withoutWork;
  if (comment && text) await postOnce(forge, issue.number, 'reply', reply(comment.id, text));
}
