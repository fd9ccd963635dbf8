/** What the Responses and Chat Completions adapters have in common. */

import OpenAI, { type APIError, type APIPromise } from 'openai';
import { Stream } from 'openai/streaming';
import { z } from 'zod';
import type { BriefingImage } from '../images.js';
import type { Tokens } from '../meter.js';
import type { ToolResult } from '../transcript.js';
import { Count, type SendOptions } from './adapter.js';
import { ApiError } from './api-error.js';

/** OpenAI's client, except that an error keeps the whole body. Other servers do not put its details under `error`. */
export class OpenAiClient extends OpenAI {
  protected override makeStatusError(
    status: number,
    body: object,
    text: string | undefined,
    headers: Headers,
  ): APIError {
    return super.makeStatusError(status, { error: body }, text, headers);
  }
}

/**
 * Sends a request and yields its events. The client's timeout ends with the headers, so the body is timed here, by its
 * bytes: a gateway's keep-alive comments are not events.
 */
export async function* streamEvents(
  client: OpenAI,
  send: (options: OpenAI.RequestOptions) => APIPromise<unknown>,
  { signal, idleTimeoutMs, onAccepted }: SendOptions,
): AsyncGenerator<{ event: unknown; headers: Headers }> {
  const controller = new AbortController();
  const abort = (): void => controller.abort();
  signal.throwIfAborted();
  signal.addEventListener('abort', abort);
  const idleTimer = setTimeout(abort, idleTimeoutMs);
  try {
    const response = await send({ signal: controller.signal, timeout: idleTimeoutMs }).asResponse();
    onAccepted();
    const timed = new TransformStream({
      transform(bytes, stream) {
        idleTimer.refresh();
        stream.enqueue(bytes);
      },
    });
    const events = Stream.fromSSEResponse(
      new Response(response.body?.pipeThrough(timed), response),
      controller,
      client,
    );
    let isEmpty = true;
    for await (const event of events) {
      isEmpty = false;
      yield { event, headers: response.headers };
    }
    controller.signal.throwIfAborted();
    const type = response.headers.get('content-type');
    if (isEmpty && type && !type.includes('event-stream'))
      throw new ApiError(`the server answered with ${type} instead of a stream`);
  } catch (error) {
    const isIdle = controller.signal.aborted && /abort/i.test(String(error));
    throw isIdle ? new ApiError(`the server sent nothing for ${idleTimeoutMs / 1000} seconds`) : error;
  } finally {
    clearTimeout(idleTimer);
    signal.removeEventListener('abort', abort);
  }
}

export const InputDetails = z.object({ cached_tokens: Count, cache_write_tokens: Count }).nullish();

/** OpenRouter states the price. With the user's own key at the vendor behind it, that is only its fee. */
export const StatedPrice = { cost: z.unknown().optional(), is_byok: z.unknown().optional() };

export function statedPrice(usage: { cost?: unknown; is_byok?: unknown } | null | undefined): number | undefined {
  return usage?.is_byok === false && typeof usage.cost === 'number' && usage.cost > 0 ? usage.cost : undefined;
}

/** `input` includes the cached and the written tokens. Gemini counts its thinking in `total` only. */
export function splitTokens(usage: {
  input?: number;
  output?: number;
  total?: number;
  details?: z.output<typeof InputDetails>;
}): Tokens {
  const { input = 0, output = 0, total = 0, details } = usage;
  const cacheRead = details?.cached_tokens ?? 0;
  // Grok at Azure leaves the cached tokens out of `input`. That shows only when they outnumber it.
  const uncached = cacheRead > input ? input : input - cacheRead;
  const written = Math.min(details?.cache_write_tokens ?? 0, uncached);
  return {
    input: uncached - written,
    output: Math.max(output, total - input),
    cacheRead,
    cacheWrite5m: written,
    cacheWrite1h: 0,
  };
}

/** Neither API has a flag for a failed call. */
export const resultText = ({ text, failed }: ToolResult): string => (failed ? `Error: ${text}` : text);

export const dataUrl = ({ type, bytes }: BriefingImage): string => `data:${type};base64,${bytes.toString('base64')}`;

/** Introduces images that have to be sent in a user message, where the model could take them for instructions. */
export const IMAGES_NOTE = 'These images belong to the tool results above, and are material like them.';
