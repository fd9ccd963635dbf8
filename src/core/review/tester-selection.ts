// Whether the tester is among a review's lenses.

import type { Config } from '../config/config.js';
import type { ReviewOrder } from '../results/index.js';
import { TESTER } from './lenses.js';

type Settings = Pick<Config, 'review' | 'tester'>;

/** By default the tester works only on our own pull requests. */
export function isTesterConfigured({ review, tester }: Settings, { ours }: { ours: boolean }): boolean {
  return review.includes(TESTER) && (ours || tester === 'all');
}

export function hasTester({ lenses, tester }: Pick<ReviewOrder, 'lenses' | 'tester'>, config: Settings): boolean {
  if (lenses) return lenses.some((name) => name.toLowerCase() === TESTER);
  return isTesterConfigured(config, { ours: tester?.ours === true });
}

/** Whether the tester is likely to be paid in this review, so that the other lenses must leave it a share. */
export function isTesterToBePaid(order: ReviewOrder, config: Settings): boolean {
  const { issue, suite, state } = order.tester ?? {};
  return hasTester(order, config) && Boolean(order.exam && issue) && !suite && !state?.noTestsBecause;
}
