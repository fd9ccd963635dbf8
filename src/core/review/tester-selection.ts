// Whether the tester is among a review's lenses.

import type { Config } from '../config/config.js';
import { digestOf } from '../digest.js';
import { issueDigest } from '../plan/plan.js';
import type { ReviewOrder, TesterOrder } from '../results/index.js';
import type { TesterState } from './blind-tests.js';
import { TESTER } from './lenses.js';

/** After this many failures that were paid for, the tester is not asked again. */
export const MAX_TESTER_FAILURES = 2;

type Settings = Pick<Config, 'review' | 'tester'>;

/** By default the tester works only on our own pull requests. */
export function isTesterConfigured({ review, tester }: Settings, { ours }: { ours: boolean }): boolean {
  return review.includes(TESTER) && (ours || tester === 'all');
}

export function hasTester({ lenses, tester }: Pick<ReviewOrder, 'lenses' | 'tester'>, config: Settings): boolean {
  if (lenses) return lenses.some((name) => name.toLowerCase() === TESTER);
  return isTesterConfigured(config, { ours: tester?.ours === true });
}

/** What earlier reviews left of the tester's work. It starts afresh when the issue, criteria or interfaces change. */
export function earlierTesterWork(
  { criteria, interfaces, state, suite }: TesterOrder,
  issue: NonNullable<TesterOrder['issue']>,
): { state: TesterState; suite?: TesterOrder['suite'] } {
  const key = digestOf(issueDigest(issue), JSON.stringify([criteria, interfaces])).slice(0, 16);
  return state?.key === key ? { state, suite } : { state: { key, failures: 0, overruled: [] } };
}

/** Whether the tester is likely to be paid in this review, so that the other lenses must leave it a share. */
export function isTesterToBePaid(order: ReviewOrder, config: Settings): boolean {
  if (!hasTester(order, config) || !order.exam || !order.tester?.issue) return false;
  const { state, suite } = earlierTesterWork(order.tester, order.tester.issue);
  return !suite && !state.noTestsBecause && state.failures < MAX_TESTER_FAILURES;
}
