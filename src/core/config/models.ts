// The model roles, their default models, and list prices.

import { z } from 'zod';

export const ROLES = ['classifier', 'planner', 'implementer', 'reviewer', 'judge'] as const;
export type RoleName = (typeof ROLES)[number];

export const Effort = z.enum(['low', 'medium', 'high', 'xhigh', 'max']);
export type Effort = z.infer<typeof Effort>;

/** Dollars per million tokens. Cache writes cost 1.25 times the input price, or twice for an hour. */
export const Price = z.strictObject({
  input: z.number().min(0),
  output: z.number().min(0),
  'cache-read': z.number().min(0).optional(),
});
export type Price = z.infer<typeof Price>;

const price = (input: number, output: number, cacheRead: number): Price => ({ input, output, 'cache-read': cacheRead });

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
  'claude-haiku-5-5': price(0.1, 0.5, 0.01),
  'claude-haiku-4-5': price(1, 5, 0.1),
};

const DEFAULTS: Record<RoleName, { models: string[]; effort: Effort }> = {
  classifier: { models: ['claude-haiku-5-5'], effort: 'low' },
  planner: { models: ['claude-opus-5-6', 'claude-opus-5-5'], effort: 'medium' },
  implementer: { models: ['claude-sonnet-5-6', 'claude-sonnet-5-5'], effort: 'high' },
  reviewer: { models: ['claude-opus-5-6', 'claude-opus-5-5'], effort: 'medium' },
  judge: { models: ['claude-fable-5-2', 'claude-opus-4-8'], effort: 'high' },
};

/** These roles never share a model, so that no model checks its own work. */
export const INDEPENDENT_ROLES: readonly RoleName[] = ['implementer', 'reviewer', 'judge'];

export type ModelChoices = Partial<Record<RoleName, { model?: string; effort?: Effort; provider?: string }>>;

/**
 * The models to try for a role, best first. A default is skipped if another independent role is configured to use it.
 */
export function modelsForRole(role: RoleName, choices: ModelChoices): { models: string[]; effort: Effort } {
  const { model, effort = DEFAULTS[role].effort } = choices[role] ?? {};
  if (model) return { models: [model], effort };
  const taken = INDEPENDENT_ROLES.includes(role)
    ? INDEPENDENT_ROLES.map((other) => baseModelName(choices[other]?.model ?? ''))
    : [];
  return { models: DEFAULTS[role].models.filter((candidate) => !taken.includes(candidate)), effort };
}

/** The choices with a judge that differs from every model that reviewed. Undefined if the judge has no such model. */
export function withIndependentJudge(choices: ModelChoices, reviewers: string[]): ModelChoices | undefined {
  const { models } = modelsForRole('judge', choices);
  const free = models.filter((model) => !reviewers.map(baseModelName).includes(baseModelName(model)));
  if (free.length === models.length) return choices;
  return free[0] ? { ...choices, judge: { ...choices.judge, model: free[0] } } : undefined;
}

/** A Claude model's name without its date, and without a cloud's or gateway's prefix and suffix. */
export function baseModelName(model: string): string {
  const [, wrapped] = /(?:^|[./])anthropic[./](claude-.*)/.exec(model) ?? [];
  return (wrapped?.replace(/-v\d+(:\d+)?$/, '').replaceAll('.', '-') ?? model).replace(/[-@]\d{8}$/, '');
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
  if (overridden) return overrides[overridden];
  if (!Object.hasOwn(PRICES, name)) return undefined;
  const listed =
    name === 'claude-haiku-5-5' && promptTokens > 100_000 ? price(0.5, 2.5, 0.05) : (PRICES[name] as Price);
  return price(listed.input * premium, listed.output * premium, (listed['cache-read'] ?? listed.input) * premium);
}
