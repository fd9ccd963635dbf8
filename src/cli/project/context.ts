// What every command starts from: the environment, the current clone and its remotes.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { CONFIG_PATHS, GITLAB_CONFIG_PATHS } from '../../core/config/config.js';
import { GITLAB_CI_PATH } from '../../core/gitlab-ci/file.js';
import { Stop } from '../../core/stop.js';
import type { Waiting } from '../../forge/retry.js';
import { Git } from '../../workspace/git/git.js';
import { resolveGitLabAlias } from './remote-aliases.js';
import { chooseRemote, parseRemotes } from './remotes.js';
import { type ProjectAddress, readSites, type Site, type Sites } from './site.js';

export interface ContextOptions {
  cwd: string;
  environment: NodeJS.ProcessEnv;
  waiting?: Waiting;
}

/** What the environment and the current folder tell us, without asking a server. */
export interface CliContext extends ContextOptions {
  sites: Sites;
  clone: Git | undefined;
  /** git's error output, if there is no clone. */
  gitError: string;
  /** The clone's remotes on GitHub and GitLab, with `origin` first. */
  remotes: ProjectAddress[];
  /** The one to work on, if the command names no project. */
  remote: ProjectAddress | undefined;
  /** The forge that a flag has chosen. */
  onlyOn?: Site['kind'];
  /** Where the clone is from, going by its first remote or else its files. Local work follows that site's conventions. */
  home: Site;
}

type CloneLookup = Pick<CliContext, 'clone' | 'gitError'>;

export async function readContext(options: ContextOptions): Promise<CliContext> {
  const sites = readSites(options.environment);
  const { clone, gitError } = await findClone(options);
  const isForGitLab = clone !== undefined && hasGitLabFiles(clone);
  const remotes = clone ? parseRemotes(await readRemoteUrls(clone, sites, options), sites, isForGitLab) : [];
  const home = remotes[0]?.site ?? (isForGitLab ? sites.gitlab : sites.github);
  return { ...options, sites, clone, gitError, remotes, remote: chooseRemote(remotes), home };
}

function hasGitLabFiles(clone: Git): boolean {
  const has = (path: string): boolean => existsSync(join(clone.folder, path));
  return has(GITLAB_CI_PATH) || (GITLAB_CONFIG_PATHS.some(has) && !CONFIG_PATHS.some(has));
}

export async function findClone({ cwd, environment }: ContextOptions): Promise<CloneLookup> {
  const here = new Git(cwd, environment);
  const { exitCode, stdout, stderr } = await here.exec(['rev-parse', '--show-toplevel']);
  const root = exitCode === 0 ? stdout.replace(/\n$/, '') : '';
  return { clone: root ? here.inFolder(root) : undefined, gitError: stderr };
}

/** Returns the clone, or throws a stop that says why git found none. */
export function requireClone({ clone, gitError }: CloneLookup): Git {
  if (clone) return clone;
  if (gitError.includes('must be run in a work tree')) {
    const cause = 'This folder is a bare repository, or inside `.git`, so it has no files to work on.';
    throw new Stop('usage', cause, 'Run it in a clone that has them checked out.');
  }
  if (/dubious ownership|unsafe repository/.test(gitError)) {
    const remedy = 'Run it as the owner, or see `git status` for how to trust the folder.';
    throw new Stop('usage', 'git refuses this repository, since it belongs to another user.', remedy);
  }
  if (/not a git repository/.test(gitError))
    throw new Stop('usage', 'This folder is not in a git repository.', 'Run it in a clone of the project.');
  const firstLine = gitError
    .trim()
    .split('\n', 1)[0]
    ?.replace(/^fatal: |\.$/g, '');
  throw new Stop('usage', `git cannot open this folder: ${firstLine}.`, 'Fix what git reports, and try again.');
}

/** With `origin` first. */
async function readRemoteUrls(clone: Git, sites: Sites, { environment }: ContextOptions): Promise<string[]> {
  const lines = (await clone.tryRun(['config', '--get-regexp', '^remote\\..*\\.url$']))?.split('\n') ?? [];
  const isOrigin = (line: string): number => Number(line.startsWith('remote.origin.url '));
  const urls = lines.sort((a, b) => isOrigin(b) - isOrigin(a)).map((line) => line.slice(line.indexOf(' ') + 1));
  return Promise.all(urls.map((url) => resolveGitLabAlias(url, { clone, sites, environment })));
}

/** Our folder under `.git`, which all worktrees of the clone share. */
export async function findStateFolder(git: Git): Promise<string> {
  return join(await git.run(['rev-parse', '--path-format=absolute', '--git-common-dir']), 'fix-issue');
}
