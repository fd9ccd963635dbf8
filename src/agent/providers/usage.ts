import { parseJson } from '../../core/packing.js';

function withUsage(line: string): string {
  if (!/^data:.*"message_(start|delta)"/.test(line)) return line;
  const event = Object(parseJson(line.slice('data:'.length)));
  if (event.type === 'message_delta') event.usage ??= {};
  else if (event.type === 'message_start') event.message = { ...event.message, usage: { ...event.message?.usage } };
  else return line;
  return `data: ${JSON.stringify(event)}`;
}

/**
 * A `fetch` that adds an empty `usage` to stream events without one. Some servers count no tokens, and the client fails
 * without that field.
 */
export async function fetchWithUsage(url: string | URL | Request, request?: RequestInit): Promise<Response> {
  const response = await fetch(url, request);
  if (!response.ok || !response.body) return response;
  let rest = '';
  const lines = new TransformStream<string, string>({
    transform(chunk, stream) {
      const whole = (rest + chunk).split('\n');
      rest = whole.pop() as string;
      for (const line of whole) stream.enqueue(`${withUsage(line)}\n`);
    },
    flush: (stream) => stream.enqueue(withUsage(rest)),
  });
  const body = response.body.pipeThrough(new TextDecoderStream()).pipeThrough(lines);
  return new Response(body.pipeThrough(new TextEncoderStream()), response);
}
