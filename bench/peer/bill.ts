import { costOf } from '../../src/agent/meter.ts';
import type { StreamedUsage } from '../../src/cli/demo/message-stream.ts';
import { PRICES } from '../../src/core/config/models.ts';

export interface Billed {
  model: string;
  usage: StreamedUsage;
}

export interface Bill {
  /** For input alone. */
  dollars: number;
  tokens: number;
  shareRead: number;
}

/** With `lifetime`, every write is priced as if it had asked for that one. */
export function billOf(exchanges: Billed[], lifetime?: '5m' | '1h'): Bill {
  let [dollars, tokens, read] = [0, 0, 0];
  for (const { model, usage } of exchanges) {
    const price = PRICES[model];
    if (!price) throw new Error(`${model} has no price.`);
    const [input, cacheRead] = [usage.input_tokens, usage.cache_read_input_tokens ?? 0];
    const written = usage.cache_creation_input_tokens ?? 0;
    const asked = usage.cache_creation?.ephemeral_1h_input_tokens ?? 0;
    const cacheWrite1h = lifetime ? (lifetime === '1h' ? written : 0) : asked;
    dollars += costOf({ input, cacheRead, cacheWrite1h, cacheWrite5m: written - cacheWrite1h }, price);
    tokens += input + cacheRead + written;
    read += cacheRead;
  }
  return { dollars, tokens, shareRead: read / tokens };
}

export const dollarsOf = ({ dollars }: Bill): string => `$${dollars.toFixed(3)}`;
