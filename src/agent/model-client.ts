import { clock } from '../core/clock.js';
import type { Config } from '../core/config/config.js';
import type { Effort, Price, RoleName } from '../core/config/models.js';
import { modelIdAt, type Provider, priceAt, providerOf } from '../core/config/providers.js';
import { modelsForRole } from '../core/config/role-models.js';
import { adaptEffort, adaptTranscript, tooLargeImages } from './adapt-request.js';
import { ConversationBudget } from './conversation-budget.js';
import { ContextFullError, classifyFailure, type Failure, isReasoningRejected, refusal } from './failures.js';
import type { BriefingImage } from './images.js';
import { costOf, type Meter, MIN_REPLY_TOKENS, type Tokens } from './meter.js';
import type { Reply } from './protocols/adapter.js';
import { ApiError } from './protocols/api-error.js';
import type { Connection } from './providers/connection.js';
import type { ModelLimits } from './providers/limits.js';
import { ModelRetryPolicy } from './retry-policy.js';
import { estimateTranscript, estimateTurn, promptSize, withEstimates } from './token-estimate.js';
import { dropReasoning, type Transcript } from './transcript.js';

export interface ModelContext {
  connect(provider: Provider): Promise<Connection>;
  config: Config;
  meter: Meter;
  signal: AbortSignal;
  /** When `signal` aborts at the latest, as a time stamp. */
  deadline: number;
  note(context: string): void;
}

/** One try of a request. */
interface Attempt {
  connection: Connection;
  /** What the request was fitted to, with the output cap that it was really sent with. */
  limits: ModelLimits;
  paid: boolean;
}

/** The output cap until a reply reaches it. The meter reserves the whole cap, so it does not start at the limit. */
const FIRST_MAX_TOKENS = 64_000;
/** Faster than any real model. It bounds the unreported output of a stream that broke. */
const TOKENS_PER_SECOND = 300;

/** Makes one conversation's model calls. It meters them, retries them, and falls back on the role's next model. */
export class ModelClient {
  readonly budget: ConversationBudget;
  #models: string[];
  readonly #firstChoice: string;
  readonly #effort: Effort;
  readonly #imagesLeftOut = new Set<BriefingImage>();
  #maxTokens = FIRST_MAX_TOKENS;
  /** The last request's estimated size, and its real size with the reply. They correct the next estimate. */
  #measured = { estimated: 0, tokens: 0 };

