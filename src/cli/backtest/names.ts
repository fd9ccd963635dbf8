// The names under which attempts and predictions are stored. They must never change, or paid results would be lost.
import { isDeepStrictEqual } from 'node:util';
import { Config } from '../../core/config/config.js';
import { digestOf } from '../../core/digest.js';
import type { Case } from './record.js';

export interface VariantSettings {
  config: Config;
  /** The repository's own lenses, by file name. */
  lenses: Record<string, string>;
}

let defaults: Config | undefined;
const defaultConfig = (): Config => {
  defaults ??= Config.parse({ provider: 'anthropic' });
  return defaults;
};

/** Resets the settings that only matter on GitHub or after a merge, so that editing one does not rerun every case. */
export function resetIgnoredSettings(config: Config): Config {
  const { approval, ask, base, ci, labels, priorities, questions, retro, reviewers, triage } = defaultConfig();
  return { ...config, approval, ask, base, ci, labels, priorities, questions, retro, reviewers, triage };
}

/** Keeps only what differs from the defaults, so that a release that adds a setting does not change the names. */
function nonDefaults(value: unknown, standard: unknown): unknown {
  if (isDeepStrictEqual(value, standard)) return undefined;
  if (typeof value !== 'object' || value === null || Array.isArray(value)) return value;
  const standardFields = (standard ?? {}) as Record<string, unknown>;
  const entries = Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1));
  const differing = entries.map(([key, item]) => [key, nonDefaults(item, standardFields[key])]);
  return differing.some(([, item]) => item !== undefined) ? Object.fromEntries(differing) : undefined;
}

function settingsDigest({ config, lenses }: VariantSettings): string {
  return digestOf(JSON.stringify(nonDefaults({ config, lenses }, { config: defaultConfig(), lenses: {} }) ?? {}));
}

/** Names an attempt by its case, description and settings, so that running it again resumes it. */
export function attemptName({ id, base, statement }: Case, settings: VariantSettings): string {
  return `${id}-${digestOf(base, statement.text, settingsDigest(settings)).slice(0, 10)}`;
}

/**
 * The model name in predictions. SWE-bench's harness stores results by this name, so it must differ between settings.
 */
export function systemName(settings: VariantSettings): string {
  return `fix-issue-${settingsDigest(settings).slice(0, 8)}`;
}
