// OpenAI's prompt cache, from GPT-5.6 on. It writes only at breakpoints, and reads only where one could have been.
import type { StreamedUsage } from '../../../src/cli/demo/message-stream.js';
import { digestOf, tokensIn } from '../messages/prompt.js';
import type { Piece, Prompt } from './exchange.js';

const SHORTEST_TOKENS = 1024;
const LIFETIME_MS = 1_800_000;
const EXPLICIT_WRITES = 3;
const EARLIER_ENDINGS = 20;
const IMAGE_TOKENS = 1100;

/** A prefix of the prompt. `ending` marks the end of a user message, or of a group of results. */
interface Prefix {
  key: string;
  tokens: number;
  explicit: boolean;
  ending: boolean;
}

function prefixesOf({ model, effort, cacheKey, system, tools, entries }: Prompt): Prefix[] {
  const prefixes: Prefix[] = [];
  let [key, tokens] = [JSON.stringify([model, effort, cacheKey]), 0];
  const add = (content: unknown, { explicit = false, ending = false, size = 0 } = {}): void => {
    const text = JSON.stringify(content);
    [key, tokens] = [digestOf(key, text), tokens + (size || tokensIn(text))];
    prefixes.push({ key, tokens, explicit, ending });
  };
  add([tools, system]);
  for (const [at, entry] of entries.entries()) {
    if (!('pieces' in entry)) {
      add(entry);
      continue;
    }
    const ends = entry.kind === 'user' || (entry.kind === 'result' && entries[at + 1]?.kind !== 'result');
    for (const piece of entry.pieces) {
      const { breakpoint, ...content }: Piece = piece;
      const size = 'imageUrl' in piece ? IMAGE_TOKENS : 0;
      add([entry.kind, content], { explicit: breakpoint, ending: ends && piece === entry.pieces.at(-1), size });
    }
  }
  return prefixes;
}

export class PromptCache {
  readonly #usedAt = new Map<string, number>();

  /** What the input costs now. `commit` makes this request's entries readable, when its response begins. */
  quote(prompt: Prompt): { tokens: number; usage: Omit<StreamedUsage, 'output_tokens'>; commit(): void } {
    const now = Date.now();
    const prefixes = prefixesOf(prompt);
    const tokens = prefixes.at(-1)?.tokens ?? 0;
    const cacheable = prefixes.filter((prefix) => prefix.tokens >= SHORTEST_TOKENS);
    const explicit = cacheable.filter((prefix) => prefix.explicit);
    const endings = prompt.cachesEnd ? cacheable.filter((prefix) => prefix.ending) : [];
    const hits = [...explicit, ...endings.slice(-EARLIER_ENDINGS - 1)].filter(
      ({ key }) => now < (this.#usedAt.get(key) ?? Number.NEGATIVE_INFINITY) + LIFETIME_MS,
    );
    const writes = [...explicit.slice(-EXPLICIT_WRITES), ...endings.slice(-1)];
    const read = Math.max(0, ...hits.map((prefix) => prefix.tokens));
    const written = Math.max(read, ...writes.map((prefix) => prefix.tokens)) - read;
    return {
      tokens,
      usage: {
        input_tokens: tokens - read - written,
        cache_read_input_tokens: read,
        cache_creation_input_tokens: written,
      },
      commit: () => {
        for (const { key } of [...hits, ...writes]) this.#usedAt.set(key, now);
      },
    };
  }
}
