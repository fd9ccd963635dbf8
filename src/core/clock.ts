import { setTimeout as sleep } from 'node:timers/promises';

/** Every wait for GitHub or a model goes through here, so that a test can let hours pass at once. */
export const clock = {
  /** Rejects with the signal's reason. */
  async pause(milliseconds: number, signal?: AbortSignal): Promise<void> {
    await sleep(milliseconds, undefined, { signal }).catch(() => signal?.throwIfAborted());
  },
  /** Does not keep the process alive. */
  alarm(milliseconds: number, ring: () => void): void {
    setTimeout(ring, milliseconds).unref();
  },
};

/** Between the tries of a request that got no answer, or a server's error. */
export const RETRY_PAUSES_MS: readonly number[] = [1_000, 4_000, 9_000];

const LAG_PAUSES_MS = [500, 1_500, 3_000, 5_000];

/** GitHub's reads can lag its writes. This reads again while the answer looks out of date, and then believes it. */
export async function readUntilFresh<T>(
  read: () => Promise<T>,
  looksStale: (answer: T) => boolean | Promise<boolean>,
): Promise<T> {
  let answer = await read();
  for (const pause of LAG_PAUSES_MS) {
    if (!(await looksStale(answer))) break;
    await clock.pause(pause);
    answer = await read();
  }
  return answer;
}
