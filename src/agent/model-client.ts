import type Anthropic from '@anthropic-ai/sdk';
import { clock } from '../core/clock.js';
import type { Config } from '../core/config/config.js';
import { castRole, type Effort, type Price, type RoleName } from '../core/config/models.js';
import { modelIdAt, type Provider, priceAt, providerOf } from '../core/config/providers.js';
import { ContextFull, failureOf, refusalIn } from './failures.js';
import { costOf, LEAST_USEFUL_TOKENS, type Meter, type Tokens } from './meter.js';
import { bytesAsText } from './pictures.js';
import type { Connection } from './providers/connection.js';
import type { Fit } from './providers/limits.js';
import { requestFor, type Transcript } from './request.js';

export interface ModelContext {
  connect(provider: Provider): Promise<Connection>;
  config: Config;
  meter: Meter;
  signal: AbortSignal;
  note(line: string): void;
}

const MAX_TRIES = 6;
const FIRST_PAUSE_MS = 500;
const LONGEST_PAUSE_MS = 120_000;
/** Fewer than any model really takes, so that the estimate errs high. */
const BYTES_PER_TOKEN = 2.5;
/** Faster than any model really writes. It bounds the unreported output of a stream that broke. */
const TOKENS_PER_SECOND = 300;

function tokensOf(usage: Anthropic.Usage, transcript: Transcript): Tokens {
  const written = usage.cache_creation_input_tokens ?? 0;
  const forAnHour = usage.cache_creation?.ephemeral_1h_input_tokens ?? (transcript.cache === '1h' ? written : 0);
  return {
    input: usage.input_tokens ?? 0,
    output: usage.output_tokens ?? 0,
    cacheRead: usage.cache_read_input_tokens ?? 0,
    cacheWrite5m: written - forAnHour,
    cacheWrite1h: forAnHour,
  };
}

const promptSize = (tokens: Tokens): number =>
  tokens.input + tokens.cacheRead + tokens.cacheWrite5m + tokens.cacheWrite1h;

/** What a server leaves uncounted is estimated, so that it is not taken to be free. */
function withEstimates(tokens: Tokens, estimates: { input: number; output: number }): Tokens {
  const input = promptSize(tokens) > 0 ? tokens.input : estimates.input;
  return { ...tokens, input, output: tokens.output || estimates.output };
}

/** Servers that translate from another API may end a turn with calls in it as if it had none. */
function withCallsRun(message: Anthropic.Message): Anthropic.Message {
  const calls = message.stop_reason === 'end_turn' && message.content.some(({ type }) => type === 'tool_use');
  return calls ? { ...message, stop_reason: 'tool_use' } : message;
}

/** One conversation's calls to its model: paid for, retried, and moved to the role's next model if need be. */
export class ModelClient {
  readonly #models: string[];
  readonly #firstChoice: string;
  readonly #effort: Effort;
  /** The last request's true size, from which the next one's is estimated. */
  #measured = { bytes: 0, tokens: 0 };