  constructor(
    private readonly context: ModelContext,
    private readonly role: RoleName,
    private readonly caps = { maxTokens: Number.POSITIVE_INFINITY, tries: Number.POSITIVE_INFINITY },
  ) {
    ({ models: this.#models, effort: this.#effort } = modelsForRole(role, context.config));
    this.#firstChoice = this.model;
    this.budget = new ConversationBudget(context.meter);
  }

  get model(): string {
    return this.#models[0] as string;
  }

  /** Gets the next reply. All retries are made here, because the clients do not retry once a stream has begun. */
  async reply(transcript: Transcript, onBegin?: () => void): Promise<Reply> {
    const { signal, note, config, deadline } = this.context;
    const connection = await this.context.connect(providerOf(config, this.role));
    const retries = new ModelRetryPolicy({ tries: this.caps.tries, deadline });
    for (;;) {
      const attempt = { connection, limits: connection.limits.of(this.model), paid: false };
      const call = { model: this.model, role: this.role, connection };
      let failure: Failure;
      try {
        const reply = await this.#call(transcript, attempt, onBegin);
        if (reply.end === 'context-full') throw new ContextFullError(call);
        if (reply.end === 'max-tokens') this.#maxTokens = Number.POSITIVE_INFINITY;
        if (reply.end !== 'refused') return reply;
        failure = refusal(call, reply.category);
      } catch (error) {
        signal.throwIfAborted();
        if (!(error instanceof ApiError)) throw error;
        failure = classifyFailure(error, call);
        if (failure.kind === 'rejected' && this.#adjustRequest(error, transcript, attempt)) continue;
        const reached = this.#measured.tokens > 0;
        const pause = failure.kind === 'transient' && retries.nextPause(error, { paid: attempt.paid, reached });
        if (pause) {
          note(`the model API failed; trying again in ${Math.ceil(pause / 1000)} s`);
          await clock.pause(pause, signal);
          continue;
        }
      }
      const why = failure.kind === 'refused' ? 'refused to answer' : 'is not available to this account';
      if ((failure.kind !== 'refused' && failure.kind !== 'unavailable') || this.#models.length < 2) throw failure.stop;
      this.#models = this.#models.slice(1);
      note(`${call.model} ${why}; using ${this.model}`);
    }
  }

  /** Takes out of later requests what the server rejected. Returns false if there is nothing to take out. */
  #adjustRequest(error: ApiError, transcript: Transcript, { connection, limits }: Attempt): boolean {
    const { note } = this.context;
    if (isReasoningRejected(error)) {
      if (!dropReasoning(transcript)) return false;
      note(`${this.model} did not accept its earlier reasoning; going on without`);
      return true;
    }
    const omitted = connection.limits.learn(this.model, limits, error.message);
    if (omitted) note(`${this.model} at ${connection.provider.name} does not take ${omitted}; going on without`);
    return omitted !== undefined;
  }

  #noteImagesLeftOut(transcript: Transcript, { connection, limits }: Attempt): void {
    for (const image of tooLargeImages(transcript, limits.lacks)) {
      if (this.#imagesLeftOut.has(image)) continue;
      this.#imagesLeftOut.add(image);
      const name = image.caption.replace(/:$/, '');
      this.context.note(`left out, since ${connection.provider.name} takes no image over 5 MB: ${name}`);
    }
  }

  async #call(whole: Transcript, attempt: Attempt, onBegin: (() => void) | undefined): Promise<Reply> {
    const { config, signal } = this.context;
    const { connection, limits } = attempt;
    const { provider } = connection;
    const { model } = this;
    const price = (tokens: number): Price => priceAt(config, provider, model, tokens);
    const transcript = adaptTranscript(whole, limits.lacks);
    this.#noteImagesLeftOut(whole, attempt);

    const estimated = estimateTranscript(transcript);
    const known = estimated < this.#measured.estimated ? { estimated: 0, tokens: 0 } : this.#measured;
    const input = known.tokens + estimated - known.estimated;
    // Checked here, because a server with a small context may silently truncate the prompt.
    const tokensLeft = limits.contextTokens - input;
    if (tokensLeft < MIN_REPLY_TOKENS) throw new ContextFullError({ role: this.role, model });
    const reservation = await this.budget.reserve({
      model,
      protocol: provider.protocol,
      cache: transcript.cache,
      promptTokens: input,
      price,
      maxTokens: Math.min(this.#maxTokens, limits.maxTokens, tokensLeft),
    });
    const maxTokens = Math.min(reservation.maxTokens, this.caps.maxTokens);
    attempt.limits = { ...limits, maxTokens };

    let tokens: Tokens | undefined;
    let reported: Tokens | undefined;
    let usd: number | undefined;
    let accepted = false;
    const started = Date.now();
    try {
      const effort = adaptEffort(this.#effort, limits.lacks);
      const reply = await connection.adapter.send(
        { transcript, model: modelIdAt(provider, model), effort, maxTokens, lacks: limits.lacks },
        {
          signal,
          idleTimeoutMs: connection.limits.idleTimeoutMs,
          onAccepted() {
            accepted = true;
          },
          onBegin(counted) {
            if (tokens) return;
            tokens = withEstimates({ input, output: 0 }, counted);
            onBegin?.();
          },
          onUsage(counted) {
            if (promptSize(counted) + counted.output > 0) reported = counted;
          },
        },
      );
      // A reply that reached the cap has used all of it, even if that went on reasoning which is not shown.
      const output = reply.end === 'max-tokens' ? maxTokens : Math.min(maxTokens, estimateTurn(reply.turn));
      tokens = withEstimates({ input, output }, reply.tokens);
      usd = reply.usd;
      this.#measured = { estimated, tokens: promptSize(tokens) + tokens.output };
      return reply;
    } catch (error) {
      // A stream that breaks before its first word may hide paid thinking. One that opens with an error is free.
      const isServersError = error instanceof ApiError && error.status !== undefined;
      if (accepted && !isServersError) tokens ??= withEstimates({ input, output: 0 });
      if (reported) tokens = withEstimates({ input, output: 0 }, reported);
      const mostWritten = Math.min(maxTokens, ((Date.now() - started) / 1000) * TOKENS_PER_SECOND);
      if (tokens) tokens.output = Math.max(reported?.output ?? 0, mostWritten);
      throw error;
    } finally {
      attempt.paid = tokens !== undefined;
      const insteadOf = model === this.#firstChoice ? undefined : this.#firstChoice;
      const who = { model, insteadOf, ...(provider.kind !== 'anthropic' && { provider: provider.name }) };
      reservation.release(
        tokens && { tokens, charge: { ...who, usd: usd ?? costOf(tokens, price(promptSize(tokens))) } },
      );
    }
  }
}
