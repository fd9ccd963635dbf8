// Which models each role tries, and the rule that no model checks its own work.

import { closest } from 'fastest-levenshtein';
import {
  baseModelName,
  type Effort,
  INDEPENDENT_ROLES,
  type ModelChoices,
  PRICES,
  priceOf,
  ROLES,
  type RoleName,
  type Vendor,
} from './models.js';
import { findProviderOf, type ModelSettings } from './providers.js';

const DEFAULT_EFFORT: Record<RoleName, Effort> = {
  classifier: 'low',
  planner: 'medium',
  implementer: 'high',
  reviewer: 'medium',
  judge: 'high',
};

/** Each role's first choice, followed by its fallbacks. */
const DEFAULT_MODELS: Record<Vendor, Record<RoleName, string[]>> = {
  anthropic: {
    classifier: ['claude-haiku-5-5'],
    planner: ['claude-opus-5-6', 'claude-opus-5-5'],
    implementer: ['claude-sonnet-5-6', 'claude-sonnet-5-5'],
    reviewer: ['claude-opus-5-6', 'claude-opus-5-5'],
    judge: ['claude-fable-5-2', 'claude-opus-4-8'],
  },
  openai: {
    classifier: ['gpt-6-luna', 'gpt-5.6-luna'],
    planner: ['gpt-6.2-sol', 'gpt-6.1-sol'],
    implementer: ['gpt-6.2-sol', 'gpt-6-sol'],
    // The first is used only when the implementer has another model, as in a run with two vendors.
    reviewer: ['gpt-6.2-sol', 'gpt-6.1-sol', 'gpt-6.1-terra'],
    judge: ['gpt-6.2-astra', 'gpt-6-astra'],
  },
};

/**
 * The models to try for a role, best first. The defaults follow the provider's protocol. A default is skipped if
 * another independent role may use it.
 */
export function modelsForRole(role: RoleName, config: ModelSettings): { models: string[]; effort: Effort } {
  const { model, effort = DEFAULT_EFFORT[role] } = config.models[role] ?? {};
  if (model) return { models: [model], effort };
  const { protocol = 'messages' } = findProviderOf(config, role) ?? {};
  const defaults = DEFAULT_MODELS[protocol === 'messages' ? 'anthropic' : 'openai'][role];
  if (!INDEPENDENT_ROLES.includes(role)) return { models: defaults, effort };
  const taken = [
    ...INDEPENDENT_ROLES.flatMap((other) => config.models[other]?.model ?? []),
    ...(role === 'reviewer' ? modelsForRole('implementer', config).models : []),
  ].map(baseModelName);
  return { models: defaults.filter((candidate) => !taken.includes(candidate)), effort };
}

/** The choices with a judge that differs from every model that reviewed. Undefined if the judge has no such model. */
export function withIndependentJudge(config: ModelSettings, reviewers: string[]): ModelChoices | undefined {
  const { models: choices } = config;
  const { models } = modelsForRole('judge', config);
  const free = models.filter((model) => !reviewers.map(baseModelName).includes(baseModelName(model)));
  if (free.length === models.length) return choices;
  return free[0] ? { ...choices, judge: { ...choices.judge, model: free[0] } } : undefined;
}

/** Bedrock serves the version of the Messages API that we speak only for Claude 4.7 and later. */
function isTooOldForBedrock(model: string): boolean {
  const [, major, minor = '0'] = /^claude-(?:[a-z]+-)?(\d)(?:-(\d))?\b/.exec(baseModelName(model)) ?? [];
  return Number(`${major}.${minor}`) < 4.7;
}

/**
 * Yields a role and a message for each role whose model is missing, is too old, has no price, or is shared with an
 * independent role.
 */
export function* modelProblems(config: ModelSettings): Generator<[string, string]> {
  for (const role of ROLES) {
    const [model] = modelsForRole(role, config).models;
    const sharedWith = INDEPENDENT_ROLES.find(
      (other) => other !== role && baseModelName(config.models[other]?.model ?? '') === baseModelName(model ?? ''),
    );
    if (!model) {
      yield [role, 'must be named, since other roles have taken its default models'];
    } else if (findProviderOf(config, role)?.kind === 'bedrock' && isTooOldForBedrock(model)) {
      yield [role, `names ${model}, but on Bedrock only Claude 4.7 and later work. Name a newer model`];
    } else if (!priceOf(model, config.prices)) {
      const remedy = /claude|opus|sonnet|haiku|fable|^gpt/i.test(model)
        ? `Did you mean ${closest(model, Object.keys(PRICES))}? If not, list it under "prices"`
        : 'List it under "prices", with what it costs or as free';
      yield [role, `names ${model}, which has no known price. ${remedy}`];
    } else if (sharedWith && INDEPENDENT_ROLES.includes(role)) {
      yield [role, `must differ from the ${sharedWith}'s model, so that no model checks its own work`];
    }
  }
}
