/** A conversation in our own terms. Each protocol's adapter translates it to and from its API. */

import type { BriefingImage } from './images.js';

export type CacheLifetime = '5m' | '1h';

export interface ToolDefinition {
  name: string;
  description: string;
  /** The JSON Schema of the tool's input. */
  schema: { type: 'object'; [keyword: string]: unknown };
}

export interface ToolCall {
  id: string;
  name: string;
  input: object;
  /** Set if the model's arguments were not a JSON object. `input` is then empty. */
  malformed?: true;
}

export interface ToolResult {
  callId: string;
  text: string;
  images?: BriefingImage[];
  failed?: boolean;
}

/** The results of the previous turn's calls, then our own text. */
export interface UserTurn {
  role: 'user';
  results: ToolResult[];
  text?: string;
  /** Images that follow the text, for servers that cannot take them in a result. */
  images?: BriefingImage[];
}

export interface AssistantTurn {
  role: 'assistant';
  text: string;
  calls: ToolCall[];
  /**
   * The reply in the API's own form, with its signed or encrypted reasoning. Only the adapter reads it, and sends it
   * back unchanged. Without it, the adapter builds the turn from `text` and `calls`.
   */
  original?: object[];
  /** Set if we wrote this turn, to hand over untrusted text as the result of its call. */
  invented?: true;
}

export type Turn = UserTurn | AssistantTurn;

export interface Transcript {
  system: string;
  tools: ToolDefinition[];
  turns: Turn[];
  /** Null for a conversation of one call, whose cache nothing would read. */
  cache: CacheLifetime | null;
}

/** The id of the call whose result is the briefing. Concurrent conversations share their prefix up to that result. */
export const BRIEFING_CALL_ID = 'toolu_briefing';

export const userText = (text: string): UserTurn => ({ role: 'user', results: [], text });

/** Hands over text that outsiders can influence as a tool result, which models treat as data. `text` is trusted. */
export function briefingTurns(result: ToolResult, text: string): Turn[] {
  return [
    { role: 'assistant', text: '', calls: [{ id: result.callId, name: 'briefing', input: {} }], invented: true },
    { role: 'user', results: [result], text },
  ];
}

/** Removes all reasoning from the transcript, for good. Returns false if it had none. */
export function dropReasoning({ turns }: Transcript): boolean {
  const replies = turns.filter((turn): turn is AssistantTurn => turn.role === 'assistant' && !!turn.original);
  for (const reply of replies) delete reply.original;
  return replies.length > 0;
}
