import { expect, onTestFinished, test, vi } from 'vitest';
import { withProgressNotes } from '../../../../src/workspace/commands/long-command.ts';

test.each([
  [9, []],
  [
    135,
    [...['10s', '30s', '1m', '2m'].map((time) => `the setup is still running after ${time}`), 'the setup took 2m 15s'],
  ],
])('a command of %i seconds says how long it has been running', async (seconds, expected) => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const notes: string[] = [];
  const running = new Promise((resolve) => setTimeout(resolve, seconds * 1000));
  const ended = withProgressNotes('the setup', (line) => notes.push(line), running);
  await vi.advanceTimersByTimeAsync(600_000);
  await ended;
  expect(notes).toEqual(expected);
});
