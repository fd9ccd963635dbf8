// Reads GitLab CI's `include` keyword.

import { posix } from 'node:path';
import { isMapping, type Mapping } from './file.js';

export interface Include {
  /** Only a `local` one is known to be in this repository. A `project` may be this one, by its name. */
  kind: 'local' | 'project' | 'remote' | 'template' | 'component' | 'artifact';
  /** For `local` and `project`, a path from the root, which may have wildcards and variables. */
  path: string;
  /** How a message names it. */
  name: string;
  /** The entry as it is written, with its `rules` and `inputs`. */
  entry: Mapping;
}

const OWN_PROJECT = /\$\{?CI_PROJECT_(PATH|NAME)\b\}?$/;
const OWN_COMPONENT = /\$\{?CI_PROJECT_(?:PATH|NAME)\}?\/([^@]+)@/;
/** A CI/CD variable or an input. */
export const PLACEHOLDER = /\$\[\[.*?\]\]|\$\{\w+\}|\$\w+|%\w+%/g;

export const fromRoot = (path: string): string => posix.normalize(`/${path.trim()}`).slice(1);

function includesIn(entry: Mapping): Omit<Include, 'entry'>[] {
  const at = (kind: Include['kind'], path: string, name = path): Omit<Include, 'entry'> => ({ kind, path, name });
  const { local, project, file, component } = entry;
  if (typeof local === 'string') return [at('local', fromRoot(local))];
  if (typeof project === 'string') {
    const paths = [file].flat().flatMap((each) => (typeof each === 'string' ? fromRoot(each) : []));
    return paths.map((path) => at(OWN_PROJECT.test(project) ? 'local' : 'project', path, `${project}/${path}`));
  }
  const own = typeof component === 'string' && OWN_COMPONENT.exec(component)?.[1];
  if (own) return [`templates/${own}.yml`, `templates/${own}/template.yml`].map((path) => at('local', path));
  return (['remote', 'template', 'component', 'artifact'] as const).flatMap((kind) =>
    typeof entry[kind] === 'string' ? at(kind, entry[kind]) : [],
  );
}

/** The files that the value of an `include` names, in any of its forms. */
export function readIncludes(value: unknown): Include[] {
  return [value].flat(Number.POSITIVE_INFINITY).flatMap((item) => {
    const entry = typeof item === 'string' ? { [/^https?:\/\//.test(item) ? 'remote' : 'local']: item } : item;
    return isMapping(entry) ? includesIn(entry).map((include) => ({ ...include, entry })) : [];
  });
}

/**
 * Matches paths as `include` does: only YAML files, with `*` and `**` as the only wildcards. Unlike in a glob, `**`
 * crosses folders wherever it stands, so `ci/**.yml` matches `ci/a/b.yml`.
 */
export function includeMatcher(patterns: string[], { ignoreCase = false } = {}): (path: string) => boolean {
  const sources = patterns.map((pattern) =>
    pattern.replace(/\*+|[\\^$.+?()[\]{}|]/g, (part) =>
      part === '*' ? '[^/]*' : part.startsWith('*') ? '.*' : `\\${part}`,
    ),
  );
  const matches = new RegExp(`^(?:${sources.join('|')})$`, ignoreCase ? 'si' : 's');
  return (path) => /\.ya?ml$/i.test(path) && matches.test(path);
}
