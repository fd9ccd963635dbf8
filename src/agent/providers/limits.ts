/** Tracks what each model at a provider does not support, from the configuration and from the server's errors. */

import { baseModelName } from '../../core/config/models.js';
import type { Provider } from '../../core/config/providers.js';
import type { ModelAccess } from '../access.js';
import type { Capability } from '../protocols/adapter.js';

export interface ModelLimits {
  lacks: ReadonlySet<Capability>;
  /** The longest reply that the model can give. */
  maxTokens: number;
  contextTokens: number;
}

const MAX_TOKENS = 128_000;
const MIN_TOKENS = 4_000;
/** Anthropic's API sends a ping about every 30 seconds while a model thinks, so a stream that is idle this long is dead. */
const PINGED_IDLE_MS = 180_000;
/** Other servers may send nothing at all until the model has finished thinking. */
const SILENT_IDLE_MS = 1_200_000;

/** Recognises what is unsupported in a server's error message, and names it for the user. The first match counts. */
const ERROR_PATTERNS: [Capability, RegExp, string?][] = [
  ['version', /anthropic.version/i, "the API's newest version"],
  ['mixed-turns', /roles must alternate|must be followed by tool messages/i, 'text beside tool results'],
  [
    'invented-calls',
    // Some chat templates also refuse a user message straight after a tool result, as the opening has.
    /missing a .?thought.signature|must be passed back|reasoning_content.* missing|missing .?reasoning_content|roles must alternate|unexpected role/i,
    'a tool call that it did not make',
  ],
  ['max_tokens', /use .?max_completion_tokens|unsupported parameter: .?max_tokens/i, '`max_tokens`'],
  ['caching', /cache.control|prompt.cach/i],
  ['store', /["'`.]store\b|\bstore["'`:]|\b(argument|field|parameter|property)s?\W+(supplied\W+)?store\b/i, '`store`'],
  ['stream_options', /stream_options/i, '`stream_options`'],
  ['highest-effort', /\bxhigh\b|["'`]max["'`]/, 'an effort above high'],
  ['effort', /output.config|effort/i],
  ['thinking', /thinking|adaptive|reasoning|encrypted.content/i],
  ['large-images', /image exceeds 5 ?MB/i, 'images over 5 MB'],
  [
    'images',
    /^(?!.*(could not process|valid.image|image.parse|exceed|too (large|small))).*(image|vision|multimodal)/is,
  ],
];

/** An error about the output cap. It excludes a full context, which a shorter reply would only postpone. */
const MAX_TOKENS_ERROR = /^(?!.*(too long|context limit)).*max.(\w+.)?tokens/is;
const CONTEXT_SIZE = /maximum context length is (\d+)|max_model_len\D{1,30}(\d+)/i;
/** Only another protocol helps here, although the message also mentions the effort. */
export const NEEDS_RESPONSES = /v1\/responses/;

export class ProviderLimits {
  /** Whether the server may be a third party's, which need not behave as the vendor's own does. */
  readonly isThirdParty: boolean;
  readonly idleTimeoutMs: number;
  readonly #byModel = new Map<string, ModelLimits>();

  constructor(
    private readonly provider: Provider,
    { baseUrl, idleTimeoutMs }: ModelAccess,
  ) {
    this.isThirdParty = provider.kind === 'compatible' || (provider.kind === 'anthropic' && baseUrl !== undefined);
    const sendsPings = provider.kind === 'anthropic' && !this.isThirdParty;
    this.idleTimeoutMs = idleTimeoutMs ?? (sendsPings ? PINGED_IDLE_MS : SILENT_IDLE_MS);
  }

  /** The result never changes, so that an error can later be compared with what that request really contained. */
  of(model: string): ModelLimits {
    const { provider } = this;
    const server = provider.kind === 'compatible' ? provider : undefined;
    const lacks = new Set<Capability>(server?.without);
    if (server || !baseModelName(model).startsWith('claude-')) lacks.add('mixed-turns');
    if (provider.kind === 'bedrock' || provider.kind === 'vertex') lacks.add('large-images');
    return (
      this.#byModel.get(model) ?? {
        lacks,
        maxTokens: server?.['max-tokens'] ?? (baseModelName(model).endsWith('-4-5') ? 64_000 : MAX_TOKENS),
        contextTokens: server?.['context-tokens'] ?? Number.POSITIVE_INFINITY,
      }
    );
  }

  /**
   * Learns a limit from a rejected request, and describes what is left out from now on. Undefined if the error names
   * nothing that the request could do without.
   */
  learn(model: string, sent: ModelLimits, refusal: string): string | undefined {
    // What Claude takes at Anthropic and at the clouds is known, so an error there is a fault to report.
    const isKnown = !this.isThirdParty && baseModelName(model).startsWith('claude-');
    if (isKnown || NEEDS_RESPONSES.test(refusal)) return undefined;
    // The model's own name may contain a word that the patterns look for, such as "thinking".
    const message = refusal.replaceAll(model, '');
    const known = this.of(model);

    const contextTokens = Number(CONTEXT_SIZE.exec(message)?.slice(1).join(''));
    if (contextTokens > 0) {
      if (contextTokens >= sent.contextTokens) return undefined;
      this.#byModel.set(model, { ...known, contextTokens });
      return `more than ${contextTokens} tokens in all`;
    }
    const [missing, , label] =
      ERROR_PATTERNS.find(([name, pattern]) => !sent.lacks.has(name) && pattern.test(message)) ?? [];
    if (missing) {
      this.#byModel.set(model, { ...known, lacks: new Set([...known.lacks, missing]) });
      return label ?? missing;
    }
    if (!MAX_TOKENS_ERROR.test(message) || sent.maxTokens <= MIN_TOKENS) return undefined;
    const maxTokens = Math.min(known.maxTokens, Math.max(MIN_TOKENS, Math.floor(sent.maxTokens / 2)));
    this.#byModel.set(model, { ...known, maxTokens });
    return `replies of more than ${maxTokens} tokens`;
  }
}
