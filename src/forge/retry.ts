// Retries a forge's requests, and waits out its rate limits.
import { clock, RETRY_PAUSES_MS, readUntilFresh } from '../core/clock.js';
import { Stop } from '../core/stop.js';

type Headers = Record<string, string | number | undefined>;

/** A failure that may go away on a retry. Its message is shown if it does not. */
export class TransientError extends Stop {
  constructor(cause: string, remedy = 'Nothing is lost. Try again.') {
    super('forge', cause, remedy);
  }
}

/**
 * The forge rejected a request without processing it. It has no status, so that no caller mistakes it for "forbidden"
 * or "not found".
 */
export class RateLimit extends Error {
  constructor(readonly headers: Headers) {
    super('rate limit');
  }
}

/** How to report a long wait, and the signal that cancels it. */
export interface Waiting {
  signal: AbortSignal;
  note(line: string): void;
}

/** Long enough to wait out the hourly limit once. The jobs' timeouts leave room for that. */
const MAX_TOTAL_WAIT_MS = 65 * 60_000;
const MAX_RATE_LIMIT_RETRIES = 6;
/** A pause this short is not cancelled. A cancelled job has ten seconds to save its work, and can spare this much. */
const SHORT_PAUSE_MS = 1_000;

/**
 * Follows GitHub's advice: wait for `retry-after`, else for the reset if no requests remain, else for a minute that
 * doubles each time. That suits GitLab too, whose limits count by the minute, and some of which send no header.
 */
function timeToWait({ headers }: RateLimit, earlierWaits: number): number {
  const backOff = 60_000 * 2 ** earlierWaits;
  const retryAfter = Number(headers['retry-after']) * 1000;
  // Back off on repeats: a secondary limit can last an hour, however short each `retry-after` is.
  if (retryAfter >= 0) return Math.max(retryAfter, earlierWaits > 0 ? backOff : SHORT_PAUSE_MS);
  const reset = Number(headers['x-ratelimit-reset']) * 1000;
  if (headers['x-ratelimit-remaining'] === '0' && reset > 0) return Math.max(0, reset - Date.now()) + SHORT_PAUSE_MS;
  return backOff;
}

/** Retries requests and waits out rate limits. The cap on waiting applies to all of a token's requests together. */
export class RetryPolicy {
  #waited = 0;

  constructor(
    private readonly forge: string,
    private readonly waiting: Waiting | undefined,
    private readonly onRateLimitWait?: () => void,
  ) {}

  /** For requests that are harmless to repeat. */
  async repeat<T>(send: () => Promise<T>): Promise<T> {
    for (let tries = 0; ; tries++) {
      try {
        return await this.once(send);
      } catch (error) {
        const pause = RETRY_PAUSES_MS[tries];
        if (!(error instanceof TransientError) || pause === undefined) throw error;
        await this.#pause(pause);
      }
    }
  }

  /**
   * For requests that create something. A lost reply may hide a success, so `find` looks for the result before each
   * retry.
   */
  async create<T>(send: () => Promise<T>, find: () => Promise<T | undefined>): Promise<T> {
    for (let tries = 0; ; tries++) {
      try {
        return await this.once(send);
      } catch (error) {
        if (!(error instanceof TransientError)) throw error;
        const found = await readUntilFresh(find, (made) => made === undefined);
        if (found !== undefined) return found;
        if (tries === RETRY_PAUSES_MS.length) throw error;
      }
    }
  }

  /** Retries only after a rate limit, since such a request cannot have taken effect. */
  async once<T>(send: () => Promise<T>): Promise<T> {
    for (let waits = 0; ; waits++) {
      try {
        return await send();
      } catch (error) {
        if (!(error instanceof RateLimit)) throw error;
        const pause = timeToWait(error, waits);
        const until = `${new Date(Date.now() + Math.min(pause, 86_400_000)).toISOString().slice(11, 19)} UTC`;
        if (waits === MAX_RATE_LIMIT_RETRIES || this.#waited + pause > MAX_TOTAL_WAIT_MS) {
          const cause = `${this.forge}'s rate limit has lasted longer than a job can wait.`;
          throw new Stop('rate-limited', cause, `Nothing is lost. Try again after ${until}.`);
        }
        this.#waited += pause;
        this.onRateLimitWait?.();
        this.waiting?.note(`${this.forge}'s rate limit is reached; waiting until ${until}`);
        await this.#pause(pause);
      }
    }
  }

  #pause(milliseconds: number): Promise<void> {
    return clock.pause(milliseconds, milliseconds > SHORT_PAUSE_MS ? this.waiting?.signal : undefined);
  }
}
