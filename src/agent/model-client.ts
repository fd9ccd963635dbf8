import type Anthropic from '@anthropic-ai/sdk';
import { clock } from '../core/clock.js';
import type { Config } from '../core/config/config.js';
import type { Effort, Price, RoleName } from '../core/config/models.js';
import { modelIdAt, type Provider, priceAt, providerOf } from '../core/config/providers.js';
import { modelsForRole } from '../core/config/role-models.js';
import { badRequestMessage, ContextFullError, classifyFailure } from './failures.js';
import { textEquivalentBytes } from './images.js';
import { costOf, type Meter, MIN_REPLY_TOKENS, type Tokens } from './meter.js';
import type { Connection } from './providers/connection.js';
import type { RequestAdapter } from './providers/limits.js';
import { buildRequest, type Transcript } from './request.js';

export interface ModelContext {
  connect(provider: Provider): Promise<Connection>;
  config: Config;
  meter: Meter;
  signal: AbortSignal;
  note(context: string): void;
}

const MAX_TRIES = 6;
const FIRST_PAUSE_MS = 500;
const LONGEST_PAUSE_MS = 120_000;
/** Lower than for any real model, so that token estimates err on the high side. */
const BYTES_PER_TOKEN = 2.5;
/** Faster than any real model. It bounds the unreported output of a stream that broke. */
const TOKENS_PER_SECOND = 300;

function tokensOf(usage: Anthropic.Usage, transcript: Transcript): Tokens {
  const written = usage.cache_creation_input_tokens ?? 0;
  const written1h = usage.cache_creation?.ephemeral_1h_input_tokens ?? (transcript.cache === '1h' ? written : 0);
  return {
    input: usage.input_tokens ?? 0,
    output: usage.output_tokens ?? 0,
    cacheRead: usage.cache_read_input_tokens ?? 0,
    cacheWrite5m: written - written1h,
    cacheWrite1h: written1h,
  };
}

const promptSize = (tokens: Tokens): number =>
  tokens.input + tokens.cacheRead + tokens.cacheWrite5m + tokens.cacheWrite1h;

/** Fills in estimates where a server reports no token counts, so that its calls do not count as free. */
function withEstimates(tokens: Tokens, estimates: { input: number; output: number }): Tokens {
  const input = promptSize(tokens) > 0 ? tokens.input : estimates.input;
  return { ...tokens, input, output: tokens.output || estimates.output };
}

/**
 * Corrects the stop reason from servers that translate another API, which may say `end_turn` for a reply with tool
 * calls.
 */
function withToolUseStopReason(message: Anthropic.Message): Anthropic.Message {
  const calls = message.stop_reason === 'end_turn' && message.content.some(({ type }) => type === 'tool_use');
  return calls ? { ...message, stop_reason: 'tool_use' } : message;
}

/** Makes one conversation's model calls. It meters them, retries them, and falls back on the role's next model. */
export class ModelClient {
  readonly #models: string[];
  readonly #firstChoice: string;
  readonly #effort: Effort;
  /** The measured size of the last exchange, from which the next request's tokens are estimated. */
  #measured = { bytes: 0, tokens: 0 };

