// Helpers for paths. Those that read the disk treat a missing or unreadable file as empty.

import { type Dirent, lstatSync, readdirSync, readFileSync, readlinkSync, realpathSync, type Stats } from 'node:fs';
import { homedir } from 'node:os';
import { basename, delimiter, dirname, isAbsolute, join } from 'node:path';

export function contains(folder: string, path: string): boolean {
  return path === folder || path.startsWith(folder.endsWith('/') ? folder : `${folder}/`);
}

/** Resolves the symlinks in a path, as far as the path exists. */
export function toRealPath(path: string): string {
  try {
    return realpathSync.native(path);
  } catch {
    return dirname(path) === path ? path : join(toRealPath(dirname(path)), basename(path));
  }
}

/** The distinct real paths of the entries that are absolute. */
export function toRealPaths(paths: (string | undefined)[]): string[] {
  return [...new Set(paths.flatMap((path) => (path && isAbsolute(path) ? toRealPath(path) : [])))];
}

const MAX_LINKS = 40;

/** The symlinks that resolving a path passes through, each as its real path and its target. */
export function listSymlinksOnPath(path: string): [string, string][] {
  const links: [string, string][] = [];
  const remaining = path.split('/');
  let current = '/';
  for (let name = remaining.shift(); name !== undefined && links.length < MAX_LINKS; name = remaining.shift()) {
    const next = join(current, name);
    if (!tryLstat(next)?.isSymbolicLink()) {
      current = next;
      continue;
    }
    const target = readlinkSync(next);
    links.push([next, target]);
    remaining.unshift(...target.split('/'));
    if (isAbsolute(target)) current = '/';
  }
  return links;
}

/** Does not follow a symlink. Returns undefined if the path is missing or cannot be inspected. */
export function tryLstat(path: string): Stats | undefined {
  try {
    return lstatSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

/** Returns an empty list if the path is not a folder or cannot be listed. */
export function listEntries(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
}

export function listPaths(folder: string): string[] {
  return listEntries(folder).map(({ name }) => join(folder, name));
}

/** Splits a list at whitespace. Long lists are easier to read this way than as quoted strings. */
export function splitWords(text: string): string[] {
  return text.trim().split(/\s+/);
}

export function homeOf(environment: NodeJS.ProcessEnv): string {
  return environment.HOME || homedir();
}

export function configHomeOf(environment: NodeJS.ProcessEnv): string {
  return environment.XDG_CONFIG_HOME || join(homeOf(environment), '.config');
}

export function dataHomeOf(environment: NodeJS.ProcessEnv): string {
  return environment.XDG_DATA_HOME || join(homeOf(environment), '.local/share');
}

export function cacheHomeOf(environment: NodeJS.ProcessEnv): string {
  return environment.XDG_CACHE_HOME || join(homeOf(environment), '.cache');
}

export function cargoHomeOf(environment: NodeJS.ProcessEnv): string {
  return environment.CARGO_HOME || join(homeOf(environment), '.cargo');
}

export function searchPathOf(environment: NodeJS.ProcessEnv): string[] {
  return (environment.PATH ?? '/usr/bin:/bin').split(delimiter).filter(isAbsolute);
}

export function readTextOrEmpty(file: string): string {
  try {
    return readFileSync(file, 'utf8');
  } catch {
    return '';
  }
}
