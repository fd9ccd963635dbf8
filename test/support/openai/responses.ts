// The server side of the Responses API.
import { randomBytes } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import type { Responses as R } from 'openai/resources/responses/responses';
import { newId } from '../messages/respond.js';
import type { Dialect } from './dialects.js';
import {
  argumentsOf,
  type Completion,
  type Entry,
  halves,
  inputCounts,
  type Piece,
  type ProtocolFactory,
  parseStrictly,
  Violation,
} from './exchange.js';
import { ResponsesRequest } from './responses-request.js';

type Item = ResponsesRequest['input'][number];
type Output = R.ResponseReasoningItem | R.ResponseOutputMessage | R.ResponseFunctionToolCall;
type Event = R.ResponseStreamEvent extends infer Each
  ? Each extends object
    ? Omit<Each, 'sequence_number'>
    : never
  : never;

function piecesOf(content: string | object[]): Piece[] {
  if (typeof content === 'string') return [{ text: content }];
  return content.map(Object).map(({ text, image_url, prompt_cache_breakpoint }) => ({
    ...(image_url ? { imageUrl: image_url } : { text }),
    breakpoint: prompt_cache_breakpoint !== undefined,
  }));
}

function entryOf(item: Item): Entry {
  if (item.type === 'reasoning') return { kind: 'reasoning', signature: item.encrypted_content ?? item.id };
  if (item.type === 'function_call') return { kind: 'call', id: item.call_id, name: item.name, json: item.arguments };
  if (item.type === 'function_call_output') return { kind: 'result', id: item.call_id, pieces: piecesOf(item.output) };
  const { role, content } = item as R.EasyInputMessage;
  return { kind: role === 'user' ? 'user' : 'assistant', pieces: piecesOf(content) };
}

function outputOf({ blocks, thinks, end }: Completion, { isGpt }: Dialect): Output[] {
  const message = (part: R.ResponseOutputMessage['content'][number]): Output => ({
    type: 'message',
    id: newId('msg'),
    role: 'assistant',
    status: 'completed',
    phase: blocks.some((block) => 'tool' in block) ? 'commentary' : 'final_answer',
    content: [part],
  });
  const reasoning: Output = {
    type: 'reasoning',
    id: newId('rs'),
    summary: [],
    ...(isGpt
      ? { encrypted_content: randomBytes(60).toString('base64') }
      : { content: [{ type: 'reasoning_text', text: 'Let me see.' }] }),
  };
  const said = blocks.map((block): Output => {
    if ('text' in block) return message({ type: 'output_text', text: block.text, annotations: [] });
    const call = { id: newId('fc'), call_id: newId('call'), name: block.tool, arguments: argumentsOf(block.input) };
    return { type: 'function_call', ...call, status: 'completed' };
  });
  const refusal = end === 'refused' ? [message({ type: 'refusal', refusal: 'I cannot help with that.' })] : [];
  return [...(thinks ? [reasoning] : []), ...said, ...refusal];
}

function itemEvents(item: Output, output_index: number): Event[] {
  const at = { item_id: item.id as string, output_index };
  const around = (start: Output, deltas: Event[]): Event[] => [
    { type: 'response.output_item.added', output_index, item: start },
    ...deltas,
    { type: 'response.output_item.done', output_index, item },
  ];
  // The first copy of the encrypted content is incomplete, as the API's is.
  if (item.type === 'reasoning')
    return around({ ...item, encrypted_content: item.encrypted_content?.slice(0, 40) }, []);
  if (item.type === 'function_call') {
    const deltas = halves(item.arguments).map(
      (delta): Event => ({ type: 'response.function_call_arguments.delta', ...at, delta }),
    );
    return around({ ...item, arguments: '', status: 'in_progress' }, deltas);
  }
  const texts = item.content.flatMap((part) => (part.type === 'output_text' ? halves(part.text) : []));
  return around(
    { ...item, content: [], status: 'in_progress' },
    texts.map((delta): Event => ({ type: 'response.output_text.delta', ...at, content_index: 0, delta, logprobs: [] })),
  );
}

const responseWith = (fields: Partial<R.Response>): R.Response => ({
  id: 'resp_1',
  object: 'response',
  created_at: 0,
  model: '',
  output: [],
  output_text: '',
  error: null,
  incomplete_details: null,
  instructions: null,
  metadata: null,
  parallel_tool_calls: true,
  temperature: null,
  top_p: null,
  tool_choice: 'auto',
  tools: [],
  ...fields,
});

