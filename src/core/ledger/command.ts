// Parses `/fix-issue` comments.

import type { Thread } from '../thread.js';
import { COMMANDS, VERBS, type Verb } from './command-table.js';
import type { Evidence } from './ledger.js';

export const MAX_COMMAND_LENGTH = 4000;

export interface ParsedCommand {
  verb: Verb;
  /** The free text after the verb and its options. */
  words: string;
  base?: string;
  budget?: number;
  /** The command says that the issue is not a vulnerability. */
  cleared?: boolean;
  /** Which item of an umbrella: `all`, a position in its list, or `#` and an issue's number. */
  item?: string;
  /** Why the comment could not be understood. The verb is then `help`. */
  mistake?: string;
}

/** A maintainer's command, from a comment, the label, a review or the command line. */
export interface Command extends ParsedCommand {
  by: string;
  /** Where the command can be read again. Null for the label. */
  evidence: Evidence | null;
  /** The issue or pull request that the comment is on. */
  thread?: Thread;
  /** The finding's thread, if the comment is in one. */
  reviewThread?: string;
}

// A command must open the comment. Four spaces of indentation would make it a code block.
const OPENING = /^\uFEFF?(?:[ \t]*\n)* {0,3}\/fix-issue(?=\s|$)/i;
const MAIL_FOOTER = /^(?:-- ?$|—$|_{8,}|-+ ?Original Message|On (?:.*\n)?.*wrote:$|Sent from my |Get Outlook for )/im;
const OPTION = /^(?:--(base|budget)[ =]+|(base|budget) *[=:] *|(budget) +(?=\$?\d)|(?=\$\d))(\S+)\s*/i;
const ITEM = /^item=(\S*)\s*/i;

/** Parses the command that opens a comment. Undefined for an ordinary comment. */
export function parseCommand(body: string): ParsedCommand | undefined {
  const comment = body
    .slice(0, 20 * MAX_COMMAND_LENGTH)
    .replace(/\r\n?/g, '\n')
    .replaceAll('\u00a0', ' ');
  const opening = OPENING.exec(comment);
  if (!opening) return undefined;
  let rest = (comment.slice(opening[0].length).split(MAIL_FOOTER)[0] ?? '').replace(/^[ \t]+/, '');

  let verb: Verb = 'continue';
  const first = /^\S+/.exec(rest)?.[0];
  if (first && !OPTION.test(rest) && !ITEM.test(rest)) {
    const named = VERBS.find((known) => known === first.toLowerCase().replace(/[.,:;!]+$/, ''));
    if (!named) {
      const hint = /[?？؟]/.test(rest) ? ' For an answer to a question, begin it with `/fix-issue ask`.' : '';
      return invalidCommand(`\`${first.slice(0, 40).replaceAll('`', '')}\` is not a command.${hint}`);
    }
    verb = named;
    rest = rest.slice(first.length);
  }

  const command: ParsedCommand = { verb, words: rest.trim() };
  // After a verb that takes free text, "$5" is more likely part of that text than a budget.
  const isOption = (words: string): boolean => COMMANDS[verb].takesOptions && (verb === 'continue' || words[0] !== '$');
  while (isOption(command.words)) {
    const item = ITEM.exec(command.words);
    if (item) {
      command.item = parseItemOption(item[1] ?? '');
      if (!command.item) return invalidCommand(INVALID_ITEM);
      command.words = command.words.slice(item[0].length);
      continue;
    }
    const option = OPTION.exec(command.words);
    if (!option) break;
    const value = (option[4] ?? '').replace(/^`(.+)`$/, '$1');
    if ((option[1] ?? option[2])?.toLowerCase() === 'base') command.base = value;
    else if (/^\$?\d+(\.\d+)?$/.test(value)) command.budget = Number(value.replace('$', ''));
    else return invalidCommand('The budget must be a number of dollars, such as `budget=30`.');
    command.words = command.words.slice(option[0].length);
  }
  if (/^not a vulnerability\b/i.test(command.words)) command.cleared = true;
  if (command.words.length > MAX_COMMAND_LENGTH) {
    return invalidCommand(
      `A command may hold at most ${MAX_COMMAND_LENGTH} characters. Put the rest in a comment of its own.`,
    );
  }
  return command;
}

export const INVALID_ITEM = 'The item must be `all`, a place in the list such as `2`, or an issue such as `#12`.';

export function parseItemOption(text: string): string | undefined {
  return /^(?:all|#?[1-9]\d{0,8})$/.exec(text.toLowerCase().replace(/[.,;]$/, ''))?.[0];
}

function invalidCommand(mistake: string): ParsedCommand {
  return { verb: 'help', words: '', mistake };
}
