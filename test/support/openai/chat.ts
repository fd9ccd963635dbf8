// The server side of Chat Completions, with each vendor's way of streaming calls and reasoning.
import { randomBytes } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import type OpenAI from 'openai';
import { newId } from '../messages/respond.js';
import { type AssistantMessage, type ChatCall, ChatRequest, requireDialect } from './chat-request.js';
import type { Dialect } from './dialects.js';
import {
  argumentsOf,
  type Completion,
  type Entry,
  halves,
  inputCounts,
  type ProtocolFactory,
  parseStrictly,
  Violation,
} from './exchange.js';

type Choice = OpenAI.ChatCompletionChunk.Choice;

const signatureOf = (message: AssistantMessage): unknown =>
  message.reasoning_details ?? message.reasoning ?? message.reasoning_content ?? message.tool_calls?.[0]?.extra_content;

function entriesOf(message: ChatRequest['messages'][number]): Entry[] {
  if (message.role === 'system') return [];
  if (message.role === 'tool')
    return [{ kind: 'result', id: message.tool_call_id, pieces: [{ text: `${message.content}` }] }];
  if (message.role === 'user') {
    const parts = typeof message.content === 'string' ? [{ text: message.content }] : message.content;
    const pieces = parts.map(Object).map(({ text, image_url }) => (image_url ? { imageUrl: image_url.url } : { text }));
    return [{ kind: 'user', pieces }];
  }
  const signature = JSON.stringify(signatureOf(message));
  return [
    ...(signature && !signature.includes('skip_thought') ? [{ kind: 'reasoning', signature } as const] : []),
    ...(message.content ? [{ kind: 'assistant', pieces: [{ text: `${message.content}` }] } satisfies Entry] : []),
    ...(message.tool_calls ?? []).map(
      ({ id, function: { name, arguments: json } }): Entry => ({ kind: 'call', id, name, json }),
    ),
  ];
}

/** A reply's reasoning: the deltas that carry it, and the fields in which it must come back. */
function reasoningOf({ name }: Dialect): { deltas: object[]; fields: Partial<AssistantMessage> } {
  const text = `Let me see. ${newId('thought')}`;
  if (name === 'openrouter') {
    const detail = { type: 'reasoning.text', index: 0, format: 'anthropic-claude-v1' };
    const signature = randomBytes(30).toString('base64');
    const encrypted = { type: 'reasoning.encrypted', index: 1, data: randomBytes(30).toString('base64') };
    const pieces = halves(text).map((half) => ({ reasoning: half, reasoning_details: [{ ...detail, text: half }] }));
    return {
      deltas: [...pieces, { reasoning_details: [{ ...detail, signature }] }, { reasoning_details: [encrypted] }],
      fields: { reasoning_details: [{ ...detail, text, signature }, encrypted] },
    };
  }
  const field = { vllm: 'reasoning', ollama: 'reasoning', deepseek: 'reasoning_content' }[name as string];
  if (!field) return { deltas: [], fields: {} };
  return { deltas: halves(text).map((half) => ({ [field]: half })), fields: { [field]: text } };
}

function callDeltas(call: ChatCall, index: number, { name }: Dialect): object[] {
  // Gemini sends each call whole, with no index and sometimes no id. Ollama has given every call the index 0.
  if (name === 'gemini') return [{ tool_calls: [{ ...call, id: index === 0 ? call.id : '' }] }];
  if (name === 'ollama') return [{ tool_calls: [{ ...call, index: 0 }] }];
  return [
    { tool_calls: [{ ...call, index, function: { ...call.function, arguments: '' } }] },
    ...halves(call.function.arguments).map((half) => ({ tool_calls: [{ index, function: { arguments: half } }] })),
  ] satisfies Choice['delta'][];
}

function usageOf(completion: Completion, { name, price }: Dialect): OpenAI.CompletionUsage {
  const { all, ...prompt_tokens_details } = inputCounts(completion);
  const { output_tokens } = completion.usage;
  const totals = { prompt_tokens: all, total_tokens: all + output_tokens, prompt_tokens_details };
  // Gemini counts its thinking in the total only.
  if (name === 'gemini') return { ...totals, completion_tokens: output_tokens - completion.reasoningTokens };
  return {
    ...totals,
    completion_tokens: output_tokens,
    completion_tokens_details: { reasoning_tokens: completion.reasoningTokens },
    ...price,
  };
}

