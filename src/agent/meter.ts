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

/** With fewer output tokens than this, a reply would be cut off before it was useful. */
export const MIN_REPLY_TOKENS = 2_000;

export function costOf(tokens: Partial<Tokens>, price: Price): number {
  const { input = 0, output = 0, cacheRead = 0, cacheWrite5m = 0, cacheWrite1h = 0 } = tokens;
  const inputCost =
    (input + cacheWrite1h * 2) * price.input + cacheWrite5m * (price['cache-write'] ?? price.input * 1.25);
  return (inputCost + cacheRead * (price['cache-read'] ?? price.input) + output * price.output) / 1e6;
}

/** What a call is expected to cost, in dollars, and what it costs if nothing is read from the prompt cache. */
export interface Cost {
  expected: number;
  worst: number;
}

export const NO_COST: Cost = { expected: 0, worst: 0 };

export interface Limits {
  /** The stage's share of the budget, which calls are planned to stay within. */
  allowance: number;
  /** The part of the budget that no job has reserved. It pays only for a cache that misses or expires near the end. */
  margin?: number;
  /** Awaited once, before the first call that could reach into the margin. */
  recordMarginUse?(): Promise<void>;
}

export interface PlannedCall {
  /** The conversation. The call may use what was set aside for it. */
  owner: object;
  /** The call is the one for which room was set aside, so only the budget limits it. */
  usesSetAside?: boolean;
  minTokens: number;
  maxTokens: number;
  /** The cost with a reply of this many tokens, and what must then be left for a last call. Neither may ever fall. */
  price(replyTokens: number): { call: Cost; afterwards: Cost };
}

export interface Reservation {
  maxTokens: number;
  /** Frees the reserved amount, and records the real charge. */
  release(charge?: Omit<Charge, 'stage'>): void;
}

/** There is no room for the call that was asked for. A cheaper one may still fit. */
export class NoRoomError extends Stop {
  constructor(allowance: number) {
    const cause = `This stage's share of the budget, ${dollars(allowance)}, leaves no room for another model call.`;
    super('budget', cause, 'Raise the budget and try again.');
  }
}

const sum = (costs: Cost[]): Cost => ({
  expected: costs.reduce((total, { expected }) => total + expected, 0),
  worst: costs.reduce((total, { worst }) => total + worst, 0),
});

/** The largest whole number up to `limit` that fits, or 0. */
function largestThatFits(limit: number, fits: (count: number) => boolean): number {
  let [low, high] = [0, Math.floor(limit)];
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    if (fits(middle)) low = middle;
    else high = middle - 1;
  }
  return low;
}

/**
 * Keeps a stage within its limits, by reserving each call's cost before the call is made. The expected costs must fit
 * the allowance, and the worst costs must fit the allowance plus the margin. So no cache miss can exceed the budget.
 */
export class Meter {
  #spent = 0;
  readonly #running = new Map<object, { call: Cost; afterwards: Cost; released: Promise<void> }>();
  /** The cost of each conversation's last call, which no other conversation may use. */
  readonly #setAside = new Map<object, Cost>();
  readonly allowance: number;
  readonly #ceiling: number;
  /** Undefined once the margin may be used. */
  #openMargin?: () => Promise<void>;

  constructor(
    { allowance, margin = 0, recordMarginUse }: Limits,
    private readonly report: (charge: Omit<Charge, 'stage'>) => void,
    /** Called with the reserved total before and after each call. If it throws before a call, that call is not made. */
    private readonly onReserved: (reserved: number, charge?: Omit<Charge, 'stage'>) => void = () => undefined,
  ) {
    this.allowance = allowance;
    this.#ceiling = allowance + margin;
    let recorded: Promise<void> | undefined;
    if (margin > 0 && recordMarginUse) this.#openMargin = () => (recorded ??= recordMarginUse());
  }

  /** The most that the running calls can cost. */
  get #reserved(): number {
    return sum([...this.#running.values()].map(({ call }) => call)).worst;
  }

  /** How near the stage is to its last calls, from 0 to 1. */
  get shareUsed(): number {
    const lastCalls = [...this.#setAside.values()];
    const { expected, worst } = sum(lastCalls);
    // One more call before the last ones costs about as much as the dearest of them.
    const oneMore = Math.max(0, ...lastCalls.map((cost) => cost.worst));
    return Math.max((this.#spent + expected) / this.allowance, (this.#spent + worst + oneMore) / this.#ceiling);
  }

  /** Keeps room for a conversation's last call, or frees it. It must not exceed what its latest call reserved for that. */
  setAside(owner: object, cost: Cost | undefined): void {
    if (cost) this.#setAside.set(owner, cost);
    else this.#setAside.delete(owner);
  }

  async reserve(planned: PlannedCall): Promise<Reservation> {
    for (;;) {
      if (this.#openMargin) {
        const maxTokens = this.#largestReply(planned, this.allowance);
        if (maxTokens >= Math.max(planned.minTokens, planned.maxTokens / 4)) return this.#take(planned, maxTokens);
        await this.#openMargin();
        this.#openMargin = undefined;
      }
      const maxTokens = this.#largestReply(planned, this.#ceiling);
      // While other calls are running, wait for them to free their reservations rather than limit this reply severely.
      const wanted = Math.max(planned.minTokens, this.#running.size > 0 ? planned.maxTokens / 4 : 0);
      if (maxTokens >= wanted) return this.#take(planned, maxTokens);
      if (this.#running.size === 0) throw new NoRoomError(this.allowance);
      await Promise.race([...this.#running.values()].map(({ released }) => released));
    }
  }

  /** The most reply tokens with which the expected cost fits the allowance, and the worst cost fits `ceiling`. */
  #largestReply(planned: PlannedCall, ceiling: number): number {
    const others = this.#claimedByOthers(planned.owner);
    return largestThatFits(planned.maxTokens, (tokens) => {
      const { expected, worst } = sum([others, ...Object.values(planned.price(tokens))]);
      const fitsAllowance = planned.usesSetAside || this.#spent + expected <= this.allowance;
      return fitsAllowance && this.#spent + worst <= ceiling;
    });
  }

  #claimedByOthers(owner: object): Cost {
    const idle = [...this.#setAside].filter(([other]) => other !== owner && !this.#running.has(other));
    const running = [...this.#running.values()].flatMap(({ call, afterwards }) => [call, afterwards]);
    return sum([...idle.map(([, cost]) => cost), ...running]);
  }

  #take({ owner, price }: PlannedCall, maxTokens: number): Reservation {
    const costs = price(maxTokens);
    this.onReserved(this.#reserved + costs.call.worst);
    let wake = (): void => undefined;
    const released = new Promise<void>((resolve) => {
      wake = resolve;
    });
    this.#running.set(owner, { ...costs, released });
    return {
      maxTokens,
      release: (charge) => {
        this.#running.delete(owner);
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
