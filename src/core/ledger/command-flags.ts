// Which flag of `fix-issue run` gives a command.
import type { SuggestedCommand } from '../wording.js';
import { COMMANDS, ownFlagOf, type Verb } from './command-table.js';

/** The flag that gives a command, if any does. */
export function flagName(verb: Verb): string | undefined {
  const { flag } = COMMANDS[verb];
  return typeof flag === 'string' ? flag : ownFlagOf(verb) && `--${verb}`;
}

/** Commands such as `review` and `dismiss` have no flag, so they can only be given on the forge. */
export const worksAtTerminal = ({ verb = 'continue' }: SuggestedCommand): boolean =>
  verb === 'continue' || flagName(verb) !== undefined;

/** The flag and value that give a command. Undefined for one that only resumes. */
export function flagFor({
  verb = 'continue',
  budget,
  base,
  item,
  cleared,
  words,
}: SuggestedCommand): string | undefined {
  const option = Object.entries({ budget, base, item }).find(([, value]) => value !== undefined);
  if (option) return `--${option.join(' ')}`;
  if (cleared) return '--not-a-vulnerability';
  return flagName(verb) && [flagName(verb), words].filter(Boolean).join(' ');
}
