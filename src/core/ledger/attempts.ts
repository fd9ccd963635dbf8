// `attempts` limits how often a change may fail its checks, in `implement` and in `validate` together.

import type { Change, Route } from '../results/index.js';

/**
 * For a change that has just failed `validate`: how many attempts have now failed, if it goes back to the implementer
 * by itself. Undefined if it must wait for a person.
 */
export function failedAttemptsIfRetried({ pass, config, order }: Route, change: Change): number | undefined {
  if (pass !== 'first' && pass !== 'fix') return undefined;
  const failed = Math.max(order?.failedAttempts ?? 0, change.failedAttempts ?? 0) + 1;
  return failed < config.attempts ? failed : undefined;
}
