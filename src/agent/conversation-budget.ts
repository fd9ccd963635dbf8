// Plans one conversation's calls for the meter: what the cache will save, and the room to keep for a last `submit`.

import type { Price } from '../core/config/models.js';
import type { Protocol } from '../core/config/providers.js';
import type { Charge } from '../core/ledger/spend.js';
import { type Cost, costOf, type Meter, MIN_REPLY_TOKENS, NO_COST, type Tokens } from './meter.js';

/**
 * - `ordinary`: room for a last call must be left afterwards.
 * - `last`: nothing need be left.
 * - `set-aside`: it uses that room, even if a cache miss has used up the allowance meanwhile.
 */
export type CallKind = 'ordinary' | 'last' | 'set-aside';

export interface Call {
  model: string;
  protocol: Protocol;
  cache: '5m' | '1h' | null;
  /** An estimate, on the high side. */
  promptTokens: number;
  maxTokens: number;
  price(promptTokens: number): Price;
}

export interface CallReservation {
  maxTokens: number;
  /** Ends the call. It takes no argument if the call cost nothing. */
  release(billed?: { tokens: Tokens; charge: Omit<Charge, 'stage'> }): void;
}

/** Enough to think briefly and submit a long plan. A small allowance keeps less, so that most of it goes to the work. */
const LAST_REPLY = { tokens: 8_000, shareOfAllowance: 0.1 };
/** What the last call adds to the prompt: our notice, and the newest tool results, shortened. */
export const LAST_PROMPT_TOKENS = 1_500;
/** The next prompt's estimate counts a reply both by its tokens and by its bytes. */
const PROMPT_TOKENS_PER_REPLY_TOKEN = 3;
/** A request takes a moment to arrive, so a cache that is about to expire counts as expired. */
const EXPIRY_SLACK_MS = 30_000;

function cacheLifetimeMs({ protocol, cache }: Call): number {
  if (protocol === 'responses') return 30 * 60_000;
  return (protocol === 'messages' && cache === '1h' ? 60 : 5) * 60_000;
}

function costOfCall(call: Call, tokens: { prompt: number; cached: number; reply: number }): Cost {
  const price = call.price(tokens.prompt);
  const write = call.protocol === 'messages' && call.cache === '1h' ? 'cacheWrite1h' : 'cacheWrite5m';
  const withCached = (cacheRead: number): number => {
    const rest = tokens.prompt - cacheRead;
    const others = { cacheRead, output: tokens.reply };
    return Math.max(costOf({ ...others, [write]: rest }, price), costOf({ ...others, input: rest }, price));
  };
  const expected = withCached(tokens.cached);
  return { expected, worst: Math.max(expected, withCached(0)) };
}

export class ConversationBudget {
  /** The kind of the calls that are reserved next. */
  kind: CallKind = 'last';
  #hasSetAside = false;
  /** The prefix that the latest call left in the cache. */
  #cached = { model: '', tokens: 0, until: 0 };
  /** False while the server misses a prefix that it should have. */
  #cacheWorks = true;

  constructor(private readonly meter: Meter) {}

  get hasSetAside(): boolean {
    return this.#hasSetAside;
  }

  async reserve(call: Call): Promise<CallReservation> {
    const { kind } = this;
    const prompt = call.promptTokens;
    const lastReply = this.#lastReplyTokens(call);
    const reservation = await this.meter.reserve({
      owner: this,
      usesSetAside: kind === 'set-aside',
      minTokens: kind === 'last' && this.#hasSetAside ? lastReply : Math.min(call.maxTokens, MIN_REPLY_TOKENS),
      maxTokens: kind === 'set-aside' ? lastReply : call.maxTokens,
      price: (reply) => ({
        call: costOfCall(call, { prompt, cached: this.#cacheWorks ? this.#liveTokens(call) : 0, reply }),
        afterwards: kind === 'ordinary' ? this.#costOfLastCall(call, reply) : NO_COST,
      }),
    });
    const started = Date.now();
    const live = this.#liveTokens(call);
    return {
      maxTokens: reservation.maxTokens,
      release: (billed) => {
        if (billed) {
          const { cacheRead, cacheWrite5m, cacheWrite1h, output } = billed.tokens;
          const tokens = cacheRead + cacheWrite5m + cacheWrite1h;
          this.#cacheWorks = tokens > 0 && cacheRead >= live / 2;
          this.#cached = { model: call.model, tokens, until: started + cacheLifetimeMs(call) - EXPIRY_SLACK_MS };
          this.#hasSetAside = kind === 'ordinary';
          this.meter.setAside(this, this.#hasSetAside ? this.#costOfLastCall(call, output) : undefined);
        }
        reservation.release(billed?.charge);
      },
    };
  }

  /** Gives up the room for a last call, when the conversation has ended. */
  close(): void {
    this.meter.setAside(this, undefined);
  }

  /** How much of this call's prompt should be in the cache. A prompt that shrank was summarised, and has no prefix. */
  #liveTokens({ model, promptTokens }: Call): number {
    const { tokens, until } = this.#cached;
    return model === this.#cached.model && Date.now() < until && tokens <= promptTokens ? tokens : 0;
  }

  #lastReplyTokens({ price, promptTokens, maxTokens }: Call): number {
    const affordable = (this.meter.allowance * LAST_REPLY.shareOfAllowance) / (price(promptTokens).output / 1e6) || 0;
    return Math.floor(Math.min(maxTokens, LAST_REPLY.tokens, Math.max(MIN_REPLY_TOKENS, affordable)));
  }

  /** The cost of a last call that follows `call` and its reply. */
  #costOfLastCall(call: Call, replyTokens: number): Cost {
    return costOfCall(call, {
      prompt: call.promptTokens + replyTokens * PROMPT_TOKENS_PER_REPLY_TOKEN + LAST_PROMPT_TOKENS,
      cached: this.#cacheWorks ? call.promptTokens : 0,
      reply: this.#lastReplyTokens(call),
    });
  }
}
