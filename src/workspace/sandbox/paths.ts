import { type Dirent, lstatSync, readdirSync, readFileSync, readlinkSync, realpathSync, type Stats } from 'node:fs';
import { homedir } from 'node:os';
import { basename, delimiter, dirname, isAbsolute, join } from 'node:path';

export function contains(folder: string, path: string): boolean {
  return path === folder || path.startsWith(folder.endsWith('/') ? folder : `${folder}/`);
}

/** Where a path leads, with symlinks resolved as far as it exists. */
export function realLocation(path: string): string {
  try {
    return realpathSync.native(path);
  } catch {
    return dirname(path) === path ? path : join(realLocation(dirname(path)), basename(path));
  }
}

/** The real locations of those that are absolute paths, each once. */
export function realLocations(paths: (string | undefined)[]): string[] {
  return [...new Set(paths.flatMap((path) => (path && isAbsolute(path) ? realLocation(path) : [])))];
}

const MAX_LINKS = 40;

/** The symlinks on the way to a path, each as its real location and what it says. */
export function linksOnTheWay(path: string): [string, string][] {
  const links: [string, string][] = [];
  const ahead = path.split('/');
  let reached = '/';
  for (let name = ahead.shift(); name !== undefined && links.length < MAX_LINKS; name = ahead.shift()) {
    const next = join(reached, name);
    if (!statOf(next)?.isSymbolicLink()) {
      reached = next;
      continue;
    }
    const target = readlinkSync(next);
    links.push([next, target]);
    ahead.unshift(...target.split('/'));
    if (isAbsolute(target)) reached = '/';
  }
  return links;
}

/** Does not follow a link. Undefined for what is absent or cannot be inspected. */
export function statOf(path: string): Stats | undefined {
  try {
    return lstatSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

/** Empty for what is no folder or cannot be listed. */
export function entriesOf(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
}

export function pathsIn(folder: string): string[] {
  return entriesOf(folder).map(({ name }) => join(folder, name));
}

/** A list that is written as words, which is easier to read than a hundred quoted strings. */
export function words(text: string): string[] {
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

export function readSettings(file: string): string {
  try {
    return readFileSync(file, 'utf8');
  } catch {
    return '';
  }
}
