// Translates a script's answers, which are written in the terms of the Messages API.
import type { StreamedUsage } from '../../../src/cli/demo/message-stream.js';
import type { HttpFault, Reply, StreamFault } from '../messages/answers.js';
import { tokensIn } from '../messages/prompt.js';
import type { Dialect } from './dialects.js';
import { type Completion, Rejection } from './exchange.js';

const REASONING_TOKENS = 8;

const ENDS: Record<string, Completion['end']> = {
  tool_use: 'finished',
  end_turn: 'finished',
  max_tokens: 'max-tokens',
  'max-tokens': 'max-tokens',
  refusal: 'refused',
};

/** The error that this server gives where Anthropic's would give the scripted one. */
export function errorFor(fault: Partial<Omit<HttpFault, 'fault'>>, dialect: Dialect): Rejection {
  const { type, message, errorCode } = fault;
  const status = fault.status ?? (type === 'invalid_request_error' ? 400 : 529);
  if (message?.includes('prompt is too long')) {
    // Without the size, since a client that learnt it would see that the prompt fits, and rightly send it again.
    const { message: wording, code } = dialect.tooLong(1_000_001, 0) as Rejection;
    return new Rejection(400, wording.replace(/is \d+ tokens/, 'was passed'), code);
  }
  if (errorCode?.endsWith('spend_limit_reached')) {
    if (dialect.name !== 'openai') return new Rejection(402, 'Insufficient credits.');
    return new Rejection(429, 'You exceeded your current quota.', 'project_spend_limit_exceeded', 'insufficient_quota');
  }
  if (status === 529) return new Rejection(503, message ?? 'The server is overloaded.', 'server_is_overloaded');
  const code = errorCode ?? (status === 429 ? 'rate_limit_exceeded' : null);
  return new Rejection(status, message ?? `Error ${status}`, code, type);
}

export function complete(
  answer: Reply | StreamFault,
  maxTokens: number,
  input: Omit<StreamedUsage, 'output_tokens'>,
): Completion {
  const { blocks = [], thinking: thinks = true } = answer;
  const reasoningTokens = thinks ? REASONING_TOKENS : 0;
  const written = tokensIn(JSON.stringify(blocks)) + reasoningTokens;
  const scripted =
    'fault' in answer ? (ENDS[answer.fault] ?? 'cut-off') : (ENDS[answer.stopReason ?? 'end_turn'] ?? 'cut-off');
  const usage = { ...input, output_tokens: Math.min(written, maxTokens), ...answer.usage };
  return {
    blocks,
    thinks,
    end: written > maxTokens ? 'max-tokens' : scripted,
    usage,
    reasoningTokens: Math.min(reasoningTokens, usage.output_tokens),
  };
}
