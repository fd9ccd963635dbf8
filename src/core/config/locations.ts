// Where a repository keeps the configuration, and the other files that it writes for fix-issue.

import { posix } from 'node:path';
import { CONFIG_PATHS, GITLAB_CONFIG_PATHS } from './config.js';

/** The paths to try for the configuration, in order. */
export type ConfigPaths = readonly [string, ...string[]];

export const CONFIG_PATHS_ON_GITLAB: ConfigPaths = [...GITLAB_CONFIG_PATHS, ...CONFIG_PATHS];

export const isOnGitLab = ([first]: ConfigPaths): boolean => first === CONFIG_PATHS_ON_GITLAB[0];

/**
 * The paths to try, in order, for something in the `fix-issue` folder beside the configuration, such as `lenses`. The
 * first that exists is used, wherever the configuration itself is.
 */
export function besideConfig(configPaths: ConfigPaths, name: string): [string, ...string[]] {
  return [...new Set(configPaths.map((path) => `${posix.dirname(path)}/fix-issue/${name}`))] as [string, ...string[]];
}

/** Where the team's notes may be. */
export const notesPaths = (configPaths: ConfigPaths): [string, ...string[]] => besideConfig(configPaths, 'notes.md');
