// The model roles, and the names and list prices of the models.

import { z } from 'zod';

export const ROLES = ['classifier', 'planner', 'implementer', 'reviewer', 'judge'] as const;
export type RoleName = (typeof ROLES)[number];

export const Effort = z.enum(['low', 'medium', 'high', 'xhigh', 'max']);
export type Effort = z.infer<typeof Effort>;

/** The makers whose own APIs need only a key. The first is preferred. */
export const VENDORS = ['anthropic', 'openai'] as const;
export type Vendor = (typeof VENDORS)[number];

const perMillion = z.number().min(0);

/** Dollars per million tokens. A cache write costs 1.25 times the input price by default, or twice for an hour. */
const Rates = z.strictObject({
  input: perMillion,
  output: perMillion,
  'cache-read': perMillion.optional(),
  'cache-write': perMillion.optional(),
});

export const Price = Rates.extend({
  /** The rates for the whole of a call whose prompt has more tokens than `above`. */
  'long-context': Rates.extend({ above: z.int().min(1) }).optional(),
});
export type Price = z.infer<typeof Price>;

const price = (input: number, output: number, cacheRead: number): Price => ({ input, output, 'cache-read': cacheRead });

const openAiPrice = (input: number, output: number, cacheRead: number): Price => ({
  ...price(input, output, cacheRead),
  'long-context': { above: 272_000, ...price(input * 2, output * 1.5, cacheRead * 2) },
});

export const PRICES: Readonly<Record<string, Price>> = {
  'claude-fable-5-2': price(8, 40, 0.2),
  'claude-fable-5-1': price(10, 50, 0.25),
  'claude-fable-5': price(10, 50, 1),
  'claude-opus-5-6': price(4, 20, 0.2),
  'claude-opus-5-5': price(4, 20, 0.2),
  'claude-opus-5': price(5, 25, 0.5),
  'claude-opus-4-8': price(5, 25, 0.5),
  'claude-opus-4-7': price(5, 25, 0.5),
  'claude-opus-4-6': price(5, 25, 0.5),
  'claude-sonnet-5-6': price(2, 10, 0.1),
  'claude-sonnet-5-5': price(2, 10, 0.1),
  'claude-sonnet-5': price(2, 10, 0.2),
  'claude-sonnet-4-6': price(3, 15, 0.3),
  'claude-haiku-5-5': { ...price(0.1, 0.5, 0.01), 'long-context': { above: 100_000, ...price(0.5, 2.5, 0.05) } },
  'claude-haiku-4-5': price(1, 5, 0.1),
  'gpt-6.2-astra': openAiPrice(8, 40, 0.4),
  'gpt-6.2-sol': openAiPrice(2, 10, 0.1),
  'gpt-6.1-sol': openAiPrice(2, 10, 0.1),
  'gpt-6.1-terra': openAiPrice(1, 5, 0.05),
  'gpt-6-astra': openAiPrice(10, 50, 1),
  'gpt-6-sol': openAiPrice(2, 10, 0.2),
  'gpt-6-luna': openAiPrice(0.1, 0.5, 0.01),
  'gpt-5.6-sol': openAiPrice(4, 20, 0.4),
  'gpt-5.6-terra': openAiPrice(2, 12, 0.2),
  'gpt-5.6-luna': openAiPrice(0.2, 1.2, 0.02),
};

/** These roles never share a model, so that no model checks its own work. */
export const INDEPENDENT_ROLES: readonly RoleName[] = ['implementer', 'reviewer', 'judge'];

export type ModelChoices = Partial<Record<RoleName, { model?: string; effort?: Effort; provider?: string }>>;

/** A model's name without its date, and without a cloud's or gateway's prefix and suffix. */
export function baseModelName(model: string): string {
  const [, gpt] = /^(?:openai\/)?(gpt-.*?)(?:-\d{4}-\d\d-\d\d|[-@]\d{8})?$/.exec(model) ?? [];
  if (gpt) return gpt;
  const [, wrapped] = /(?:^|[./])anthropic[./](claude-.*)/.exec(model) ?? [];
  return (wrapped?.replace(/-v\d+(:\d+)?$/, '').replaceAll('.', '-') ?? model).replace(/[-@]\d{8}$/, '');
}

/** Who made a model, if its name tells. */
export function vendorOf(model: string): Vendor | undefined {
  const name = baseModelName(model);
  if (name.startsWith('claude-')) return 'anthropic';
  return /^gpt-\d/.test(name) ? 'openai' : undefined;
}

function ratesFor({ 'long-context': long, ...usual }: Price, promptTokens: number): Price {
  if (!long || promptTokens <= long.above) return usual;
  const { above: _above, ...rates } = long;
  return rates;
}

/**
 * A model's configured price, or else its list price times `premium`. Undefined when the price is unknown, which must
 * never be treated as free.
 */
export function priceOf(
  model: string,
  overrides: Record<string, Price>,
  promptTokens = 0,
  premium = 1,
): Price | undefined {
  const name = baseModelName(model);
  const overridden = [model, name].find((each) => Object.hasOwn(overrides, each));
  if (overridden) return ratesFor(overrides[overridden] as Price, promptTokens);
  if (!Object.hasOwn(PRICES, name)) return undefined;
  const listed = ratesFor(PRICES[name] as Price, promptTokens);
  return price(listed.input * premium, listed.output * premium, (listed['cache-read'] ?? listed.input) * premium);
}
