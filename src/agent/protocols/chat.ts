/** The adapter for Chat Completions, which nearly every gateway and local server implements. */

import type OpenAI from 'openai';
import { z } from 'zod';
import type { Tokens } from '../meter.js';
import { type Adapter, Count, type Reply } from './adapter.js';
import { ApiError, earlyEnd, toApiError } from './api-error.js';
import { ChatMessage, Delta } from './chat-message.js';
import { buildChatRequest } from './chat-request.js';
import { InputDetails, StatedPrice, splitTokens, statedPrice, streamEvents } from './openai.js';

const Usage = z.object({
  prompt_tokens: Count,
  completion_tokens: Count,
  total_tokens: Count,
  prompt_tokens_details: InputDetails,
  ...StatedPrice,
});
type Usage = z.output<typeof Usage>;

const Chunk = z.object({
  choices: z
    .array(z.object({ delta: Delta.nullish(), finish_reason: z.string().nullish(), error: z.unknown().optional() }))
    .nullish(),
  usage: Usage.nullish(),
});

/** Gemini says `stop` for a reply with tool calls too, and some servers pass on their model's own word. */
const FINISHED = /^(stop|tool_calls|function_call|eos|eos_token|end_turn|tool_use)$/i;

/** A stream may give several reasons, as when a filter rules after the reply. The worst one counts. */
function endOf(reasons: string[], message: ChatMessage): Pick<Reply, 'end' | 'category'> {
  // Gemini adds the filter's name after a colon.
  const filter = reasons.find((reason) => reason.startsWith('content_filter'));
  if (filter) return { end: 'refused', category: filter };
  if (message.isRefusal) return { end: 'refused' };
  if (reasons.includes('length')) return { end: 'max-tokens' };
  return { end: reasons.every((reason) => FINISHED.test(reason)) ? 'finished' : 'cut-off' };
}

function tokensOf(usage: Usage | undefined): Tokens {
  return splitTokens({
    input: usage?.prompt_tokens,
    output: usage?.completion_tokens,
    total: usage?.total_tokens,
    details: usage?.prompt_tokens_details,
  });
}

export function chatAdapter(client: OpenAI): Adapter {
  return {
    async send(request, options) {
      const body = buildChatRequest(request);
      const message = new ChatMessage();
      const reasons: string[] = [];
      let usage: Usage | undefined;
      try {
        const events = streamEvents(client, (how) => client.chat.completions.create(body, how), options);
        for await (const { event, headers } of events) {
          const chunk = Chunk.parse(event);
          const [choice] = chunk.choices ?? [];
          usage = chunk.usage ?? usage;
          if (chunk.usage) options.onUsage(tokensOf(usage));
          if (choice?.error || choice?.finish_reason === 'error')
            throw new ApiError('the reply failed', { body: choice.error ?? {}, headers });
          if (choice?.delta) {
            options.onBegin();
            message.add(choice.delta);
          }
          if (choice?.finish_reason) reasons.push(choice.finish_reason);
        }
      } catch (error) {
        throw toApiError(error);
      }
      if (reasons.length === 0) throw earlyEnd();
      return {
        ...endOf(reasons, message),
        turn: message.toTurn(),
        tokens: tokensOf(usage),
        usd: statedPrice(usage),
      };
    },
  };
}
