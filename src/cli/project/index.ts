// Opens the project that a command works on: a repository on GitHub, or the current clone for local work.

import { mkdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { Stop } from '../../core/stop.js';
import { issueThread, type Thread } from '../../core/thread.js';
import type { Engine } from '../../forge/engine.js';
import type { Forge } from '../../forge/forge.js';
import type { GitHub } from '../../forge/github/index.js';
import { localForge } from '../../forge/local.js';
import { reserveWorkNumber } from '../../forge/local-records.js';
import { withLocalPathsRemoved } from '../../forge/without-local-paths.js';
import { Git } from '../../workspace/git/git.js';
import type { Remote } from '../../workspace/git/repository.js';
import type { Identity } from '../../workspace/workspace.js';
import { type CliContext, findStateFolder, githubConnection, requireClone } from './context.js';
import { findConfigPaths } from './gitlab-project.js';
import { registerLocalPaths } from './local-paths.js';
import type { RepositoryName } from './target.js';

const LOCAL_HINT = 'For a local branch, give a description of the problem and add `--local`.';

/** The clone and the forge that a command works on, and the user who runs it. */
export interface Project {
  git: Git;
  /** Our folder under `.git`. */
  stateFolder: string;
  forge: Forge;
  /** Present if a workflow of ours may be working on the same issue. */
  engine?: Engine;
  /** The work is stored in the clone, and `--local` resumes it. */
  isLocal: boolean;
  remote: Remote;
  user: string;
  identity: Identity;
}

/** Opens the work itself. This has side effects, so it comes after every check that could stop the run. */
export interface WorkOpener {
  /** Returns the work's thread. It may open an issue, or give new local work a number. */
  openWork(): Promise<Thread>;
  /** For local work: reads its file again, since another run may have written it before we took the lock. */
  reloadForge?(number: number): Forge;
}

/**
 * Connects to a repository on GitHub, and checks the token. `lookingFor` names what is wanted there, for the error
 * message.
 */
export async function openGitHubProject(
  { cwd, environment, waiting, serverUrl, clone, remotes, token }: CliContext,
  repository: RepositoryName | undefined,
  lookingFor: string,
  { writes = true } = {},
): Promise<Project> {
  if (!repository) {
    const remedy = `Run it in a clone of the repository, or name one as owner/repo#N. ${LOCAL_HINT}`;
    throw new Stop('usage', `There is no GitHub remote here in which to look for ${lookingFor}.`, remedy);
  }
  if (!token) {
    const remedy = `Set GH_TOKEN, for example to "$(gh auth token)". ${LOCAL_HINT}`;
    throw new Stop('usage', 'Working on a GitHub issue needs a token.', remedy);
  }
  const { github: connect } = await import('../../forge/github/index.js');
  const site = connect({
    ...githubConnection({ environment, serverUrl, waiting }, repository, token),
    delegateToken: token,
  });
  const user = await checkTokenUser(site, writes ? `${repository.owner}/${repository.repo}` : undefined);
  const isCurrentClone = remotes.some((remote) => sameRepository(remote, repository));
  const git =
    clone && isCurrentClone ? clone : await openCachedClone(new Git(cwd, environment), repository, environment);
  const remote = { url: `${serverUrl}/${repository.owner}/${repository.repo}`, token };
  const stateFolder = await findStateFolder(git);
  registerLocalPaths({ clone: git.folder, stateFolder }, environment);
  return {
    git,
    stateFolder,
    forge: withLocalPathsRemoved(site.forge),
    engine: site.engine,
    isLocal: false,
    remote,
    user: user ?? 'the command line',
    identity: await readIdentity(git),
  };
}

/**
 * Returns the token's user, and checks their write access to the repository `name`, if given. Undefined for an App's
 * token, which has no user.
 */
async function checkTokenUser({ forge, readViewer }: GitHub, name: string | undefined): Promise<string | undefined> {
  // GitHub answers 403 if a user without write access asks about permissions.
  const falseIfForbidden = (error: unknown): false => {
    if (statusOf(error) === 403) return false;
    throw error;
  };
  const user = await readViewer().catch((error: unknown) => {
    if (statusOf(error) !== 401) throw error;
    throw new Stop(
      'usage',
      'GitHub refused the token.',
      `Put a valid one in GH_TOKEN, such as "$(gh auth token)". ${LOCAL_HINT}`,
    );
  });
  await forge.readRepository();
  if (!user || !name || (await forge.canWrite(user).catch(falseIfForbidden))) return user;
  const remedy = `Put a token with write access in GH_TOKEN. ${LOCAL_HINT}`;
  throw new Stop('usage', `${user} does not have write access to ${name}.`, remedy);
}

const statusOf = (error: unknown): unknown => (error instanceof Stop && 'status' in error ? error.status : undefined);

/** Opens the current clone for local work, which is identified by its description or its number. */
export async function openLocalProject(
  context: CliContext,
  work: { description: string } | { number: number },
  base: string | undefined,
): Promise<Project & WorkOpener> {
  const git = requireClone(context);
  if (!(await git.tryRun(['rev-parse', '--verify', '--quiet', 'HEAD']))) {
    throw new Stop('usage', 'This repository has no commit yet.', 'Commit the project first.');
  }
  const branch = base ?? (await git.tryRun(['symbolic-ref', '--quiet', '--short', 'HEAD']));
  if (!branch) throw new Stop('usage', 'No branch is checked out.', 'Switch to one, or name the base with `--base`.');
  const [stateFolder, identity] = [await findStateFolder(git), await readIdentity(git)];
  registerLocalPaths({ clone: git.folder, stateFolder }, context.environment);
  const configPaths = await findConfigPaths(git, context.environment);
  const forgeOptions = {
    git,
    root: git.folder,
    folder: join(stateFolder, 'work'),
    branch,
    user: identity.name,
    configPaths,
  };
  return {
    git,
    stateFolder,
    forge: localForge({ ...forgeOptions, ...work }),
    isLocal: true,
    remote: { url: '.' },
    user: identity.name,
    identity,
    openWork: async () =>
      issueThread('description' in work ? await reserveWorkNumber(forgeOptions.folder, work.description) : work.number),
    reloadForge: (number) => localForge({ ...forgeOptions, number }),
  };
}

const sameRepository = (a: RepositoryName, b: RepositoryName): boolean =>
  `${a.owner}/${a.repo}`.toLowerCase() === `${b.owner}/${b.repo}`.toLowerCase();

/**
 * A clone in the cache folder, for a repository other than the current one. It is kept so that unfinished work can be
 * resumed.
 */
async function openCachedClone(
  here: Git,
  { owner, repo }: RepositoryName,
  environment: NodeJS.ProcessEnv,
): Promise<Git> {
  const folder = join(environment.XDG_CACHE_HOME || join(homedir(), '.cache'), 'fix-issue', 'clones', owner, repo);
  mkdirSync(folder, { recursive: true });
  const git = here.inFolder(folder);
  await git.run(['init', '--quiet']);
  return git;
}

async function readIdentity(git: Git): Promise<Identity> {
  const [, name = 'fix-issue', email = 'fix-issue@localhost'] =
    /^(.+) <(.+)>/.exec((await git.tryRun(['var', 'GIT_AUTHOR_IDENT'])) ?? '') ?? [];
  return { name, email };
}
