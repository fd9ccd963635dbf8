/** Tracks which features of the Messages API a provider lacks, and removes them from requests. */

import type Anthropic from '@anthropic-ai/sdk';
import type { Feature, Provider } from '../../core/config/providers.js';
import type { ModelAccess } from '../access.js';
import type { Turn } from '../request.js';

/** Something that a server may not support: a feature, or the API's newest version. */
type Capability = Feature | 'version';

const MAX_TOKENS = 32_000;
const MIN_TOKENS = 4_000;
const OLDER_VERSION = '2023-06-01';

/** Recognises the unsupported feature in a server's error message. */
const ERROR_PATTERNS: [Capability, RegExp][] = [
  ['version', /anthropic.version/i],
  ['caching', /cache.control|prompt.cach/i],
  ['effort', /output.config|effort/i],
  ['thinking', /thinking|adaptive|reasoning/i],
  ['images', /^(?!.*could not process).*(image|vision|multimodal)/is],
];

/** An error about `max_tokens`. It excludes a full context, which a shorter reply would only postpone. */
const MAX_TOKENS_ERROR = /^(?!.*(too long|context limit)).*max.(\w+.)?tokens/is;

type Block = Anthropic.ContentBlockParam;

const NO_IMAGE = { type: 'text', text: '[This image cannot be shown to you. Say so if it could matter.]' } as const;

function adaptBlocks(blocks: Block[], lacks: Set<Capability>): Block[] {
  return blocks.flatMap((original): Block | Block[] => {
    if (original.type === 'thinking' || original.type === 'redacted_thinking')
      return lacks.has('thinking') ? [] : original;
    const { cache_control: _marker, ...unmarked } = original as Block & { cache_control?: unknown };
    const block = (lacks.has('caching') ? unmarked : original) as Block;
    if (block.type === 'image' && lacks.has('images')) return NO_IMAGE;
    if (block.type !== 'tool_result' || !Array.isArray(block.content)) return block;
    return { ...block, content: adaptBlocks(block.content as Block[], lacks) } as Block;
  });
}

/**
 * What a provider does not support. It starts from the configuration, and learns more from a third-party server's
 * errors.
 */
export class ProviderLimits {
  readonly contextTokens: number;
  /** Whether the server may be a third party's, which need not behave as Anthropic's does. */
  readonly isThirdParty: boolean;
  readonly #configured: { lacks: Capability[]; maxTokens: number };
  readonly #byModel = new Map<string, { lacks: Set<Capability>; maxTokens: number }>();

  constructor(provider: Provider, { baseUrl }: ModelAccess) {
    const server = provider.kind === 'compatible' ? provider : undefined;
    this.isThirdParty = server !== undefined || (provider.kind === 'anthropic' && baseUrl !== undefined);
    this.contextTokens = server?.['context-tokens'] ?? Number.POSITIVE_INFINITY;
    this.#configured = { lacks: server?.without ?? [], maxTokens: server?.['max-tokens'] ?? MAX_TOKENS };
  }

  /** Returns a copy, so that an error is later compared with what that request really contained. */
  adapterFor(model: string): RequestAdapter {
    const { lacks, maxTokens } = this.#byModel.get(model) ?? this.#configured;
    return new RequestAdapter(new Set(lacks), maxTokens);
  }

  /**
   * Learns a limit from a rejected request, and describes what is left out from now on. Undefined if the error names
   * nothing that the request could do without.
   */
  learn(model: string, sent: RequestAdapter, refusal: string): string | undefined {
    if (!this.isThirdParty) return undefined;
    // The model's own name may contain a word that the patterns look for, such as "thinking".
    const message = refusal.replaceAll(model, '');
    const known = this.adapterFor(model);
    const [missing] = ERROR_PATTERNS.find(([name, pattern]) => !sent.lacks.has(name) && pattern.test(message)) ?? [];
    if (missing) {
      this.#byModel.set(model, new RequestAdapter(known.lacks.add(missing), known.maxTokens));
      return missing === 'version' ? "the API's newest version" : missing;
    }
    if (!MAX_TOKENS_ERROR.test(message) || sent.maxTokens <= MIN_TOKENS) return undefined;
    const maxTokens = Math.min(known.maxTokens, Math.max(MIN_TOKENS, Math.floor(sent.maxTokens / 2)));
    this.#byModel.set(model, new RequestAdapter(known.lacks, maxTokens));
    return `replies of more than ${maxTokens} tokens`;
  }
}

/** Removes from a request whatever one model does not support. */
export class RequestAdapter {
  constructor(
    readonly lacks: Set<Capability>,
    readonly maxTokens: number,
  ) {}

  get headers(): Record<string, string> {
    return this.lacks.has('version') ? { 'anthropic-version': OLDER_VERSION } : {};
  }

  adapt(whole: Anthropic.MessageStreamParams): Anthropic.MessageStreamParams {
    const { lacks } = this;
    if (lacks.size === 0) return whole;
    const { thinking, output_config, ...rest } = whole;
    return {
      ...rest,
      ...(thinking && !lacks.has('thinking') && { thinking }),
      ...(output_config && !lacks.has('effort') && { output_config }),
      system: adaptBlocks(whole.system as Block[], lacks) as Anthropic.TextBlockParam[],
      messages: (whole.messages as Turn[]).map(({ role, content }) => ({ role, content: adaptBlocks(content, lacks) })),
    };
  }
}
