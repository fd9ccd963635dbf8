// How a terminal words commands: as flags of `fix-issue run`.
import { COMMANDS, ownFlagOf, type Verb } from '../core/ledger/command-table.js';
import type { SuggestedCommand, Wording } from '../core/wording.js';

/** The flag that gives a command, if any does. */
function flagName(verb: Verb): string | undefined {
  const { flag } = COMMANDS[verb];
  return typeof flag === 'string' ? flag : ownFlagOf(verb) && `--${verb}`;
}

/** Commands such as `review` and `dismiss` have no flag, so they can only be given on the forge. */
const isForTerminal = ({ verb = 'continue' }: SuggestedCommand): boolean =>
  verb === 'continue' || flagName(verb) !== undefined;

/** Undefined for a command that only carries on. */
function flagFor({ verb = 'continue', budget, base, item, cleared, words }: SuggestedCommand): string | undefined {
  const option = Object.entries({ budget, base, item }).find(([, value]) => value !== undefined);
  if (option) return `--${option.join(' ')}`;
  if (cleared) return '--not-a-vulnerability';
  return flagName(verb) && [flagName(verb), words].filter(Boolean).join(' ');
}

/** Repeating `--plan` or `--restart` would throw away the very work that is to be carried on. */
function runAgain(flag: string | undefined, used: string | undefined): string {
  if (!used || (used === flagName('diagnose') && !flag) || flag?.split(' ')[0] === used)
    return flag ? `run again with \`${flag}\`` : 'run the same command again';
  return flag ? `run again with \`${flag}\` in place of \`${used}\`` : `run again without \`${used}\``;
}

/** `onForge` words what has no flag, and `used` is the command that this run was given. */
export function terminalWording(onForge: Wording, used: Verb = 'continue'): Wording {
  return {
    ...onForge,
    name: (command) => (isForTerminal(command) ? `\`${flagFor(command) ?? 'fix-issue run'}\`` : onForge.name(command)),
    instruction: (command) =>
      isForTerminal(command) ? runAgain(flagFor(command), flagName(used)) : onForge.instruction(command),
  };
}

/** For a side pass, such as `fix-issue triage ISSUE`. Each has a subcommand, and starting the work takes `run`. */
export function sidePassWording(onForge: Wording, issue: string): Wording {
  const usual = terminalWording(onForge);
  return {
    ...usual,
    instruction(command) {
      const isOwnSubcommand = command.verb === undefined || COMMANDS[command.verb].sidePass !== undefined;
      return isOwnSubcommand ? `run \`fix-issue ${command.verb ?? 'run'} ${issue}\`` : usual.instruction(command);
    },
  };
}
