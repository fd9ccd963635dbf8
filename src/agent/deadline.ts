import { clock } from '../core/clock.js';
import type { Stop } from '../core/stop.js';

/** No deadline moves past this, which leaves time to save the work before the workflow's job is ended. */
const LATEST_MS = 330 * 60_000;
const MIN_EXTENSION_MS = 1000;

/** A stage's time limit. Time that is spent on the repository's setup does not count. */
export class Deadline {
  readonly #controller = new AbortController();
  readonly signal = this.#controller.signal;
  readonly #started = Date.now();
  #endedPausesMs = 0;
  #pausedSince: number | undefined;

  constructor(
    private readonly limitMs: number,
    private readonly stop: Stop,
  ) {
    this.#setAlarm(limitMs, 0);
  }

  get shareSpent(): number {
    return (Date.now() - this.#started - this.#pausedMs) / this.limitMs;
  }

  /** Stops the clock while `work` runs. */
  async pause<T>(work: () => Promise<T>): Promise<T> {
    this.#pausedSince = Date.now();
    try {
      return await work();
    } finally {
      [this.#endedPausesMs, this.#pausedSince] = [this.#pausedMs, undefined];
    }
  }

  get #pausedMs(): number {
    const current = this.#pausedSince === undefined ? 0 : Date.now() - this.#pausedSince;
    return Math.min(this.#endedPausesMs + current, LATEST_MS - this.limitMs);
  }

  /** When the alarm rings, it is set again for any paused time that has not been given back yet. */
  #setAlarm(delayMs: number, givenBackMs: number): void {
    clock.alarm(delayMs, () => {
      const owedMs = this.#pausedMs - givenBackMs;
      if (owedMs > 0) this.#setAlarm(Math.max(owedMs, MIN_EXTENSION_MS), givenBackMs + owedMs);
      else this.#controller.abort(this.stop);
    });
  }
}
