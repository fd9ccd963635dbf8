// What every command starts from: the environment, the current clone and its remotes.
import { join } from 'node:path';
import { Stop } from '../../core/stop.js';
import type { Connection } from '../../forge/github/api.js';
import type { Waiting } from '../../forge/github/retry.js';
import { registerSecret } from '../../text/redact.js';
import { Git } from '../../workspace/git/git.js';
import { parseRemote, type RepositoryName } from './target.js';

export interface ContextOptions {
  cwd: string;
  environment: NodeJS.ProcessEnv;
  waiting?: Waiting;
}

/** What the environment and the current folder tell us, without asking GitHub. */
export interface CliContext extends ContextOptions {
  serverUrl: string;
  clone: Git | undefined;
  /** git's error output, if there is no clone. */
  gitError: string;
  /** The clone's remotes on this GitHub host, with `origin` first. */
  remotes: RepositoryName[];
  token: string | undefined;
}

type CloneLookup = Pick<CliContext, 'clone' | 'gitError'>;

export const githubServerUrl = (environment: NodeJS.ProcessEnv): string =>
  (environment.GITHUB_SERVER_URL || 'https://github.com').replace(/\/$/, '');

export async function readContext(options: ContextOptions): Promise<CliContext> {
  const { environment } = options;
  const serverUrl = githubServerUrl(environment);
  const { clone, gitError } = await findClone(options);
  const token = (environment.GH_TOKEN || environment.GITHUB_TOKEN)?.trim() || undefined;
  registerSecret(token);
  return { ...options, serverUrl, clone, gitError, remotes: clone ? await readRemotes(clone, serverUrl) : [], token };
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
export async function readRemoteUrls(git: Git): Promise<string[]> {
  const lines = (await git.tryRun(['config', '--get-regexp', '^remote\\..*\\.url$']))?.split('\n') ?? [];
  const isOrigin = (line: string): number => Number(line.startsWith('remote.origin.url '));
  return lines.sort((a, b) => isOrigin(b) - isOrigin(a)).map((line) => line.slice(line.indexOf(' ') + 1));
}

async function readRemotes(git: Git, serverUrl: string): Promise<RepositoryName[]> {
  return (await readRemoteUrls(git)).flatMap((url) => parseRemote(url, serverUrl) ?? []);
}

/** Our folder under `.git`, which all worktrees of the clone share. */
export async function findStateFolder(git: Git): Promise<string> {
  return join(await git.run(['rev-parse', '--path-format=absolute', '--git-common-dir']), 'fix-issue');
}

export function githubConnection(
  { environment, serverUrl, waiting }: Pick<CliContext, 'environment' | 'serverUrl' | 'waiting'>,
  repository: RepositoryName,
  token: string,
): Connection {
  const apiUrl = environment.GITHUB_API_URL || serverUrl.replace('://', '://api.');
  const graphqlUrl = environment.GITHUB_GRAPHQL_URL || `${apiUrl}/graphql`;
  return { ...repository, token, serverUrl, apiUrl, graphqlUrl, waiting };
}
