import { setImmediate as nextTurn } from 'node:timers/promises';

/**
 * Returns the result of `work`, or throws the cancellation if there was one. Ctrl-C also reaches the sandbox's helper
 * processes, so a cancelled command can end with any error or exit code.
 */
export async function unlessCancelled<T>(signal: AbortSignal, work: Promise<T>): Promise<T> {
  await work.catch(() => undefined);
  // Wait two turns of the event loop, so that the handler of a signal that has just arrived has run.
  await nextTurn();
  await nextTurn();
  signal.throwIfAborted();
  return work;
}
