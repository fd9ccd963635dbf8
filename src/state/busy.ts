import type { Services } from '../context/context.js';
import type { Command } from '../core/ledger/command.js';
import { COMMANDS } from '../core/ledger/command-table.js';
import type { Ledger } from '../core/ledger/ledger.js';
import { PASSES } from '../core/ledger/pass-table.js';
import { Stop } from '../core/stop.js';
import { readCommands, replyToCommands } from './commands.js';
import type { IssueState } from './issue-state.js';
import { hasLabel, threadsOf } from './survey.js';

const alwaysCancels = ({ verb }: Command): boolean => COMMANDS[verb].cancelsRun === 'always';

/** Whether people have withdrawn the work that is under way. */
export function isWithdrawn(state: IssueState, ledger: Ledger, commands: Command[]): boolean {
  const { work } = ledger;
  const withdraws = (command: Command): boolean =>
    alwaysCancels(command) || (!work.pull && COMMANDS[command.verb].cancelsRun === 'before-pull');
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
  await replyToCommands(
    services,
    commands.map((command) => ({ command, refusal: COMMANDS[command.verb].refuseAtOnce?.(work, command) })),
  );
  const withdrawn =
    owner && PASSES[owner.pass].isAfterWork ? commands.some(alwaysCancels) : isWithdrawn(state, ledger, commands);
  if (!owner || !withdrawn) return 'Another run is at work, and will look again before it ends.';
  if (owner.expires === null) await forge.cancelRun(owner.id);
  return 'The run at work has been told to stop.';
}
