import type { OwnLens } from '../review/lens-file.js';
import { type Config, configuredChecks } from './config.js';
import { rootedMatcher, unmatchedGlobs } from './globs.js';

/** A misspelt pattern selects nothing, and so silently turns off a check, a lens or a protection. These name each one. */

const sentences = (setting: string, globs: string[]): string[] =>
  globs.map((glob) => `The pattern \`${glob}\` in ${setting} matches no file.`);

export function unmatchedInConfig(config: Config, files: string[]): string[] {
  const { protect, allow } = config;
  return [
    ...(configuredChecks(config) ?? []).flatMap(({ name, paths = [] }) =>
      sentences(`the \`paths\` of the check ${name}`, unmatchedGlobs(paths, files)),
    ),
    ...sentences('`protect.paths`', unmatchedGlobs(protect.paths, files)),
    ...sentences('`protect.except`', unmatchedGlobs(protect.except, files, rootedMatcher)),
    ...sentences('`allow.secrets-in`', unmatchedGlobs(allow['secrets-in'], files, rootedMatcher)),
  ];
}

export function unmatchedInLenses(lenses: OwnLens[], files: string[]): string[] {
  return lenses.flatMap(({ name, paths }) => sentences(`the ${name} lens`, unmatchedGlobs(paths, files)));
}
