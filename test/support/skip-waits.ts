// Lets the product's waits pass at once, for one test. The date moves on as if they had been waited out.
import { setImmediate as nextTurn } from 'node:timers/promises';
import { onTestFinished } from 'vitest';
import { clock } from '../../src/core/clock.ts';

let current: number[] | undefined;

/** Returns the list to which each wait is added, in milliseconds. */
export function skipWaits(): number[] {
  if (current) return current;
  const [{ pause, alarm }, { now }] = [clock, Date];
  const waits: number[] = [];
  const alarms = new Set<{ at: number; ring: () => void }>();
  let skipped = 0;
  current = waits;
  Date.now = () => now() + skipped;
  clock.pause = async (milliseconds, signal) => {
    signal?.throwIfAborted();
    waits.push(milliseconds);
    skipped += milliseconds;
    for (const due of alarms) if (due.at <= Date.now() && alarms.delete(due)) due.ring();
    await nextTurn();
    signal?.throwIfAborted();
  };
  clock.alarm = (milliseconds, ring) => {
    alarms.add({ at: Date.now() + milliseconds, ring });
    alarm(milliseconds, ring);
  };
  onTestFinished(() => {
    [clock.pause, clock.alarm, Date.now, current] = [pause, alarm, now, undefined];
  });
  return waits;
}
