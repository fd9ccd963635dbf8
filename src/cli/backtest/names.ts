import { isDeepStrictEqual } from 'node:util';
import { Config } from '../../core/config/config.js';
import { digestOf } from '../../core/digest.js';
import type { Case } from './record.js';

/** What was paid for is found again by these names, so they may never change. */

export interface Settings {
  config: Config;
  /** The repository's own lenses, by file name. */
  lenses: Record<string, string>;
}

let defaults: Config | undefined;
const defaultConfig = (): Config => {
  defaults ??= Config.parse({});
  return defaults;
};

/** Puts back the settings that act only on GitHub or after a merge, so that editing one does not pay for every case again. */
export function forBacktest(config: Config): Config {
  const { approval, base, ci, labels, priorities, retro, reviewers, triage } = defaultConfig();
  return { ...config, approval, base, ci, labels, priorities, retro, reviewers, triage };
}

/** Only what differs from the defaults, so that a release that adds a setting does not orphan what was paid for. */
function departures(value: unknown, usual: unknown): unknown {
  if (isDeepStrictEqual(value, usual)) return undefined;
  if (typeof value !== 'object' || value === null || Array.isArray(value)) return value;
  const usualOf = (usual ?? {}) as Record<string, unknown>;
  const entries = Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1));
  const differing = entries.map(([key, item]) => [key, departures(item, usualOf[key])]);
  return differing.some(([, item]) => item !== undefined) ? Object.fromEntries(differing) : undefined;
}

function settingsDigest({ config, lenses }: Settings): string {
  return digestOf(JSON.stringify(departures({ config, lenses }, { config: defaultConfig(), lenses: {} }) ?? {}));
}

/** The same case, words and settings are the same attempt, so running again carries on. */
export function attemptName({ id, base, statement }: Case, settings: Settings): string {
  return `${id}-${digestOf(base, statement.text, settingsDigest(settings)).slice(0, 10)}`;
}

/** What SWE-bench's harness calls the model. It keeps its results by this name, so other settings need another. */
export function systemName(settings: Settings): string {
  return `fix-issue-${settingsDigest(settings).slice(0, 8)}`;
}
