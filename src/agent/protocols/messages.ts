/** The adapter for Anthropic's Messages API, and for other servers that implement it. */

import type Anthropic from '@anthropic-ai/sdk';
import { z } from 'zod';
import type { Tokens } from '../meter.js';
import { estimateTurn } from '../token-estimate.js';
import type { AssistantTurn, CacheLifetime } from '../transcript.js';
import { type Adapter, Count, newCallId, parseToolCall, type Reply, type SendOptions } from './adapter.js';
import { earlyEnd, toApiError } from './api-error.js';
import { buildMessagesRequest } from './messages-request.js';

export interface MessagesClient {
  messages: Pick<Anthropic['messages'], 'create'>;
}

const OLDER_VERSION = '2023-06-01';

const ENDS: Record<string, Reply['end']> = {
  tool_use: 'finished',
  // Servers that translate another API may say this for a reply with tool calls too.
  end_turn: 'finished',
  max_tokens: 'max-tokens',
  model_context_window_exceeded: 'context-full',
  refusal: 'refused',
};

const Usage = z.object({
  input_tokens: Count,
  output_tokens: Count,
  cache_read_input_tokens: Count,
  cache_creation_input_tokens: Count,
  cache_creation: z.object({ ephemeral_1h_input_tokens: z.number().nullish() }).nullish(),
});

function tokensOf(counts: object, cache: CacheLifetime | null): Tokens {
  const usage = Usage.parse(counts);
  const written = usage.cache_creation_input_tokens;
  const written1h = Math.min(
    written,
    usage.cache_creation?.ephemeral_1h_input_tokens ?? (cache === '1h' ? written : 0),
  );
  return {
    input: usage.input_tokens,
    output: usage.output_tokens,
    cacheRead: usage.cache_read_input_tokens,
    cacheWrite5m: written - written1h,
    cacheWrite1h: written1h,
  };
}

/** A content block as far as it has arrived. `json` is the text of a tool call's input. */
interface PartialBlock {
  block: Anthropic.ContentBlock;
  json: string;
}

function applyDelta(partial: PartialBlock, delta: Anthropic.RawContentBlockDelta): void {
  const { block } = partial;
  if (delta.type === 'input_json_delta') partial.json += delta.partial_json;
  else if (delta.type === 'text_delta' && block.type === 'text') block.text = (block.text ?? '') + delta.text;
  else if (block.type !== 'thinking') return;
  else if (delta.type === 'thinking_delta') block.thinking = (block.thinking ?? '') + delta.thinking;
  else if (delta.type === 'signature_delta') block.signature = delta.signature;
}

function turnOf(partials: PartialBlock[]): AssistantTurn {
  const turn = { role: 'assistant', calls: [], original: [] } as Omit<Required<AssistantTurn>, 'text' | 'invented'>;
  const texts: string[] = [];
  for (const { block, json } of partials) {
    if (block.type === 'text' && !block.text?.trim()) continue;
    if (block.type === 'text') texts.push(block.text);
    if (block.type === 'tool_use') {
      block.id ||= newCallId();
      const call = parseToolCall(block.id, block.name, json || JSON.stringify(block.input ?? {}));
      block.input = call.input;
      turn.calls.push(call);
    }
    turn.original.push(block);
  }
  return { ...turn, text: texts.join('\n\n') };
}

/**
 * Assembles the reply. The client's own helper fails on servers that count no tokens, on malformed arguments, and on
 * the `[DONE]` that some gateways send after the last event.
 */
async function readReply(
  events: AsyncIterable<Anthropic.RawMessageStreamEvent>,
  cache: CacheLifetime | null,
  { onBegin }: SendOptions,
): Promise<Reply> {
  const partials = new Map<number, PartialBlock>();
  const usage = {};
  let stop: Anthropic.RawMessageDeltaEvent.Delta | undefined;
  let hasOutputCount = false;
  // Each count is a running total, and null where the event has no news.
  const addUsage = (counts: object | undefined): object =>
    Object.assign(usage, Object.fromEntries(Object.entries(counts ?? {}).filter(([, count]) => count !== null)));
  try {
    for await (const event of events) {
      if (event.type === 'message_stop') break;
      if (event.type === 'message_start') onBegin(tokensOf(addUsage(event.message?.usage), cache));
      if (event.type === 'content_block_start') partials.set(event.index, { block: event.content_block, json: '' });
      const partial = event.type === 'content_block_delta' && partials.get(event.index);
      if (partial) applyDelta(partial, event.delta);
      if (event.type === 'message_delta') {
        addUsage(event.usage);
        hasOutputCount ||= Boolean(event.usage?.output_tokens);
        if (event.delta?.stop_reason) stop = event.delta;
      }
    }
  } catch (error) {
    // The reply is complete once it has a stop reason, whatever follows.
    if (!stop) throw error;
  }
  if (!stop) throw earlyEnd();
  const turn = turnOf([...partials.values()]);
  const tokens = tokensOf(usage, cache);
  // The count in `message_start` covers only the first token or so.
  if (!hasOutputCount && tokens.output > 0) tokens.output = Math.max(tokens.output, estimateTurn(turn));
  return {
    turn,
    end: ENDS[stop.stop_reason as string] ?? 'cut-off',
    category: stop.stop_details?.category ?? undefined,
    tokens,
  };
}

export function messagesAdapter(client: MessagesClient): Adapter {
  return {
    async send(request, options) {
      const body = buildMessagesRequest(request);
      try {
        const events = await client.messages.create(body, {
          signal: options.signal,
          timeout: options.idleTimeoutMs,
          streamIdleTimeout: options.idleTimeoutMs,
          headers: request.lacks.has('version') ? { 'anthropic-version': OLDER_VERSION } : {},
        });
        options.onAccepted();
        return await readReply(events, request.transcript.cache, options);
      } catch (error) {
        throw toApiError(error);
      }
    },
  };
}