function finishReason({ end }: Completion, hasCalls: boolean, { name, isGpt }: Dialect): Choice['finish_reason'] {
  if (end === 'refused') return isGpt ? 'stop' : 'content_filter';
  if (end !== 'finished') return 'length';
  return hasCalls && name !== 'gemini' ? 'tool_calls' : 'stop';
}

const frame = (data: unknown): string => `data: ${JSON.stringify(data)}\n\n`;

function chunk(choices: Choice[], usage?: OpenAI.CompletionUsage): string {
  const whole: OpenAI.ChatCompletionChunk = {
    id: 'chatcmpl-1',
    object: 'chat.completion.chunk',
    created: 0,
    model: '',
    choices,
    usage,
  };
  return frame(whole);
}

export const chatProtocol: ProtocolFactory = (dialect) => {
  /** The reasoning of each finished reply, by the id of its first call. */
  const issued = new Map<string, unknown>();

  return {
    read(body, mayDropReasoning) {
      const request = parseStrictly(ChatRequest, body);
      requireDialect(request, dialect);
      for (const message of request.messages) {
        const id = (message.role === 'assistant' && message.tool_calls?.[0]?.id) || '';
        if (
          issued.has(id) &&
          !mayDropReasoning &&
          !isDeepStrictEqual(signatureOf(message as AssistantMessage), issued.get(id))
        )
          throw new Violation(`The reasoning of the reply with ${id} did not come back unchanged.`);
      }
      // Ollama ignores the newer name, and DeepSeek does not know it either.
      const newer = ['ollama', 'deepseek'].includes(dialect.name) ? undefined : request.max_completion_tokens;
      return {
        model: request.model,
        system: `${request.messages.find(({ role }) => role === 'system')?.content ?? ''}`,
        tools: (request.tools ?? []).map((tool) => tool.function),
        entries: request.messages.flatMap(entriesOf),
        maxTokens: newer ?? request.max_tokens ?? undefined,
        effort: request.reasoning_effort ?? undefined,
        cachesEnd: !request.model.includes('claude') || request.cache_control !== undefined,
      };
    },
    write(completion, body) {
      const { deltas, fields } = completion.thinks ? reasoningOf(dialect) : { deltas: [], fields: {} };
      const calls = completion.blocks
        .filter((block) => 'tool' in block)
        .map(
          ({ tool, input }, index): ChatCall => ({
            type: 'function',
            id: newId('call'),
            function: { name: tool, arguments: argumentsOf(input) },
            ...(dialect.name === 'gemini' &&
              index === 0 && { extra_content: { google: { thought_signature: newId('signature') } } }),
          }),
        );
      if (calls[0]) issued.set(calls[0].id, signatureOf({ role: 'assistant', ...fields, tool_calls: calls }));
      const all = [
        { role: 'assistant', content: '' },
        ...deltas,
        ...completion.blocks.flatMap((block) =>
          'text' in block ? halves(block.text).map((content) => ({ content })) : [],
        ),
        ...(completion.end === 'refused' && dialect.isGpt ? [{ refusal: 'I cannot help with that.' }] : []),
        ...calls.flatMap((call, index) => callDeltas(call, index, dialect)),
      ];
      const preamble = { azure: [chunk([])], openrouter: [': OPENROUTER PROCESSING\n\n'] }[dialect.name as string];
      const finish_reason = finishReason(completion, calls.length > 0, dialect);
      return {
        content: [...(preamble ?? []), ...all.map((delta) => chunk([{ index: 0, delta, finish_reason: null }]))],
        closing: [
          chunk([{ index: 0, delta: {}, finish_reason }]),
          ...((body as ChatRequest).stream_options?.include_usage ? [chunk([], usageOf(completion, dialect))] : []),
          'data: [DONE]\n\n',
        ],
      };
    },
    fail(error) {
      const body = Object([dialect.errorBody(error)].flat()[0]);
      return [frame({ error: body.error ?? body })];
    },
  };
};
