// The flags of `fix-issue run` that give a command, made from the command table.
import { type Command, Option } from 'commander';
import { ownFlagOf, VERBS, type Verb } from '../../core/ledger/command-table.js';

/** What commander has parsed: a flag's text, or true if it came without. */
export type CommandFlags = Partial<Record<Verb, string | boolean>>;

export function addCommandFlags(run: Command): Command {
  for (const verb of VERBS) {
    const flag = ownFlagOf(verb);
    if (flag)
      run.addOption(new Option(`--${verb} ${flag.argument ?? ''}`.trim(), flag.help).conflicts(flag.conflicts ?? []));
  }
  return run;
}

/** Returns the command that the flags give. Without one, the work is started or resumed. */
export function commandFromFlags(flags: CommandFlags): { verb: Verb; words: string } {
  const given = VERBS.filter((verb) => ownFlagOf(verb) && flags[verb] !== undefined);
  const words = given.map((verb) => flags[verb]).find((value) => typeof value === 'string');
  return { verb: given.at(-1) ?? 'continue', words: words ?? '' };
}
