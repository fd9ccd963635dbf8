// Keeps programs that run outside the sandbox from searching the checkout for programs or libraries. A setup action
// often puts a folder such as .venv/bin on the PATH, and commands can write there.

import { existsSync } from 'node:fs';
import { delimiter, isAbsolute, join } from 'node:path';
import { contains, searchPathOf, toRealPath } from './paths.js';

const SEARCH_PATHS = ['PATH', 'LD_LIBRARY_PATH', 'DYLD_LIBRARY_PATH'];

/** Programs that later steps look up on the PATH, to clean up the checkout and to save caches. */
const RUN_BY_LATER_STEPS = ['git', 'git-lfs', 'ssh', 'tar', 'gzip', 'zstd', 'zstdmt', 'bash', 'sh', 'sudo'];

/** The search path variables that are set, without the folders that sandboxed commands could write to. */
export function searchPathsOutside(root: string, environment: NodeJS.ProcessEnv): Record<string, string> {
  const [tmp, checkout] = [toRealPath('/tmp'), toRealPath(root)];
  const isSafe = (folder: string): boolean => {
    if (!isAbsolute(folder) || !existsSync(folder) || contains(root, folder)) return false;
    return toRealPath(folder) !== tmp && !contains(checkout, toRealPath(folder));
  };
  // An empty search path would mean the working directory.
  const safe = (folders: string): string => folders.split(delimiter).filter(isSafe).join(delimiter) || '/dev/null';
  return Object.fromEntries(
    SEARCH_PATHS.flatMap((name) => (environment[name] ? [[name, safe(environment[name])]] : [])),
  );
}

/** The variables for the programs that start the sandbox. The full search paths are passed along under other names. */
export function launchVariables(root: string, variables: Record<string, string>): Record<string, string> {
  const outside = searchPathsOutside(root, variables);
  const carried = Object.keys(outside).map((name) => [`FIX_ISSUE_${name}`, variables[name]]);
  return { ...variables, ...outside, ...Object.fromEntries(carried) };
}

/** Shell lines that restore the full search paths inside the sandbox. */
export const RESTORE_SEARCH_PATHS = SEARCH_PATHS.map(
  (name) => `[ -z "$FIX_ISSUE_${name}" ] || export ${name}="$FIX_ISSUE_${name}"; unset FIX_ISSUE_${name}`,
);

/** Paths in the checkout where a command could put a program that a later step would run. */
export function shadowablePaths(root: string, environment: NodeJS.ProcessEnv): string[] {
  return searchPathOf(environment)
    .filter((folder) => contains(toRealPath(root), toRealPath(folder)))
    .flatMap((folder) => RUN_BY_LATER_STEPS.map((name) => join(folder, name)));
}
