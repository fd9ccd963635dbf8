import type Anthropic from '@anthropic-ai/sdk';
import type { Feature, Provider } from '../../core/config/providers.js';
import type { ModelAccess } from '../access.js';
import type { Turn } from '../request.js';

/** Beside the features, the API's newest version. */
type Lack = Feature | 'version';

const MAX_TOKENS = 32_000;
const FEWEST_TOKENS = 4_000;
const OLDER_VERSION = '2023-06-01';

/** How a refusal names what the server lacks. */
const NAMED_BY: [Lack, RegExp][] = [
  ['version', /anthropic.version/i],
  ['caching', /cache.control|prompt.cach/i],
  ['effort', /output.config|effort/i],
  ['thinking', /thinking|adaptive|reasoning/i],
  ['images', /^(?!.*could not process).*(image|vision|multimodal)/is],
];

/** Unlike a full context, which a shorter reply would only put off. */
const TOO_MUCH_ASKED = /^(?!.*(too long|context limit)).*max.(\w+.)?tokens/is;

type Block = Anthropic.ContentBlockParam;

const NO_IMAGE = { type: 'text', text: '[This image cannot be shown to you. Say so if it could matter.]' } as const;

function fitted(blocks: Block[], lacks: Set<Lack>): Block[] {
  return blocks.flatMap((original): Block | Block[] => {
    if (original.type === 'thinking' || original.type === 'redacted_thinking')
      return lacks.has('thinking') ? [] : original;
    const { cache_control: _marker, ...unmarked } = original as Block & { cache_control?: unknown };
    const block = (lacks.has('caching') ? unmarked : original) as Block;
    if (block.type === 'image' && lacks.has('images')) return NO_IMAGE;
    if (block.type !== 'tool_result' || !Array.isArray(block.content)) return block;
    return { ...block, content: fitted(block.content as Block[], lacks) } as Block;
  });
}

/** What a provider cannot take. Of a server that only speaks the Messages API, more is learnt from its refusals. */
export class Limits {
  readonly contextTokens: number;
  /** Whether it may be another's server, which need not behave as Anthropic's does. */
  readonly loose: boolean;
  readonly #configured: { lacks: Lack[]; maxTokens: number };
  readonly #byModel = new Map<string, { lacks: Set<Lack>; maxTokens: number }>();

  constructor(provider: Provider, { baseUrl }: ModelAccess) {
    const server = provider.kind === 'compatible' ? provider : undefined;
    this.loose = server !== undefined || (provider.kind === 'anthropic' && baseUrl !== undefined);
    this.contextTokens = server?.['context-tokens'] ?? Number.POSITIVE_INFINITY;
    this.#configured = { lacks: server?.without ?? [], maxTokens: server?.['max-tokens'] ?? MAX_TOKENS };
  }

  /** A copy, so that a refusal is held against what the request really carried. */
  of(model: string): Fit {
    const { lacks, maxTokens } = this.#byModel.get(model) ?? this.#configured;
    return new Fit(new Set(lacks), maxTokens);
  }

  /** What is left out from now on, in words. Undefined if the refusal names nothing that the request could do without. */
  learn(model: string, sent: Fit, refusal: string): string | undefined {
    if (!this.loose) return undefined;
    // A model's own name may hold one of the words.
    const said = refusal.replaceAll(model, '');
    const known = this.of(model);
    const [lack] = NAMED_BY.find(([name, words]) => !sent.lacks.has(name) && words.test(said)) ?? [];
    if (lack) {
      this.#byModel.set(model, new Fit(known.lacks.add(lack), known.maxTokens));
      return lack === 'version' ? "the API's newest version" : lack;
    }
    if (!TOO_MUCH_ASKED.test(said) || sent.maxTokens <= FEWEST_TOKENS) return undefined;
    const maxTokens = Math.min(known.maxTokens, Math.max(FEWEST_TOKENS, Math.floor(sent.maxTokens / 2)));
    this.#byModel.set(model, new Fit(known.lacks, maxTokens));
    return `replies of more than ${maxTokens} tokens`;
  }
}

/** Cuts a request down to what one model takes. */
export class Fit {
  constructor(
    readonly lacks: Set<Lack>,
    readonly maxTokens: number,
  ) {}

  get headers(): Record<string, string> {
    return this.lacks.has('version') ? { 'anthropic-version': OLDER_VERSION } : {};
  }

  request(whole: Anthropic.MessageStreamParams): Anthropic.MessageStreamParams {
    const { lacks } = this;
    if (lacks.size === 0) return whole;
    const { thinking, output_config, ...rest } = whole;
    return {
      ...rest,
      ...(thinking && !lacks.has('thinking') && { thinking }),
      ...(output_config && !lacks.has('effort') && { output_config }),
      system: fitted(whole.system as Block[], lacks) as Anthropic.TextBlockParam[],
      messages: (whole.messages as Turn[]).map(({ role, content }) => ({ role, content: fitted(content, lacks) })),
    };
  }
}
