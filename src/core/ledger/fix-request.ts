import type { CiState } from '../ci/record.js';
import type { Config } from '../config/config.js';
import type { Work } from './ledger.js';
import { isClean } from './work.js';

/**
 * How far a maintainer's `/fix-issue fix` reaches where no approved plan allows pushes: to that fix, and to what its own
 * reviews and CI then ask for. It is no consent for anything that comes later.
 */

export function requestAllowsPush({ request }: Pick<Work, 'request'>): boolean {
  return request !== null && !(request.done && request.ended);
}

/** A fix that is still to be made is made, but nothing follows from it. */
export function withRequestEnded(work: Work): Work {
  return work.request ? { ...work, request: { ...work.request, ended: true } } : work;
}

/** For work that comes to rest: the fix's rounds are over once its head is clean and CI has had its say. */
export function withRequestEndedIfSettled(work: Work, ci: CiState | undefined, config: Config): Work {
  const isSettled = work.request?.done && isClean(work, config) && ci !== 'pending' && ci !== 'held';
  return isSettled ? withRequestEnded(work) : work;
}
