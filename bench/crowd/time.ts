import { clock } from '../../src/core/clock.ts';

/** A clock that stands still while an actor is at work, and otherwise jumps to the next one's waking. */
export class SimulatedTime {
  readonly start = Date.now();
  #now = this.start;
  #awake = 0;
  readonly #sleepers: { at: number; wake(): void }[] = [];

  /** From here on, this is the process's time. */
  constructor() {
    Date.now = () => this.#now;
    clock.pause = (milliseconds) => this.sleep(milliseconds);
  }

  /** Starts an actor. Whatever it waits for, other than `sleep`, takes no time. */
  async act<T>(work: () => Promise<T>): Promise<T> {
    this.#awake++;
    try {
      await this.sleep(0);
      return await work();
    } finally {
      this.#yield();
    }
  }

  /** For an actor, or for whoever an actor is waiting on. */
  sleep(milliseconds: number): Promise<void> {
    return new Promise((wake) => {
      const at = this.#now + milliseconds;
      this.#sleepers.splice(this.#sleepers.findLastIndex((other) => other.at <= at) + 1, 0, { at, wake });
      this.#yield();
    });
  }

  #yield(): void {
    this.#awake--;
    setImmediate(() => {
      const next = this.#awake <= 0 ? this.#sleepers.shift() : undefined;
      if (!next) return;
      this.#awake++;
      this.#now = next.at;
      next.wake();
    });
  }
}
