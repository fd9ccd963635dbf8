// What a maintainer's `/fix-issue fix` allows when there is no approved plan: pushes for that fix, and for what its own
// reviews and CI then find. It is not consent for anything later.

import type { CiState } from '../ci/record.js';
import type { Config } from '../config/config.js';
import type { Work } from './ledger.js';
import { isClean } from './work.js';

export function requestAllowsPush({ request }: Pick<Work, 'request'>): boolean {
  return request !== null && !(request.done && request.ended);
}

/** Ends the request. A fix that has not been made yet is still made, but no further rounds follow. */
export function withRequestEnded(work: Work): Work {
  return work.request ? { ...work, request: { ...work.request, ended: true } } : work;
}

/** Ends the request once the fix is made, its head is clean and CI has finished. Called when the work goes idle. */
export function withRequestEndedIfSettled(work: Work, ci: CiState | undefined, config: Config): Work {
  const isSettled = work.request?.done && isClean(work, config) && ci !== 'pending' && ci !== 'held';
  return isSettled ? withRequestEnded(work) : work;
}
