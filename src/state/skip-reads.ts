import { ciOf } from '../core/ledger/ci-state.js';
import type { Situation } from '../core/ledger/situation.js';
import { isClean } from '../core/ledger/work.js';

/** What a survey may leave unread, because no answer could change its next step. */

/** Gives what is known at the first call, and reads at every other. */
export function knownOr<T>(known: T | undefined, read: () => Promise<T>): () => Promise<T> {
  let first = known;
  return async () => {
    const answer = first ?? (await read());
    first = undefined;
    return answer;
  };
}

/** A clean head that can only wait or be marked ready. An approval allows pushes, and none can come of this. */
export function isOnlyAwaitingCi(situation: Omit<Situation, 'approvalHolds'>): boolean {
  const { ledger, config, commands, branch, pull } = situation;
  const { work } = ledger;
  if (commands.length > 0 || pull?.state !== 'open' || pull.conflicted || branch?.head !== work.head) return false;
  const isPushDue = work.kept !== null || work.request?.done === false || Boolean(work.delegation);
  return !isPushDue && isClean(work, config) && ciOf(work, situation)?.state !== 'red';
}