  constructor(
    private readonly context: ModelContext,
    private readonly role: RoleName,
    private readonly caps = { maxTokens: Number.POSITIVE_INFINITY, tries: MAX_TRIES },
  ) {
    ({ models: this.#models, effort: this.#effort } = modelsForRole(role, context.config));
    this.#firstChoice = this.model;
  }

  get model(): string {
    return this.#models[0] as string;
  }

  /** Gets the next reply. All retries are made here, because the SDK does not retry once a stream has begun. */
  async reply(transcript: Transcript, onBegin?: () => void): Promise<Anthropic.Message> {
    const { signal, note, config } = this.context;
    const connection = await this.context.connect(providerOf(config, this.role));
    for (let tries = 1; ; tries++) {
      const adapter = connection.limits.adapterFor(this.model);
      try {
        const reply = await this.#call(transcript, { connection, adapter, onBegin });
        if (reply.stop_reason !== 'model_context_window_exceeded') return reply;
        throw new ContextFullError({ role: this.role, model: this.model });
      } catch (error) {
        signal.throwIfAborted();
        const refusal = badRequestMessage(error);
        const omitted = refusal && connection.limits.learn(this.model, adapter, refusal);
        if (omitted) {
          note(`${this.model} at ${connection.provider.name} does not take ${omitted}; going on without`);
          tries = 0;
          continue;
        }
        const failure = classifyFailure(error, { model: this.model, role: this.role, connection });
        if (failure.kind === 'unavailable' && this.#models.length > 1) {
          note(`${this.#models.shift()} is not available to this account; using ${this.model}`);
          tries = 0;
          continue;
        }
        if (failure.kind !== 'transient' || tries >= this.caps.tries) throw failure.stop;
        const pause = failure.retryAfterMs ?? FIRST_PAUSE_MS * 2.5 ** (tries - 1) * (1 + Math.random() / 4);
        if (pause > LONGEST_PAUSE_MS) throw failure.stop;
        note(`the model API failed; trying again in ${Math.ceil(pause / 1000)} s`);
        await clock.pause(pause, signal);
      }
    }
  }

  async #call(
    transcript: Transcript,
    {
      connection,
      adapter,
      onBegin,
    }: { connection: Connection; adapter: RequestAdapter; onBegin: (() => void) | undefined },
  ): Promise<Anthropic.Message> {
    const { config, meter, signal } = this.context;
    const { client, provider, limits } = connection;
    const { model } = this;
    const price = (tokens: number): Price => priceAt(config, provider, model, tokens);
    const bytes = textEquivalentBytes([transcript.system, transcript.tools, transcript.turns], BYTES_PER_TOKEN);
    const known = bytes < this.#measured.bytes ? { bytes: 0, tokens: 0 } : this.#measured;
    const estimate = known.tokens + Math.ceil((bytes - known.bytes) / BYTES_PER_TOKEN);
    // Checked here, because a server with a small context may silently truncate the prompt.
    const tokensLeft = limits.contextTokens - estimate;
    if (tokensLeft < MIN_REPLY_TOKENS) throw new ContextFullError({ role: this.role, model });
    // The cache may have expired, so the reservation assumes that the whole prompt is written to it again.
    const inputCost = costOf(
      { [transcript.cache === '1h' ? 'cacheWrite1h' : 'cacheWrite5m']: estimate },
      price(estimate),
    );
    const reservation = await meter.reserve({
      inputCost,
      price: price(estimate),
      maxTokens: Math.min(adapter.maxTokens, tokensLeft),
    });
    const maxTokens = Math.min(reservation.maxTokens, this.caps.maxTokens);

    let tokens: Tokens | undefined;
    const started = Date.now();
    try {
      const request = buildRequest(transcript, { model: modelIdAt(provider, model), effort: this.#effort, maxTokens });
      const stream = client.messages.stream(adapter.adapt(request), { signal, headers: adapter.headers });
      stream.on('streamEvent', (event) => {
        if (event.type !== 'message_start') return;
        tokens = withEstimates(tokensOf(event.message.usage, transcript), { input: estimate, output: 0 });
        onBegin?.();
      });
      const message = await stream.finalMessage();
      const output = Math.min(
        maxTokens,
        Math.ceil(textEquivalentBytes(message.content, BYTES_PER_TOKEN) / BYTES_PER_TOKEN),
      );
      tokens = withEstimates(tokensOf(message.usage, transcript), { input: estimate, output });
      this.#measured = { bytes, tokens: promptSize(tokens) + tokens.output };
      return provider.kind === 'compatible' ? withToolUseStopReason(message) : message;
    } catch (error) {
      if (tokens) tokens.output = Math.min(maxTokens, ((Date.now() - started) / 1000) * TOKENS_PER_SECOND);
      throw error;
    } finally {
      const insteadOf = model === this.#firstChoice ? undefined : this.#firstChoice;
      reservation.release(tokens && { model, insteadOf, usd: costOf(tokens, price(promptSize(tokens))) });
    }
  }
}
