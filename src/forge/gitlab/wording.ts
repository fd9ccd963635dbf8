// How text that is posted on GitLab names commands. Nothing runs by itself there, so each instruction has the command
// line that a person must run.
import { flagFor, worksAtTerminal } from '../../core/ledger/command-flags.js';
import { COMMANDS } from '../../core/ledger/command-table.js';
import { commentFor, type SuggestedCommand, type Wording } from '../../core/wording.js';

const span = (...words: (string | undefined)[]): string => `\`${words.filter(Boolean).join(' ')}\``;

/** `target` is the argument that names the issue or merge request. */
function wordingFor(target: string): Wording {
  /** Undefined for a command that can only be given in a comment. */
  function commandLine(command: SuggestedCommand): string | undefined {
    const { verb = 'continue' } = command;
    if (COMMANDS[verb].sidePass) return span('fix-issue', verb, target, command.words);
    if (!worksAtTerminal(command)) return undefined;
    return span('fix-issue run', target, flagFor(command));
  }

  return {
    name: (command) => commandLine(command) ?? commentFor(command),
    instruction(command) {
      const line = commandLine(command);
      return line ? `run ${line}` : `comment ${commentFor(command)} and run ${commandLine({})}`;
    },
    pullRequest: 'merge request',
    forge: 'GitLab',
    folder: '.gitlab',
    ci: 'pipelines',
    startsByItself: false,
    // Without the quotes, a shell would look `!7` up in its history.
    about: ({ kind, number }) => wordingFor(kind === 'pull' ? `'!${number}'` : `${number}`),
  };
}

export const GITLAB_WORDING = wordingFor('ISSUE');
