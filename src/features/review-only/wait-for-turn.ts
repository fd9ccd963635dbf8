import type { Services } from '../../context/context.js';
import { clock } from '../../core/clock.js';
import { type IssueState, readIssueState } from '../../state/issue-state.js';
import type { Trigger } from '../../state/trigger.js';

/** Less than the time-out of the job that waits. */
const PATIENCE_MS = 70 * 60_000;
const LONGEST_PAUSE_MS = 30_000;

/** Reads the book again and again, for as long as the condition holds and patience lasts. */
export async function waitWhile(
  { forge, signal }: Services,
  first: IssueState,
  holds: (state: IssueState) => Promise<boolean>,
): Promise<IssueState> {
  const until = Date.now() + PATIENCE_MS;
  let state = first;
  for (let pause = 5_000; Date.now() < until && (await holds(state)); pause = Math.min(pause * 2, LONGEST_PAUSE_MS)) {
    await clock.pause(pause, signal);
    state = await readIssueState(forge, state.issue.number, { polling: true });
  }
  // The owner may have saved its work and ended just after the book was read, and a wait outdates the settings.
  return state.ledger?.owner || state !== first ? readIssueState(forge, state.issue.number, { settings: true }) : state;
}

export async function isAtWork({ forge, run }: Services, { ledger }: IssueState): Promise<boolean> {
  const owner = ledger?.owner;
  if (!owner || owner.id === run.id || owner.expires !== null) return false;
  const { live, attempt } = await forge.runState(owner.id);
  return live && attempt === owner.attempt;
}

/** A run that only reviews cannot start the next pass, so a run that meets one waits in place of leaving. */
export async function awaitTurn(services: Services, first: IssueState, { comment }: Trigger): Promise<IssueState> {
  if (!first.ledger?.owner?.reviewOnly || services.mode.kind === 'terminal') return first;
  return waitWhile(services, first, async (state) => {
    const { ledger } = state;
    if (!ledger?.owner?.reviewOnly) return false;
    // With both workflows, one comment starts two runs.
    const isTaken = comment !== undefined && comment <= ledger.handled.comment && ledger.work.request?.done !== false;
    return !isTaken && isAtWork(services, state);
  });
}
