// How messages at a terminal name commands: as flags of `fix-issue run`.
import { flagFor, flagName, worksAtTerminal } from '../../core/ledger/command-flags.js';
import { COMMANDS, type Verb } from '../../core/ledger/command-table.js';
import type { Wording } from '../../core/wording.js';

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
    instruction(command) {
      if (worksAtTerminal(command)) return runAgain(flagFor(command), flagName(used));
      if (command.verb === 'ask') return 'run `fix-issue ask "QUESTION"`';
      if (onForge.startsByItself || COMMANDS[command.verb ?? 'continue'].sidePass) return onForge.instruction(command);
      return `comment ${onForge.name(command)} and ${runAgain(undefined, flagName(used))}`;
    },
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
