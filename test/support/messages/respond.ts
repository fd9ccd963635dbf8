import { randomUUID } from 'node:crypto';
import type { ServerResponse } from 'node:http';
import {
  messageEvents,
  type StreamEvent,
  type StreamedBlock,
  type StreamedMessage,
  streamMessage,
  writeEvents,
} from '../../../src/cli/demo/message-stream.js';
import type { HttpFault, Reply, ScriptedBlock, StreamFault } from './answers.js';
import type { Quote } from './cache.js';
import { thinks } from './models.js';
import { tokensIn } from './prompt.js';
import type { Examined } from './rules.js';
import { sign } from './signatures.js';

const ERROR_TYPES: Record<number, string> = {
  400: 'invalid_request_error',
  401: 'authentication_error',
  402: 'billing_error',
  403: 'permission_error',
  404: 'not_found_error',
  413: 'request_too_large',
  429: 'rate_limit_error',
  504: 'timeout_error',
  529: 'overloaded_error',
};

export function newId(prefix: string): string {
  return `${prefix}_${randomUUID().replaceAll('-', '').slice(0, 24)}`;
}

export function sendError(response: ServerResponse, fault: Omit<HttpFault, 'fault'>): void {
  const type = fault.type ?? ERROR_TYPES[fault.status] ?? 'api_error';
  const details = fault.errorCode ? { error_code: fault.errorCode } : undefined;
  const error = { type, message: fault.message ?? type, details };
  response.writeHead(fault.status, { 'content-type': 'application/json', ...fault.headers });
  response.end(JSON.stringify({ type: 'error', error, request_id: response.getHeader('request-id') }));
}

export function compose(
  reply: Reply | StreamFault,
  { request, parts, model }: Examined,
  quote: Quote,
): StreamedMessage {
  const content = (reply.blocks ?? []).map(toBlock);
  const written = tokensIn(JSON.stringify(reply.blocks ?? []));
  if (thinks(request, model) && reply.thinking !== false) {
    content.unshift({ type: 'thinking', thinking: '', signature: sign(parts) });
  }
  const message: StreamedMessage = {
    id: newId('msg'),
    model: request.model,
    content,
    stop_reason: content.some((block) => block.type === 'tool_use') ? 'tool_use' : 'end_turn',
    usage: { ...quote.usage, output_tokens: Math.min(written, request.max_tokens), ...reply.usage },
  };
  if (written > request.max_tokens) return { ...message, stop_reason: 'max_tokens' };
  if (!('fault' in reply)) return { ...message, stop_reason: reply.stopReason ?? message.stop_reason };
  if (reply.fault === 'max-tokens') return { ...message, stop_reason: 'max_tokens' };
  if (reply.fault !== 'refusal') return message;
  const stop_details = { type: 'refusal', category: reply.category ?? null, explanation: null } as const;
  return { ...message, stop_reason: 'refusal', stop_details };
}

function toBlock(block: ScriptedBlock): StreamedBlock {
  if ('text' in block) return { type: 'text', text: block.text };
  return { type: 'tool_use', id: newId('toolu'), name: block.tool, input: block.input };
}

export function sendWhole(response: ServerResponse, message: StreamedMessage): void {
  response.writeHead(200, { 'content-type': 'application/json' });
  response.end(JSON.stringify({ type: 'message', role: 'assistant', stop_sequence: null, ...message }));
}

export function sendStream(response: ServerResponse, message: StreamedMessage, reply: Reply | StreamFault): void {
  if ('fault' in reply && reply.fault !== 'refusal' && reply.fault !== 'max-tokens') {
    writeEvents(response, halfWritten(message));
    if (reply.fault === 'stream-error') {
      const details = reply.errorCode ? { error_code: reply.errorCode } : undefined;
      const error = { type: reply.type ?? 'overloaded_error', message: reply.message ?? 'Overloaded', details };
      writeEvents(response, [{ type: 'error', error }]);
    }
    if (reply.fault === 'drop') response.write('\n', () => response.destroy());
    else if (reply.fault !== 'hang') response.end();
  } else if (message.stop_reason === 'max_tokens') {
    writeEvents(response, [...halfWritten(message), ...messageEvents(message).slice(-2)]);
    response.end();
  } else {
    streamMessage(response, message);
  }
}

/** The events up to the middle of the last block, which gets no `content_block_stop`. */
function halfWritten(message: StreamedMessage): StreamEvent[] {
  const events = messageEvents(message).slice(0, -2);
  const lastStart = events.findLastIndex((event) => event.type === 'content_block_start');
  return lastStart < 0 ? events : events.slice(0, Math.ceil((lastStart + events.length) / 2));
}