function closingEvent(completion: Completion, output: Output[], { price }: Dialect): Event {
  const { all, ...input_tokens_details } = inputCounts(completion);
  const { output_tokens } = completion.usage;
  const usage: R.ResponseUsage = {
    input_tokens: all,
    input_tokens_details,
    output_tokens,
    output_tokens_details: { reasoning_tokens: completion.reasoningTokens },
    total_tokens: all + output_tokens,
    ...price,
  };
  if (completion.end === 'finished' || completion.end === 'refused')
    return { type: 'response.completed', response: responseWith({ status: 'completed', output, usage }) };
  const incomplete_details = completion.end === 'max-tokens' ? { reason: 'max_output_tokens' as const } : {};
  return {
    type: 'response.incomplete',
    response: responseWith({ status: 'incomplete', output, usage, incomplete_details }),
  };
}

const frame = (event: { type: string }, sequence_number: number): string =>
  `event: ${event.type}\ndata: ${JSON.stringify({ ...event, sequence_number })}\n\n`;

/** Malformed arguments may come back repaired. */
const comparable = (item: object | undefined): object => ({ ...item, arguments: undefined });

export const responsesProtocol: ProtocolFactory = (dialect) => {
  /** Each finished reply, by the id of each of its items and calls. */
  const issued = new Map<string, Output[]>();

  function requireRepliesUnchanged(input: Item[], mayDropReasoning: boolean): void {
    for (let at = 0; at < input.length; at++) {
      const { id, call_id, type } = Object(input[at]);
      if (type === 'function_call_output') continue;
      const reply = issued.get(id ?? call_id);
      if (id && !reply) throw new Violation(`Item '${id}' belongs to no finished reply.`);
      if (!reply || (!id && mayDropReasoning)) continue;
      if (reply.at(-1)?.type === 'reasoning')
        throw new Violation(`Item '${id}' of type 'reasoning' was provided without its required following item.`);
      if (!reply.every((item, offset) => isDeepStrictEqual(comparable(item), comparable(input[at + offset]))))
        throw new Violation(`The reply with '${id ?? call_id}' did not come back whole and unchanged.`);
      at += reply.length - 1;
    }
  }

  return {
    read(body, mayDropReasoning) {
      const request = parseStrictly(ResponsesRequest, body);
      requireRepliesUnchanged(request.input, mayDropReasoning);
      if (!dialect.isGpt && request.input.some((item) => Array.isArray(Object(item).output)))
        throw new Violation('This server takes only text as the output of a call.');
      return {
        model: request.model,
        system: request.instructions ?? '',
        tools: (request.tools ?? []) as R.FunctionTool[],
        entries: request.input.map(entryOf),
        maxTokens: request.max_output_tokens ?? undefined,
        effort: request.reasoning?.effort ?? undefined,
        cacheKey: request.prompt_cache_key,
        cachesEnd: request.prompt_cache_options?.mode !== 'explicit',
      };
    },
    write(completion) {
      const output = outputOf(completion, dialect);
      for (const item of completion.end === 'finished' ? output : []) {
        for (const id of [item.id, Object(item).call_id]) if (id) issued.set(id, output);
      }
      const response = responseWith({ status: 'in_progress' });
      const opening: Event[] = [
        { type: 'response.created', response },
        { type: 'response.in_progress', response },
      ];
      const events = output.flatMap(itemEvents);
      // OpenRouter finishes the reasoning item last.
      if (dialect.name === 'openrouter' && completion.thinks) events.push(...events.splice(1, 1));
      const content = [...opening, { type: 'keepalive' }, ...events].map(frame);
      return { content, closing: [frame(closingEvent(completion, output, dialect), content.length)] };
    },
    fail({ type, code, message }) {
      const failed = {
        type: 'response.failed',
        response: { ...responseWith({ status: 'failed' }), error: { code, message } },
      };
      // OpenAI sends an `error` event first, with its details nested, unlike in its own description of the API.
      const error = { type: 'error', error: { type, code, message, param: null } };
      return (dialect.name === 'openai' ? [error, failed] : [failed]).map(frame);
    },
  };
};
