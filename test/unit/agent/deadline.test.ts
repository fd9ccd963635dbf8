import { expect, onTestFinished, test, vi } from 'vitest';
import { Deadline } from '../../../src/agent/deadline.ts';
import { Stop } from '../../../src/core/stop.ts';

const MINUTE = 60_000;

test.each([
  { limit: 90, setup: 0, ends: 90 },
  { limit: 90, setup: 25, ends: 115 },
  { limit: 10, setup: 25, ends: 35 },
  { limit: 300, setup: 100, ends: 330 },
])('a deadline of $limit minutes, with a setup of $setup, ends after $ends', async ({ limit, setup, ends }) => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const deadline = new Deadline(limit * MINUTE, new Stop('deadline', 'Late.', ''));
  await deadline.pause(() => vi.advanceTimersByTimeAsync(setup * MINUTE));
  await vi.advanceTimersByTimeAsync((ends - setup - 1) * MINUTE);
  expect(deadline.signal.aborted).toBe(false);
  expect(deadline.shareSpent).toBeCloseTo((limit - 1) / limit);
  await vi.advanceTimersByTimeAsync(MINUTE);
  expect(deadline.signal.reason).toMatchObject({ code: 'deadline' });
});
