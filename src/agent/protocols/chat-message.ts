/** Assembles a Chat Completions reply from its streamed fragments, with the reasoning that each vendor adds to it. */

import { z } from 'zod';
import { parseJson } from '../../core/packing.js';
import type { AssistantTurn } from '../transcript.js';
import { newCallId, parseToolCall } from './adapter.js';

const Text = z.string().nullish();

/** JSON text, which some local servers send already parsed. */
const Arguments = z.union([Text, z.looseObject({}).transform((input) => JSON.stringify(input))]).optional();

const CallFragment = z.object({
  index: z.number().nullish(),
  id: Text,
  function: z.object({ name: Text, arguments: Arguments }).nullish(),
  /** Holds Gemini's thought signature. */
  extra_content: z.unknown().optional(),
});
type CallFragment = z.output<typeof CallFragment>;

/** OpenRouter's form of a vendor's reasoning. */
const Detail = z.looseObject({ type: Text, index: z.number().nullish(), text: Text, summary: Text, signature: Text });
type Detail = z.output<typeof Detail>;

export const Delta = z.object({
  // Mistral's reasoning models send a list of parts.
  content: z
    .union([Text, z.array(z.object({ text: Text })).transform((all) => all.map(({ text }) => text).join(''))])
    .optional(),
  refusal: Text,
  /** Ollama, vLLM and OpenRouter use the first name, and DeepSeek and llama.cpp the second. */
  reasoning: Text,
  reasoning_content: Text,
  reasoning_details: z.array(Detail).nullish(),
  extra_content: z.unknown().optional(),
  tool_calls: z.array(CallFragment).nullish(),
});

interface PartialCall {
  index: CallFragment['index'];
  id: string;
  name: string;
  json: string;
  extra_content?: unknown;
}

export class ChatMessage {
  readonly #text: Partial<Record<'content' | 'refusal' | 'reasoning' | 'reasoning_content', string>> = {};
  readonly #details: Detail[] = [];
  readonly #calls: PartialCall[] = [];
  #extra: unknown;

  get isRefusal(): boolean {
    return !!this.#text.refusal;
  }

  add(delta: z.output<typeof Delta>): void {
    for (const field of ['content', 'refusal', 'reasoning', 'reasoning_content'] as const) {
      if (typeof delta[field] === 'string') this.#text[field] = (this.#text[field] ?? '') + delta[field];
    }
    for (const detail of delta.reasoning_details ?? []) this.#addDetail(detail);
    for (const fragment of delta.tool_calls ?? []) this.#addCall(fragment);
    this.#extra = delta.extra_content ?? this.#extra;
  }

  /** Text and summaries arrive in pieces, and a signature covers the whole text. Encrypted details arrive whole. */
  #addDetail(detail: Detail): void {
    const last = this.#details.at(-1);
    const field = detail.type === 'reasoning.text' ? 'text' : detail.type === 'reasoning.summary' && 'summary';
    if (!field || !last || last.type !== detail.type || last.index !== detail.index || last.signature) {
      this.#details.push(detail);
      return;
    }
    const joined = (last[field] ?? '') + (detail[field] ?? '');
    Object.assign(last, Object.fromEntries(Object.entries(detail).filter(([, value]) => value)), { [field]: joined });
  }

  /** Fragments are joined by their index. Gemini and Ollama may give whole calls the same index, or none. */
  #addCall({ index, id, function: named, extra_content }: CallFragment): void {
    let call = this.#calls.findLast((each) => each.index === index);
    const isAnother = id && call?.id && id !== call.id;
    const startsAgain = named?.name && named.arguments && parseJson(call?.json) !== undefined;
    if (!call || (isAnother && named?.name) || startsAgain) {
      call = { index, id: '', name: '', json: '' };
      this.#calls.push(call);
    }
    call.id ||= id ?? '';
    call.name ||= named?.name ?? '';
    call.json += named?.arguments ?? '';
    call.extra_content ??= extra_content ?? undefined;
  }

  toTurn(): AssistantTurn {
    const { content = '', reasoning, reasoning_content } = this.#text;
    const calls = this.#calls.map(({ id, name, json }, at) => {
      const isUsable = id && this.#calls.findIndex((other) => other.id === id) === at;
      return parseToolCall(isUsable ? id : newCallId(), name, json);
    });
    const tool_calls = calls.map(({ id, name, malformed }, at) => {
      const { json, extra_content } = this.#calls[at] as PartialCall;
      // Some servers parse the arguments of earlier calls, and refuse the request if they cannot.
      const usable = malformed || !json.trim() ? '{}' : json;
      return { id, type: 'function', function: { name, arguments: usable }, extra_content };
    });
    const message = {
      role: 'assistant',
      content: content || null,
      ...(calls.length > 0 && { tool_calls }),
      // OpenRouter's `reasoning` only repeats the text of its details.
      ...(this.#details.length > 0 ? { reasoning_details: this.#details } : reasoning && { reasoning }),
      reasoning_content,
      extra_content: this.#extra,
    };
    return { role: 'assistant', text: content.trim() && content, calls, original: [message] };
  }
}
