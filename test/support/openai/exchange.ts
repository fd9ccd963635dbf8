// What the two protocols of this test double have in common.
import { z } from 'zod';
import type { StreamedUsage } from '../../../src/cli/demo/message-stream.js';
import type { ScriptedBlock } from '../messages/answers.js';
import type { Dialect } from './dialects.js';

/** An error that a correct client may get too. */
export class Rejection extends Error {
  constructor(
    readonly status: number,
    message: string,
    readonly code: string | null = null,
    readonly type = status < 500 ? 'invalid_request_error' : 'server_error',
  ) {
    super(message);
  }
}

/** An error that no correct client would get. It fails the test. */
export class Violation extends Rejection {
  constructor(message: string, status = 400) {
    super(status, message);
  }
}

/**
 * A schema that refuses unknown fields. The compiler, run by double.test.ts, holds it to `T`, a type of the `openai` package: it cannot
 * allow a field or a value that `T` lacks, or leave out a field that `T` requires.
 */
export function strict<T>(shape: { [K in keyof T]: z.ZodType<T[K]> }): z.ZodType<T> {
  return z.strictObject(shape as z.ZodRawShape) as unknown as z.ZodType<T>;
}

export function parseStrictly<T>(schema: z.ZodType<T>, body: unknown): T {
  const { error } = schema.safeParse(body);
  if (error) throw new Violation(z.prettifyError(error));
  return body as T;
}

export const ToolName = z.string().regex(/^[\w-]{1,64}$/);
export const CallId = z.string().min(1).max(64);
export const ImageUrl = z.string().regex(/^data:image\/(png|jpeg|gif|webp);base64,./);
export const Effort = z.enum(['none', 'low', 'medium', 'high', 'xhigh', 'max']);
export const Parameters = z.looseObject({ type: z.literal('object') });

export type Piece = { text: string; breakpoint?: boolean } | { imageUrl: string; breakpoint?: boolean };

/** One message or item of a request, whichever the protocol. */
export type Entry =
  | { kind: 'user' | 'assistant'; pieces: Piece[] }
  | { kind: 'call'; id: string; name: string; json: string }
  | { kind: 'result'; id: string; pieces: Piece[] }
  | { kind: 'reasoning'; signature: string };

export interface Prompt {
  model: string;
  system: string;
  tools: { name: string; description?: string | null; parameters?: object | null }[];
  entries: Entry[];
  /** Undefined if the request sets no cap that this server reads. */
  maxTokens: number | undefined;
  effort: string | undefined;
  cacheKey?: string | null;
  /** False if only explicit breakpoints are written. */
  cachesEnd: boolean;
}

/** What the scripted model answers, before it is put in a protocol's form. */
export interface Completion {
  blocks: ScriptedBlock[];
  thinks: boolean;
  end: 'finished' | 'max-tokens' | 'cut-off' | 'refused';
  /** In the terms of the Messages API, as scripts give it. The output includes `reasoningTokens`. */
  usage: StreamedUsage;
  reasoningTokens: number;
}

/** One protocol's side of a server. It remembers the reasoning that it gave out, to check what comes back. */
export interface Protocol {
  /** Throws if the server would refuse the request. With `mayDropReasoning`, a reply may come back without it. */
  read(body: unknown, mayDropReasoning: boolean): Prompt;
  /** The frames of the stream: those of the reply's content, then those that close it. */
  write(completion: Completion, body: unknown): { content: string[]; closing: string[] };
  /** The frames of an error inside a stream. */
  fail(error: Rejection): string[];
}

export type ProtocolFactory = (dialect: Dialect) => Protocol;

/** A script gives a string as the input to make the model write malformed arguments. */
export const argumentsOf = (input: unknown): string => (typeof input === 'string' ? input : JSON.stringify(input));

export const halves = (text: string): string[] => {
  const characters = [...text];
  return [characters.slice(0, characters.length >> 1).join(''), characters.slice(characters.length >> 1).join('')];
};

export function inputCounts({ usage }: Completion): { all: number; cached_tokens: number; cache_write_tokens: number } {
  const [cached_tokens, cache_write_tokens] = [
    usage.cache_read_input_tokens ?? 0,
    usage.cache_creation_input_tokens ?? 0,
  ];
  return { all: usage.input_tokens + cached_tokens + cache_write_tokens, cached_tokens, cache_write_tokens };
}
