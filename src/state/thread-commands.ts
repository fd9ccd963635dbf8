// Reads the commands that maintainers wrote in findings' threads.

import { type Command, type ParsedCommand, parseCommand } from '../core/ledger/command.js';
import { COMMANDS, type Verb } from '../core/ledger/command-table.js';
import type { Ledger } from '../core/ledger/ledger.js';
import { isAnsweredIn } from '../core/replies/rules.js';
import type { FindingThread } from '../core/replies/schema.js';
import { pullThread } from '../core/thread.js';
import type { Wording } from '../core/wording.js';
import type { Comment } from '../forge/threads.js';

export const EDITED = 'That command was edited, so there is no way to tell who wrote it. Write a new one.';
export const EDITED_COMMAND: ParsedCommand = { verb: 'help', words: '', mistake: EDITED };

/** What a side pass's command comes to on a forge where a comment starts no run. */
export function unstartedCommand(verb: Verb, { forge }: Wording): ParsedCommand {
  const mistake = `On ${forge}, \`${verb}\` does nothing in a comment. Run \`fix-issue ${verb}\` in a clone instead.`;
  return { verb: 'help', words: '', mistake };
}

/** A `remember` starts a run of its own. If that has not answered by then, the workflow lacks the trigger. */
const TIME_FOR_OWN_RUN_MS = 30 * 60_000;

const NAMES_A_FINDING = /^`?(?:\S+:\d+|[\w-]+-\d+\.\d)/;

/** What a command means in a finding's thread. */
function inThread(command: ParsedCommand, finding: string, wording: Wording): ParsedCommand {
  const { verb, words } = command;
  if (COMMANDS[verb].sidePass && !wording.startsByItself) return unstartedCommand(verb, wording);
  if (verb === 'remember')
    return { verb: 'help', words: '', mistake: 'No run took this note up. Give the command outside the thread.' };
  if (COMMANDS[verb].sidePass)
    return {
      verb: 'help',
      words: '',
      mistake: `\`${verb}\` does not work in a review thread. Give it in a comment of its own.`,
    };
  return verb === 'dismiss' && !NAMES_A_FINDING.test(words) ? { ...command, words: `${finding} ${words}` } : command;
}

/** The unhandled commands, each with its time. `comments` are those on the issue and the pull request. */
export function threadCommandsOf(
  { handled, work: { pull } }: Ledger,
  threads: FindingThread[],
  comments: Comment[],
  wording: Wording,
): { at: string; id: number; command: Command }[] {
  if (!pull) return [];
  // One that is older than a handled comment was given to an earlier release, or to a ledger that is now gone.
  const handledTimes = comments.filter(({ id }) => id <= handled.comment).map(({ createdAt }) => Date.parse(createdAt));
  const since = Math.max(0, ...handledTimes);
  return threads.flatMap((thread) =>
    thread.posts.flatMap(({ id, by, from, body, edited, createdAt: at }) => {
      const parsed = from === 'maintainer' && parseCommand(body);
      if (!parsed || handled.replies?.includes(id) || isAnsweredIn(thread, id)) return [];
      // Later comments may be handled while a `remember` is left to its own run, so their times say nothing about it.
      const hasOwnRun = parsed.verb === 'remember' && wording.startsByItself;
      if (hasOwnRun ? Date.now() - Date.parse(at) < TIME_FOR_OWN_RUN_MS : Date.parse(at) < since) return [];
      const source = {
        by,
        evidence: { kind: 'reply', id },
        thread: pullThread(pull.number),
        reviewThread: thread.id,
      } as const;
      return {
        at,
        id,
        command: { ...(edited ? EDITED_COMMAND : inThread(parsed, thread.finding, wording)), ...source },
      };
    }),
  );
}
