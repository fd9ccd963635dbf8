/** Turns a transcript into a Messages API request, with its thinking settings and cache breakpoints. */

import type Anthropic from '@anthropic-ai/sdk';
import { baseModelName, type Effort } from '../core/config/models.js';

export type CacheLifetime = '5m' | '1h';

export interface Turn {
  role: 'user' | 'assistant';
  content: Anthropic.ContentBlockParam[];
}

export interface Transcript {
  system: string;
  tools: Anthropic.Tool[];
  turns: Turn[];
  /** Null for a conversation of one call, whose cache nothing would read. */
  cache: CacheLifetime | null;
  /** The last block of the prefix that concurrent conversations have in common. It gets a cache breakpoint. */
  shared: Anthropic.ContentBlockParam;
}

/**
 * Adds the cache breakpoints. The API looks back at most 20 blocks for a cached prefix, so the end of the previous
 * request is marked as well as the end of this one.
 */
function withBreakpoints({ turns, shared, cache }: Transcript): Anthropic.MessageParam[] {
  if (!cache) return turns;
  const lastReply = turns.findLastIndex(({ role }) => role === 'assistant');
  const previousEnd = lastReply > 1 ? turns[lastReply - 1]?.content.at(-1) : undefined;
  const marked = new Set([shared, previousEnd, turns.at(-1)?.content.at(-1)]);
  const cache_control = { type: 'ephemeral', ttl: cache } as const;
  return turns.map(({ role, content }) => ({
    role,
    content: content.map((block) => (marked.has(block) ? { ...block, cache_control } : block)),
  }));
}

function thinkingOf(model: string, effort: Effort): Partial<Anthropic.MessageCreateParams> {
  if (baseModelName(model).endsWith('-4-5')) return {};
  const level = effort === 'xhigh' && baseModelName(model).endsWith('-4-6') ? 'high' : effort;
  return { thinking: { type: 'adaptive' }, output_config: { effort: level } };
}

export function buildRequest(
  transcript: Transcript,
  { model, effort, maxTokens }: { model: string; effort: Effort; maxTokens: number },
): Anthropic.MessageStreamParams {
  const { system, tools, cache } = transcript;
  return {
    ...thinkingOf(model, effort),
    model,
    max_tokens: maxTokens,
    system: [{ type: 'text', text: system, ...(cache && { cache_control: { type: 'ephemeral', ttl: cache } }) }],
    tools,
    messages: withBreakpoints(transcript),
  };
}
