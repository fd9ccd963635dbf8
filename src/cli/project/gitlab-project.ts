// Tells a clone of a GitLab project from any other.

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { CONFIG_PATHS, GITLAB_CONFIG_PATHS } from '../../core/config/config.js';
import { CONFIG_PATHS_ON_GITLAB, type ConfigPaths } from '../../core/config/locations.js';
import { GITLAB_CI_PATH } from '../../core/gitlab-ci/file.js';
import type { Git } from '../../workspace/git/git.js';
import { githubServerUrl, readRemoteUrls } from './context.js';
import { parseRemote } from './target.js';

/** The host of a URL, of a remote such as `git@host:path`, or of a bare name. */
const hostOf = (address: string): string | undefined =>
  /^(?:[\w+]+:\/\/)?(?:[^@/]+@)?(?:(?:alt)?ssh\.|www\.)?([^:/]+)/.exec(address.trim().toLowerCase())?.[1];

/** The first remote on GitHub or on GitLab decides, starting with `origin`. With neither, the files do. */
export async function isGitLabProject(clone: Git, environment: NodeJS.ProcessEnv): Promise<boolean> {
  const hosts = ['gitlab.com', hostOf(environment.GITLAB_HOST ?? '') ?? []].flat();
  for (const url of await readRemoteUrls(clone)) {
    if (parseRemote(url, githubServerUrl(environment))) return false;
    if (hosts.includes(hostOf(url) ?? '')) return true;
  }
  const has = (path: string): boolean => existsSync(join(clone.folder, path));
  return has(GITLAB_CI_PATH) || (GITLAB_CONFIG_PATHS.some(has) && !CONFIG_PATHS.some(has));
}

/** Where this clone's configuration is looked for, by the commands that ask no forge. */
export async function findConfigPaths(clone: Git, environment: NodeJS.ProcessEnv): Promise<ConfigPaths> {
  return (await isGitLabProject(clone, environment)) ? CONFIG_PATHS_ON_GITLAB : CONFIG_PATHS;
}
