// Warnings for patterns that match no file. A misspelt pattern would otherwise silently turn off a check, a lens or a
// protection.

import type { CustomLens } from '../review/lens-file.js';
import { type Config, configuredChecks } from './config.js';
import { rootedMatcher, unmatchedGlobs } from './globs.js';
import { isAlwaysProtected } from './paths.js';

const warnings = (setting: string, globs: string[]): string[] =>
  globs.map((glob) => `The pattern \`${glob}\` in ${setting} matches no file.`);

export function unmatchedInConfig(config: Config, files: string[]): string[] {
  const { protect, allow } = config;
  return [
    ...(configuredChecks(config) ?? []).flatMap(({ name, paths = [] }) =>
      warnings(`the \`paths\` of the check ${name}`, unmatchedGlobs(paths, files)),
    ),
    ...warnings('`protect.paths`', unmatchedGlobs(protect.paths, files)),
    ...warnings('`protect.except`', unmatchedGlobs(protect.except, files, rootedMatcher)),
    ...protect.except
      .filter((glob) => isAlwaysProtected(glob.replace(/^\.?\//, '')))
      .map((glob) => `\`${glob}\` is always protected, so listing it in \`protect.except\` has no effect.`),
    ...warnings('`allow.secrets-in`', unmatchedGlobs(allow['secrets-in'], files, rootedMatcher)),
  ];
}

export function unmatchedInLenses(lenses: CustomLens[], files: string[]): string[] {
  return lenses.flatMap(({ name, paths }) => warnings(`the ${name} lens`, unmatchedGlobs(paths, files)));
}
