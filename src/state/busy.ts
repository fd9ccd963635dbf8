import type { Services } from '../context/context.js';
import { NOT_AT_THIS_GATE } from '../core/ledger/apply-command.js';
import type { Command } from '../core/ledger/command.js';
import type { Ledger } from '../core/ledger/ledger.js';
import { Stop } from '../core/stop.js';
import { readCommands, replyToCommands } from './commands.js';
import type { IssueState } from './issue-state.js';
import { hasLabel, threadsOf } from './survey.js';

const REPLACES_THE_PLAN = ['plan', 'reject', 'restart'];

/** Whether people have withdrawn the work that is under way. */
export function isWithdrawn(state: IssueState, ledger: Ledger, commands: Command[]): boolean {
  const { work } = ledger;
  const withdraws = ({ verb }: Command): boolean => verb === 'stop' || (!work.pull && REPLACES_THE_PLAN.includes(verb));
  return !state.issue.open || (work.labelled && !hasLabel(state.issue.labels, ledger)) || commands.some(withdraws);
}

export async function isBusy(
  { forge, run }: Services,
  state: IssueState,
  ledger: Ledger,
  given: Command | undefined,
): Promise<boolean> {
  const { owner, work } = ledger;
  if (!owner || owner.id === run.id) return false;
  if (owner.expires === null) {
    const { live, attempt } = await forge.runState(owner.id);
    return live && attempt === owner.attempt;
  }
  // A terminal may be long dead, so a writer's command takes over from it. If it lives, it stops at its next write.
  if (given || Date.now() >= owner.expires) return false;
  const { commands } = await readCommands(forge, ledger, await threadsOf(forge, state, work), []);
  return commands.every(({ verb }) => verb === 'help');
}

/**
 * Another run owns the ledger, so this one may not write it. It answers what it can, cancels the owner if the work
 * was withdrawn, and leaves the commands for the owner's `finalize`.
 */
export async function whileBusy(services: Services, state: IssueState, ledger: Ledger): Promise<string> {
  const { forge, mode } = services;
  const { owner, work } = ledger;
  if (mode.kind === 'terminal') {
    const cause = `A workflow run is working on this now: ${forge.runUrl(owner?.id ?? '')}`;
    throw new Stop('usage', cause, 'Wait for it to end, or cancel it.');
  }
  const { commands } = await readCommands(forge, ledger, await threadsOf(forge, state, work), []);
  const refusalOf = (command: Command): string | undefined => {
    if (command.verb === 'help') return command.mistake ?? '';
    return command.verb === 'approve' && work.plan?.gate === 'environment' ? NOT_AT_THIS_GATE : undefined;
  };
  await replyToCommands(
    services,
    commands.map((command) => ({ command, refusal: refusalOf(command) })),
  );
  // A retro mostly begins with the merge that closes the issue.
  const withdrawn =
    owner?.pass === 'retro' ? commands.some(({ verb }) => verb === 'stop') : isWithdrawn(state, ledger, commands);
  if (!owner || !withdrawn) return 'Another run is at work, and will look again before it ends.';
  if (owner.expires === null) await forge.cancelRun(owner.id);
  return 'The run at work has been told to stop.';
}
