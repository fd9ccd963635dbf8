// What a run does when another run owns the ledger.

import { requireEngine, runUrlOf, type Services } from '../context/context.js';
import type { Command } from '../core/ledger/command.js';
import { COMMANDS } from '../core/ledger/command-table.js';
import type { Ledger } from '../core/ledger/ledger.js';
import { PASSES } from '../core/ledger/pass-table.js';
import { Stop } from '../core/stop.js';
import { readCommands, replyToCommands } from './commands.js';
import { readFindingThreads } from './finding-threads.js';
import type { IssueState } from './issue-state.js';
import { hasStartLabel, readAllComments } from './survey.js';

export const BUSY_NOTE = 'Another run is working on this, and will look again before it ends.';

const alwaysCancels = ({ verb }: Command): boolean => COMMANDS[verb].cancelsRun === 'always';

/**
 * Whether someone has called off the work in progress, by closing the issue, removing the label or giving a command.
 */
export function isWorkCancelled(state: IssueState, ledger: Ledger, commands: Command[]): boolean {
  const { work } = ledger;
  const cancels = (command: Command): boolean =>
    alwaysCancels(command) || (!work.pull && COMMANDS[command.verb].cancelsRun === 'before-pull');
  return !state.issue.open || (work.labelled && !hasStartLabel(state.issue.labels, ledger)) || commands.some(cancels);
}

/** Whether the ledger is owned by another workflow run that is still running. */
export async function isOwnerRunning({ engine, run }: Services, owner: Ledger['owner'] | undefined): Promise<boolean> {
  if (!engine || !owner || owner.id === run.id || owner.expires !== null) return false;
  const { live, attempt } = await engine.readRunState(owner.id);
  return live && attempt === owner.attempt;
}

/** Whether another run, in a workflow or at a terminal, still holds its claim on the ledger. */
export async function isBusy(
  services: Services,
  state: IssueState,
  ledger: Ledger,
  ownCommand: Command | undefined,
): Promise<boolean> {
  const { forge, run } = services;
  const { owner, work } = ledger;
  if (!owner || owner.id === run.id) return false;
  if (owner.expires === null) return isOwnerRunning(services, owner);
  // A terminal run may have died long ago, so a maintainer's command takes over from it. If it is still running, it
  // stops at its next write.
  if (ownCommand || Date.now() >= owner.expires) return false;
  const { commands } = await readCommands(forge, ledger, await readAllComments(forge, state, work), []);
  return commands.every(({ verb }) => verb === 'help');
}

/**
 * Responds without writing the ledger, which another run owns. It refuses the commands that can be refused at once,
 * cancels the owner if the work was called off, and leaves the other commands for the owner's `finalize`.
 */
export async function respondWhileBusy(services: Services, state: IssueState, ledger: Ledger): Promise<string> {
  const { forge, mode } = services;
  const { owner, work } = ledger;
  if (mode.kind === 'terminal') {
    const cause = `A workflow run is working on this now: ${runUrlOf(services, owner?.id ?? '')}`;
    throw new Stop('usage', cause, 'Wait for it to end, or cancel it.');
  }
  const comments = await readAllComments(forge, state, work);
  const { commands } = await readCommands(forge, ledger, comments, [], await readFindingThreads(forge, work));
  await replyToCommands(
    services,
    commands.map((command) => ({ command, refusal: COMMANDS[command.verb].refuseAtOnce?.(work, command) })),
  );
  const isCancelled =
    owner && PASSES[owner.pass].isAfterWork ? commands.some(alwaysCancels) : isWorkCancelled(state, ledger, commands);
  if (!owner || !isCancelled) return BUSY_NOTE;
  if (owner.expires === null) await requireEngine(services).cancelRun(owner.id);
  return 'The active run has been told to stop.';
}