  constructor(
    private readonly line: ModelContext,
    private readonly role: RoleName,
    private readonly most = { maxTokens: Number.POSITIVE_INFINITY, tries: MAX_TRIES },
  ) {
    ({ models: this.#models, effort: this.#effort } = castRole(role, line.config.models));
    this.#firstChoice = this.model;
  }

  get model(): string {
    return this.#models[0] as string;
  }

  /** The SDK retries nothing once a stream has begun, so all retries are made here. */
  async reply(transcript: Transcript, onBegin?: () => void): Promise<Anthropic.Message> {
    const { signal, note, config } = this.line;
    const connection = await this.line.connect(providerOf(config, this.role));
    for (let tries = 1; ; tries++) {
      const fit = connection.limits.of(this.model);
      try {
        const reply = await this.#call(transcript, { connection, fit, onBegin });
        if (reply.stop_reason !== 'model_context_window_exceeded') return reply;
        throw new ContextFull({ role: this.role, model: this.model });
      } catch (error) {
        signal.throwIfAborted();
        const refusal = refusalIn(error);
        const lack = refusal && connection.limits.learn(this.model, fit, refusal);
        if (lack) {
          note(`${this.model} at ${connection.provider.name} does not take ${lack}; going on without`);
          tries = 0;
          continue;
        }
        const failure = failureOf(error, { model: this.model, role: this.role, connection });
        if (failure.kind === 'unavailable' && this.#models.length > 1) {
          note(`${this.#models.shift()} is not available to this account; using ${this.model}`);
          tries = 0;
          continue;
        }
        if (failure.kind !== 'passing' || tries >= this.most.tries) throw failure.stop;
        const pause = failure.retryAfterMs ?? FIRST_PAUSE_MS * 2.5 ** (tries - 1) * (1 + Math.random() / 4);
        if (pause > LONGEST_PAUSE_MS) throw failure.stop;
        note(`the model API failed; trying again in ${Math.ceil(pause / 1000)} s`);
        await clock.pause(pause, signal);
      }
    }
  }

  async #call(
    transcript: Transcript,
    { connection, fit, onBegin }: { connection: Connection; fit: Fit; onBegin: (() => void) | undefined },
  ): Promise<Anthropic.Message> {
    const { config, meter, signal } = this.line;
    const { client, provider, limits } = connection;
    const { model } = this;
    const price = (tokens: number): Price => priceAt(config, provider, model, tokens);
    const bytes = bytesAsText([transcript.system, transcript.tools, transcript.turns], BYTES_PER_TOKEN);
    const known = bytes < this.#measured.bytes ? { bytes: 0, tokens: 0 } : this.#measured;
    const estimate = known.tokens + Math.ceil((bytes - known.bytes) / BYTES_PER_TOKEN);
    // A server with a small context may cut the prompt to fit, and say nothing.
    const room = limits.contextTokens - estimate;
    if (room < LEAST_USEFUL_TOKENS) throw new ContextFull({ role: this.role, model });
    // The cache may have expired, so the hold assumes that all of it is written again.
    const inputCost = costOf(
      { [transcript.cache === '1h' ? 'cacheWrite1h' : 'cacheWrite5m']: estimate },
      price(estimate),
    );
    const hold = await meter.hold({ inputCost, price: price(estimate), maxTokens: Math.min(fit.maxTokens, room) });
    const maxTokens = Math.min(hold.maxTokens, this.most.maxTokens);

    let tokens: Tokens | undefined;
    const started = Date.now();
    try {
      const request = requestFor(transcript, { model: modelIdAt(provider, model), effort: this.#effort, maxTokens });
      const stream = client.messages.stream(fit.request(request), { signal, headers: fit.headers });
      stream.on('streamEvent', (event) => {
        if (event.type !== 'message_start') return;
        tokens = withEstimates(tokensOf(event.message.usage, transcript), { input: estimate, output: 0 });
        onBegin?.();
      });
      const message = await stream.finalMessage();
      const output = Math.min(maxTokens, Math.ceil(bytesAsText(message.content, BYTES_PER_TOKEN) / BYTES_PER_TOKEN));
      tokens = withEstimates(tokensOf(message.usage, transcript), { input: estimate, output });
      this.#measured = { bytes, tokens: promptSize(tokens) + tokens.output };
      return provider.kind === 'compatible' ? withCallsRun(message) : message;
    } catch (error) {
      if (tokens) tokens.output = Math.min(maxTokens, ((Date.now() - started) / 1000) * TOKENS_PER_SECOND);
      throw error;
    } finally {
      const insteadOf = model === this.#firstChoice ? undefined : this.#firstChoice;
      hold.release(tokens && { model, insteadOf, usd: costOf(tokens, price(promptSize(tokens))) });
    }
  }
}
