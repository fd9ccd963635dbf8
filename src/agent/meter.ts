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

export interface Hold {
  maxTokens: number;
  /** Gives the room back, and charges what was really used. */
  release(charge?: Omit<Charge, 'stage'>): void;
}

/** Below this a reply would be cut off before it was of any use. */
export const LEAST_USEFUL_TOKENS = 2_000;

export function costOf(tokens: Partial<Tokens>, price: Price): number {
  const { input = 0, output = 0, cacheRead = 0, cacheWrite5m = 0, cacheWrite1h = 0 } = tokens;
  const inputCost = (input + cacheWrite5m * 1.25 + cacheWrite1h * 2) * price.input;
  return (inputCost + cacheRead * (price['cache-read'] ?? price.input) + output * price.output) / 1e6;
}

/** Keeps a stage within its allowance: the worst that a call can cost is held before the call is made. */
export class Meter {
  #spent = 0;
  readonly #holds = new Map<Promise<void>, number>();

  constructor(
    private readonly allowance: number,
    private readonly report: (charge: Omit<Charge, 'stage'>) => void,
    /** Told what is held, before each call and after it. If it throws before a call, that call is not made. */
    private readonly watch: (held: number, charge?: Omit<Charge, 'stage'>) => void = () => undefined,
  ) {}

  get #held(): number {
    return [...this.#holds.values()].reduce((sum, usd) => sum + usd, 0);
  }

  get shareSpent(): number {
    return this.#spent / this.allowance;
  }

  async hold(call: { inputCost: number; price: Price; maxTokens: number }): Promise<Hold> {
    const perToken = call.price.output / 1e6;
    for (;;) {
      const room = this.allowance - this.#spent - this.#held - call.inputCost;
      const affordable = room < 0 ? 0 : Math.floor(perToken > 0 ? room / perToken : call.maxTokens);
      const maxTokens = Math.min(call.maxTokens, affordable);
      // Rather than squeeze a reply, wait for what a concurrent call will give back.
      const enough = this.#holds.size > 0 ? call.maxTokens / 4 : LEAST_USEFUL_TOKENS;
      if (maxTokens >= enough) return this.#take(call.inputCost + maxTokens * perToken, maxTokens);
      if (this.#holds.size === 0) break;
      await Promise.race(this.#holds.keys());
    }
    const cause = `This stage's share of the budget, ${dollars(this.allowance)}, leaves no room for another model call.`;
    throw new Stop('budget', cause, 'Raise the budget and try again.');
  }

  #take(usd: number, maxTokens: number): Hold {
    this.watch(this.#held + usd);
    let wake = (): void => undefined;
    const released = new Promise<void>((resolve) => {
      wake = resolve;
    });
    this.#holds.set(released, usd);
    return {
      maxTokens,
      release: (charge) => {
        this.#holds.delete(released);
        if (charge) {
          this.#spent += charge.usd;
          this.report(charge);
        }
        this.watch(this.#held, charge);
        wake();
      },
    };
  }
}
