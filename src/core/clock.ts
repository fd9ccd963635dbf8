import { setTimeout as sleep } from 'node:timers/promises';

/** Timers. Every wait for GitHub or a model uses these, so that a test can skip hours at once. */
export const clock = {
  /** Sleeps. If the signal is aborted, it rejects with the signal's reason. */
  async pause(milliseconds: number, signal?: AbortSignal): Promise<void> {
    await sleep(milliseconds, undefined, { signal }).catch(() => signal?.throwIfAborted());
  },
  /** Calls back after a delay, without keeping the process alive. */
  alarm(milliseconds: number, callback: () => void): void {
    setTimeout(callback, milliseconds).unref();
  },
};

/** A point in this process's life, for telling which of two events came first. The system's clock does not affect it. */
export type Moment = number;
export const moment = (): Moment => performance.now();

/** The pauses between tries of a request that got no answer or a server error. */
export const RETRY_PAUSES_MS: readonly number[] = [1_000, 4_000, 9_000];

const LAG_PAUSES_MS = [500, 1_500, 3_000, 5_000];

/**
 * Repeats a read while its answer looks out of date, because GitHub's reads can lag its writes. After the last try it
 * returns that answer anyway.
 */
export async function readUntilFresh<T>(
  read: () => Promise<T>,
  looksStale: (answer: T) => boolean | Promise<boolean>,
): Promise<T> {
  return rereadUntilFresh(await read(), read, looksStale);
}

/** The same, when there is a first answer already. */
export async function rereadUntilFresh<T>(
  first: T,
  read: () => Promise<T>,
  looksStale: (answer: T) => boolean | Promise<boolean>,
): Promise<T> {
  let answer = first;
  for (const pause of LAG_PAUSES_MS) {
    if (!(await looksStale(answer))) break;
    await clock.pause(pause);
    answer = await read();
  }
  return answer;
}
