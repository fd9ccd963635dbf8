import type { Price } from '../core/config/models.js';
import { type Charge, dollars } from '../core/ledger/spend.js';
import { Stop } from '../core/stop.js';

export interface Tokens {
  input: number;
  output: number;
  cacheRead: number;
  cacheWrite5m: number;
  cacheWrite1h: number;
}

export interface Reservation {
  maxTokens: number;
  /** Frees the reserved amount, and records the real charge. */
  release(charge?: Omit<Charge, 'stage'>): void;
}

/** With fewer output tokens than this, a reply would be cut off before it was useful. */
export const MIN_REPLY_TOKENS = 2_000;

export function costOf(tokens: Partial<Tokens>, price: Price): number {
  const { input = 0, output = 0, cacheRead = 0, cacheWrite5m = 0, cacheWrite1h = 0 } = tokens;
  const inputCost =
    (input + cacheWrite1h * 2) * price.input + cacheWrite5m * (price['cache-write'] ?? price.input * 1.25);
  return (inputCost + cacheRead * (price['cache-read'] ?? price.input) + output * price.output) / 1e6;
}

/** Keeps a stage within its allowance, by reserving each call's highest possible cost before the call is made. */
export class Meter {
  #spent = 0;
  readonly #reservations = new Map<Promise<void>, number>();

  constructor(
    private readonly allowance: number,
    private readonly report: (charge: Omit<Charge, 'stage'>) => void,
    /** Called with the reserved total before and after each call. If it throws before a call, that call is not made. */
    private readonly onReserved: (reserved: number, charge?: Omit<Charge, 'stage'>) => void = () => undefined,
  ) {}

  get #reserved(): number {
    return [...this.#reservations.values()].reduce((sum, usd) => sum + usd, 0);
  }

  get shareSpent(): number {
    return this.#spent / this.allowance;
  }

  async reserve(call: { inputCost: number; price: Price; maxTokens: number }): Promise<Reservation> {
    const perToken = call.price.output / 1e6;
    for (;;) {
      const available = this.allowance - this.#spent - this.#reserved - call.inputCost;
      const affordable = available < 0 ? 0 : Math.floor(perToken > 0 ? available / perToken : call.maxTokens);
      const maxTokens = Math.min(call.maxTokens, affordable);
      // While other calls are running, wait for them to free their reservations rather than limit this reply severely.
      const minTokens = this.#reservations.size > 0 ? call.maxTokens / 4 : MIN_REPLY_TOKENS;
      if (maxTokens >= minTokens) return this.#take(call.inputCost + maxTokens * perToken, maxTokens);
      if (this.#reservations.size === 0) break;
      await Promise.race(this.#reservations.keys());
    }
    const cause = `This stage's share of the budget, ${dollars(this.allowance)}, leaves no room for another model call.`;
    throw new Stop('budget', cause, 'Raise the budget and try again.');
  }

  #take(usd: number, maxTokens: number): Reservation {
    this.onReserved(this.#reserved + usd);
    let wake = (): void => undefined;
    const released = new Promise<void>((resolve) => {
      wake = resolve;
    });
    this.#reservations.set(released, usd);
    return {
      maxTokens,
      release: (charge) => {
        this.#reservations.delete(released);
        if (charge) {
          this.#spent += charge.usd;
          this.report(charge);
        }
        this.onReserved(this.#reserved, charge);
        wake();
      },
    };
  }
}
