import { clock, RETRY_PAUSES_MS, readUntilFresh } from '../../core/clock.js';
import { Stop } from '../../core/stop.js';

type Headers = Record<string, string | number | undefined>;

/** A request that failed in a way that may pass. Its message is for when it does not. */
export class TransientError extends Stop {
  constructor(cause: string, remedy = 'Nothing is lost. Try again.') {
    super('forge', cause, remedy);
  }
}

/** GitHub turned a request away unread. It is no `Refusal`, so that nobody takes it for "forbidden" or "unknown". */
export class RateLimit extends Error {
  constructor(readonly headers: Headers) {
    super('rate limit');
  }
}

export function isRateLimit(status: number, said: string, headers: Headers): boolean {
  if (status !== 403) return status === 429;
  return /rate limit/i.test(said) || 'retry-after' in headers || headers['x-ratelimit-remaining'] === '0';
}

/** Who hears of a long wait, and what ends it early. */
export interface Waiting {
  signal: AbortSignal;
  note(line: string): void;
}

/** The hourly limit can be waited out once. The jobs' time-outs leave room for that. */
const PATIENCE_MS = 65 * 60_000;
const MAX_LIMITS = 6;
/** A cancelled job has ten seconds in which to save its work, and can spare this much. */
const BRIEF_MS = 1_000;

/** As GitHub asks: by `retry-after`, else until the reset if nothing remains, else a minute, and longer each time. */
function timeToWait({ headers }: RateLimit, earlier: number): number {
  const backOff = 60_000 * 2 ** earlier;
  const told = Number(headers['retry-after']) * 1000;
  // A secondary limit can last an hour, however soon each refusal says to come back.
  if (told >= 0) return Math.max(told, earlier > 0 ? backOff : BRIEF_MS);
  const reset = Number(headers['x-ratelimit-reset']) * 1000;
  if (headers['x-ratelimit-remaining'] === '0' && reset > 0) return Math.max(0, reset - Date.now()) + BRIEF_MS;
  return backOff;
}

/** Tries a request until it is answered, within bounds that hold for a token's requests together. */
export class RetryPolicy {
  #waited = 0;

  constructor(
    private readonly waiting: Waiting | undefined,
    private readonly onHoldUp?: () => void,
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

  /** A lost reply may hide a success, so what was to be made is looked for before it is made again. */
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

  /** Sends again only what a rate limit turned away, which cannot have taken effect. */
  async once<T>(send: () => Promise<T>): Promise<T> {
    for (let limits = 0; ; limits++) {
      try {
        return await send();
      } catch (error) {
        if (!(error instanceof RateLimit)) throw error;
        const pause = timeToWait(error, limits);
        const until = `${new Date(Date.now() + Math.min(pause, 86_400_000)).toISOString().slice(11, 19)} UTC`;
        if (limits === MAX_LIMITS || this.#waited + pause > PATIENCE_MS) {
          const cause = "GitHub's rate limit has lasted longer than a job can wait.";
          throw new Stop('rate-limited', cause, `Nothing is lost. Try again after ${until}.`);
        }
        this.#waited += pause;
        this.onHoldUp?.();
        this.waiting?.note(`GitHub's rate limit is reached; waiting until ${until}`);
        await this.#pause(pause);
      }
    }
  }

  #pause(milliseconds: number): Promise<void> {
    return clock.pause(milliseconds, milliseconds > BRIEF_MS ? this.waiting?.signal : undefined);
  }
}
