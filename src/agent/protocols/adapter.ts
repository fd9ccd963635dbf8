/** What the adapter of each protocol is given, and what it returns. */

import { randomBytes } from 'node:crypto';
import { z } from 'zod';
import type { Effort } from '../../core/config/models.js';
import type { Feature } from '../../core/config/providers.js';
import { parseJson } from '../../core/packing.js';
import type { Tokens } from '../meter.js';
import type { AssistantTurn, ToolCall, Transcript } from '../transcript.js';

/** Something that a server may not support. The configuration can name a `Feature`; the rest are learnt. */
export type Capability =
  | Feature
  | 'version'
  | 'highest-effort'
  | 'large-images'
  | 'invented-calls'
  | 'mixed-turns'
  | 'max_tokens'
  | 'store'
  | 'stream_options';

export interface ModelRequest {
  transcript: Transcript;
  /** The provider's id for the model. */
  model: string;
  /** Undefined if the server takes none. */
  effort: Effort | undefined;
  /** The most output tokens, reasoning included. The budget depends on the server being told this. */
  maxTokens: number;
  lacks: ReadonlySet<Capability>;
}

export interface SendOptions {
  signal: AbortSignal;
  /** How long the server may send nothing before the request is given up. */
  idleTimeoutMs: number;
  /** Called when the server has accepted the request. From then on it may cost money. */
  onAccepted(): void;
  /** Called when the model starts to write, with the token counts so far if the server gives any. */
  onBegin(tokens?: Tokens): void;
  /** Called with the token counts that the server reports, so that they are charged even if the reply then fails. */
  onUsage(tokens: Tokens): void;
}

export interface Reply {
  turn: AssistantTurn;
  /** Only a `finished` reply may be used. `max-tokens` reached the output cap, and `cut-off` is any other early end. */
  end: 'finished' | 'max-tokens' | 'cut-off' | 'context-full' | 'refused';
  /** The kind of refusal, if the server names one. */
  category?: string;
  /** Zero where the server gave no count. */
  tokens: Tokens;
  /** The price in dollars, if the server states it. */
  usd?: number;
}

export interface Adapter {
  /** Makes one request, with no retry. Any failure of the server or the network is thrown as an `ApiError`. */
  send(request: ModelRequest, options: SendOptions): Promise<Reply>;
}

/** A token count. Some servers leave counts out. */
export const Count = z
  .number()
  .min(0)
  .nullish()
  .transform((count) => count ?? 0);

/** An id for a call to which the server gave none. */
export const newCallId = (): string => `call_${randomBytes(12).toString('hex')}`;

/** Reads a call whose arguments arrived as JSON text. A call without arguments may have no text at all. */
export function parseToolCall(id: string, name: string, json: string): ToolCall {
  const input = json.trim() ? parseJson(json) : {};
  const isObject = typeof input === 'object' && input !== null && !Array.isArray(input);
  return isObject ? { id, name, input } : { id, name, input: {}, malformed: true };
}
