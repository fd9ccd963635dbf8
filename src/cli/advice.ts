import type { Verb } from '../core/ledger/command.js';

/** What a run was asked, as far as it changes the advice for the next. */
export interface Occasion {
  verb?: Verb;
}

const FLAGS: Record<string, string> = {
  approve: '--approve',
  diagnose: '--diagnose',
  plan: '--plan',
  fix: '--fix',
  restart: '--restart',
  code: '--restart',
};

const COMMAND =
  /(?:([Cc])omment )?`\/fix-issue(?: (?!base=|item=)(\w+))?(?: (budget|base|item)=([^`]+)| (yes|again))?`/g;

/** Advice is written for GitHub. At a terminal, each command is a flag. */
export function forTerminal(advice: string, { verb = 'continue' }: Occasion = {}): string {
  return advice.replace(
    COMMAND,
    (_whole, initial: string | undefined, next = '', option?: string, value?: string, word?: string) => {
      const flag = option ? `--${option} ${value}` : word ? `${FLAGS[next]} ${word}` : FLAGS[next];
      if (!initial) return `\`${flag ?? 'fix-issue run'}\``;
      return `${initial === 'C' ? 'R' : 'r'}un ${again(flag, FLAGS[verb])}`;
    },
  );
}

/** Repeating `--plan` or `--restart` would throw away the very work that is to be carried on. */
function again(flag: string | undefined, used: string | undefined): string {
  if (!used || (used === '--diagnose' && !flag) || flag?.startsWith(used))
    return flag ? `again with \`${flag}\`` : 'the same command again';
  return flag ? `again with \`${flag}\` in place of \`${used}\`` : `again without \`${used}\``;
}
