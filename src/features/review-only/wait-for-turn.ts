import type { Services } from '../../context/context.js';
import { clock } from '../../core/clock.js';
import { isOwnerRunning } from '../../state/busy.js';
import { type IssueState, readIssueState } from '../../state/issue-state.js';
import type { Trigger } from '../../state/trigger.js';

/** The longest wait. It is shorter than the timeout of the job that waits. */
const MAX_WAIT_MS = 70 * 60_000;
const LONGEST_PAUSE_MS = 30_000;

/** Polls the issue's state while the condition holds, for at most `MAX_WAIT_MS`, and returns the latest state. */
export async function waitWhile(
  { forge, signal }: Services,
  first: IssueState,
  condition: (state: IssueState) => Promise<boolean>,
): Promise<IssueState> {
  const deadline = Date.now() + MAX_WAIT_MS;
  let state = first;
  for (
    let pause = 5_000;
    Date.now() < deadline && (await condition(state));
    pause = Math.min(pause * 2, LONGEST_PAUSE_MS)
  ) {
    await clock.pause(pause, signal);
    state = await readIssueState(forge, state.issue, { polling: true });
  }
  // Read once more: the owner may have saved and ended just after the last read, and the settings may have changed.
  return state.ledger?.owner || state !== first ? readIssueState(forge, state.issue, { settings: true }) : state;
}

/**
 * Waits while a review-only run owns the ledger. Such a run cannot dispatch the next pass, so this run cannot leave its
 * event to the owner as it usually would.
 */
export async function awaitTurn(services: Services, first: IssueState, { comment }: Trigger): Promise<IssueState> {
  if (!first.ledger?.owner?.reviewOnly || services.mode.kind === 'terminal') return first;
  return waitWhile(services, first, async (state) => {
    const { ledger } = state;
    if (!ledger?.owner?.reviewOnly) return false;
    // With both workflows installed, one comment starts two runs. There is no need to wait if the other handled it.
    const isHandled = comment !== undefined && comment <= ledger.handled.comment && ledger.work.request?.done !== false;
    return !isHandled && isOwnerRunning(services, ledger.owner);
  });
}
