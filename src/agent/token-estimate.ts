/** Estimates token counts before a call, and where a server reports none. */

import type { Tokens } from './meter.js';
import type { Transcript, Turn } from './transcript.js';

/** Lower than for any real model, so that estimates err on the high side. */
const BYTES_PER_TOKEN = 2.5;
/** The APIs scale an image down to at most this many tokens, whatever its size in bytes. */
const MAX_IMAGE_TOKENS = 4800;

const tokensIn = (value: unknown): number => Math.ceil(Buffer.byteLength(JSON.stringify(value)) / BYTES_PER_TOKEN);

export function estimateTurn(turn: Turn): number {
  if (turn.role === 'assistant') return tokensIn(turn.original ?? turn);
  const images = [turn, ...turn.results].flatMap((part) => part.images ?? []);
  const texts = [turn.text, turn.results.map(({ callId, text }) => [callId, text]), images.map((each) => each.caption)];
  // Each result has a wrapping in the request, which is not in its text.
  return tokensIn(texts) + (turn.results.length + 1) * 20 + images.length * MAX_IMAGE_TOKENS;
}

export function estimateTranscript({ system, tools, turns }: Transcript): number {
  return turns.reduce((sum, turn) => sum + estimateTurn(turn), tokensIn([system, tools]));
}

export const promptSize = (tokens: Tokens): number =>
  tokens.input + tokens.cacheRead + tokens.cacheWrite5m + tokens.cacheWrite1h;

const NONE: Tokens = { input: 0, output: 0, cacheRead: 0, cacheWrite5m: 0, cacheWrite1h: 0 };

/** Fills in estimates where a server reports no token counts, so that its calls do not count as free. */
export function withEstimates(estimates: { input: number; output: number }, tokens = NONE): Tokens {
  const input = promptSize(tokens) > 0 ? tokens.input : estimates.input;
  return { ...tokens, input, output: tokens.output || estimates.output };
}
