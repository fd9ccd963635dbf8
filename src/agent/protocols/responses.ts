/** The adapter for OpenAI's Responses API, and for other servers that implement it. */

import type OpenAI from 'openai';
import { z } from 'zod';
import type { Tokens } from '../meter.js';
import type { AssistantTurn, ToolCall } from '../transcript.js';
import { type Adapter, Count, newCallId, parseToolCall, type Reply } from './adapter.js';
import { ApiError, earlyEnd, toApiError } from './api-error.js';
import { InputDetails, StatedPrice, splitTokens, statedPrice, streamEvents } from './openai.js';
import { buildResponsesRequest } from './responses-request.js';

/** Loose, because an item goes back with every field that it came with. */
const Item = z.looseObject({ type: z.string() });
type Item = z.output<typeof Item>;

const Call = z.object({ call_id: z.string().nullish(), name: z.string(), arguments: z.string().nullish() });
const Part = z.object({ type: z.string(), text: z.string().nullish() });
const Message = z.object({ content: z.array(Part).nullish() });

const Closed = z.object({
  status: z.string().nullish(),
  output: z.array(Item).nullish(),
  error: z.unknown().optional(),
  incomplete_details: z.object({ reason: z.string().nullish() }).nullish(),
  usage: z
    .object({
      input_tokens: Count,
      output_tokens: Count,
      total_tokens: Count,
      input_tokens_details: InputDetails,
      ...StatedPrice,
    })
    .nullish(),
});
type Closed = z.output<typeof Closed>;

const Event = z.looseObject({ type: z.string().optional(), output_index: z.number().nullish() });

const partsOf = (items: Item[]): z.output<typeof Part>[] =>
  items.flatMap((item) => (item.type === 'message' ? (Message.parse(item).content ?? []) : []));

function turnOf(items: Item[]): AssistantTurn {
  const calls: ToolCall[] = [];
  // The API refuses a reasoning item that nothing follows.
  const complete = items.slice(0, items.findLastIndex(({ type }) => type !== 'reasoning') + 1);
  const original = complete.map((item) => {
    if (item.type !== 'function_call') return item;
    const { call_id, name, arguments: json } = Call.parse(item);
    const call = parseToolCall(call_id || newCallId(), name, json ?? '');
    calls.push(call);
    // Some servers parse the arguments of earlier calls, and refuse the request if they cannot.
    return { ...item, call_id: call.id, arguments: json && !call.malformed ? json : '{}' };
  });
  const texts = partsOf(items).flatMap(({ text }) => (text?.trim() ? text : []));
  return { role: 'assistant', text: texts.join('\n\n'), calls, original };
}

function endOf(isComplete: boolean, response: Closed, items: Item[]): Pick<Reply, 'end' | 'category'> {
  const reason = response.incomplete_details?.reason;
  if (reason === 'content_filter') return { end: 'refused', category: reason };
  if (partsOf(items).some(({ type }) => type === 'refusal')) return { end: 'refused' };
  if (reason === 'max_output_tokens') return { end: 'max-tokens' };
  // A gateway may close every response with `response.completed`, whatever became of it.
  const isFinished = isComplete && !reason && !['incomplete', 'cancelled'].includes(response.status ?? '');
  return { end: isFinished ? 'finished' : 'cut-off' };
}

function tokensOf({ usage }: Closed): Tokens {
  return splitTokens({
    input: usage?.input_tokens,
    output: usage?.output_tokens,
    total: usage?.total_tokens,
    details: usage?.input_tokens_details,
  });
}

function replyOf(isComplete: boolean, response: Closed, streamed: Item[]): Reply {
  // Some servers stream only part of the items, and others leave them out of the closing event.
  const items = response.output && response.output.length > streamed.length ? response.output : streamed;
  return {
    ...endOf(isComplete, response, items),
    turn: turnOf(items),
    tokens: tokensOf(response),
    usd: statedPrice(response.usage),
  };
}

/** `isOpenAi` is true for OpenAI's own API. */
export function responsesAdapter(client: OpenAI, { isOpenAi }: { isOpenAi: boolean }): Adapter {
  return {
    async send(request, options) {
      const body = buildResponsesRequest(request, isOpenAi);
      const done: { at: number; item: Item }[] = [];
      try {
        const events = streamEvents(client, (how) => client.responses.create(body, how), options);
        for await (const { event, headers } of events) {
          const { type, ...fields } = Event.parse(event);
          if (type === 'response.output_item.added') options.onBegin();
          // The copy of an item in the `added` event can lack part of its encrypted reasoning.
          if (type === 'response.output_item.done')
            done.push({ at: fields.output_index ?? 0, item: Item.parse(fields.item) });
          if (type === 'error') throw new ApiError('the response failed', { body: fields, headers });
          if (type !== 'response.completed' && type !== 'response.incomplete' && type !== 'response.failed') continue;
          const response = Closed.parse(fields.response);
          options.onUsage(tokensOf(response));
          if (type === 'response.failed' || response.status === 'failed')
            throw new ApiError('the response failed', { body: response.error ?? {}, headers });
          // OpenRouter finishes a reasoning item after the items that follow it.
          const items = done.sort((a, b) => a.at - b.at).map(({ item }) => item);
          return replyOf(type === 'response.completed', response, items);
        }
        throw earlyEnd();
      } catch (error) {
        throw toApiError(error);
      }
    },
  };
}
