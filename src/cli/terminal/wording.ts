// How messages at a terminal name commands: as flags of `fix-issue run`.
import { COMMANDS, ownFlagOf, type Verb } from '../../core/ledger/command-table.js';
import type { SuggestedCommand, Wording } from '../../core/wording.js';

/** The flag that gives a command, if any does. */
function flagName(verb: Verb): string | undefined {
  const { flag } = COMMANDS[verb];
  return typeof flag === 'string' ? flag : ownFlagOf(verb) && `--${verb}`;
}

/** Commands such as `review` and `dismiss` have no flag, so they can only be given on the forge. */
const worksAtTerminal = ({ verb = 'continue' }: SuggestedCommand): boolean =>
  verb === 'continue' || flagName(verb) !== undefined;

/** The flag and value that give a command. Undefined for one that only resumes. */
function flagFor({ verb = 'continue', budget, base, item, cleared, words }: SuggestedCommand): string | undefined {
  const option = Object.entries({ budget, base, item }).find(([, value]) => value !== undefined);
  if (option) return `--${option.join(' ')}`;
  if (cleared) return '--not-a-vulnerability';
  return flagName(verb) && [flagName(verb), words].filter(Boolean).join(' ');
}

/**
 * Says how to run again. A flag such as `--plan` or `--restart` must be left out, or it would discard the work to be
 * resumed.
 */
function runAgain(flag: string | undefined, used: string | undefined): string {
  if (!used || (used === flagName('diagnose') && !flag) || flag?.split(' ')[0] === used)
    return flag ? `run again with \`${flag}\`` : 'run the same command again';
  return flag ? `run again with \`${flag}\` in place of \`${used}\`` : `run again without \`${used}\``;
}

/** `onForge` is used for commands that have no flag. `used` is the command that this run was given. */
export function terminalWording(onForge: Wording, used: Verb = 'continue'): Wording {
  return {
    ...onForge,
    name: (command) =>
      worksAtTerminal(command) ? `\`${flagFor(command) ?? 'fix-issue run'}\`` : onForge.name(command),
    instruction: (command) =>
      worksAtTerminal(command) ? runAgain(flagFor(command), flagName(used)) : onForge.instruction(command),
  };
}

/**
 * The wording for a side pass, such as `fix-issue triage ISSUE`. Each side pass has a subcommand, and `run` starts the
 * work.
 */
export function sidePassWording(onForge: Wording, issue: string): Wording {
  const standard = terminalWording(onForge);
  return {
    ...standard,
    instruction(command) {
      const isOwnSubcommand = command.verb === undefined || COMMANDS[command.verb].sidePass !== undefined;
      return isOwnSubcommand ? `run \`fix-issue ${command.verb ?? 'run'} ${issue}\`` : standard.instruction(command);
    },
  };
}
