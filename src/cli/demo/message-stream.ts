// The server side of the Messages API's event stream, for the demo's scripted models and for the tests.
import type { ServerResponse } from 'node:http';
import type { RefusalStopDetails, StopReason, Usage } from '@anthropic-ai/sdk/resources/messages';

export type StreamedBlock =
  | { type: 'text'; text: string }
  | { type: 'tool_use'; id: string; name: string; input: unknown }
  | { type: 'thinking'; thinking: string; signature: string };

export type StreamedUsage = Pick<Usage, 'input_tokens' | 'output_tokens'> & Partial<Usage>;

export interface StreamedMessage {
  id: string;
  model: string;
  content: StreamedBlock[];
  stop_reason: StopReason;
  stop_details?: RefusalStopDetails;
  usage: StreamedUsage;
}

export interface StreamEvent {
  type: string;
  [field: string]: unknown;
}

/** Answers a Messages request with a finished reply, in the events that the API would send for it. */
export function streamMessage(response: ServerResponse, message: StreamedMessage): void {
  writeEvents(response, messageEvents(message));
  response.end();
}

export function writeEvents(response: ServerResponse, events: StreamEvent[]): void {
  if (!response.headersSent) {
    response.writeHead(200, { 'content-type': 'text/event-stream; charset=utf-8', 'cache-control': 'no-cache' });
  }
  response.write(events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}  \n\n`).join(''));
}

export function messageEvents(message: StreamedMessage): StreamEvent[] {
  const { content, stop_reason, stop_details = null, usage, ...identity } = message;
  // The API sends the split of cache writes by lifetime only in the first event.
  const { cache_creation: _split, ...totals } = usage;
  const opening = { ...identity, type: 'message', role: 'assistant', content: [], stop_reason: null };
  return [
    { type: 'message_start', message: { ...opening, stop_sequence: null, usage: { ...usage, output_tokens: 1 } } },
    { type: 'ping' },
    ...content.flatMap(blockEvents),
    { type: 'message_delta', delta: { stop_reason, stop_sequence: null, stop_details }, usage: totals },
    { type: 'message_stop' },
  ];
}

function blockEvents(block: StreamedBlock, index: number): StreamEvent[] {
  const { opening, deltas } = splitBlock(block);
  return [
    { type: 'content_block_start', index, content_block: opening },
    ...deltas.map((delta) => ({ type: 'content_block_delta', index, delta })),
    { type: 'content_block_stop', index },
  ];
}

function splitBlock(block: StreamedBlock): { opening: object; deltas: object[] } {
  switch (block.type) {
    case 'text':
      return {
        opening: { ...block, text: '' },
        deltas: chunksOf(block.text).map((text) => ({ type: 'text_delta', text })),
      };
    case 'tool_use':
      return {
        opening: { ...block, input: {}, caller: { type: 'direct' } },
        deltas: ['', ...chunksOf(JSON.stringify(block.input))].map((json) => ({
          type: 'input_json_delta',
          partial_json: json,
        })),
      };
    case 'thinking':
      return {
        opening: { ...block, thinking: '', signature: '' },
        deltas: [
          { type: 'thinking_delta', thinking: block.thinking },
          { type: 'signature_delta', signature: block.signature },
        ],
      };
  }
}

/** Cuts text into about eight chunks, between characters but regardless of JSON tokens. */
function chunksOf(text: string): string[] {
  return text.match(new RegExp(`.{1,${Math.ceil(text.length / 8) + 1}}`, 'gsu')) ?? [];
}
