// Opens the project that a command works on: a repository on GitHub or GitLab, or the current clone for local work.

import { mkdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { Stop } from '../../core/stop.js';
import { issueThread, type Thread } from '../../core/thread.js';
import type { Engine } from '../../forge/engine.js';
import type { Forge } from '../../forge/forge.js';
import { localForge } from '../../forge/local.js';
import { reserveWorkNumber } from '../../forge/local-records.js';
import type { Issue } from '../../forge/threads.js';
import { withLocalPathsRemoved } from '../../forge/without-local-paths.js';
import { Git } from '../../workspace/git/git.js';
import type { Remote } from '../../workspace/git/repository.js';
import type { Identity } from '../../workspace/workspace.js';
import { connect, gitRemoteOf } from './connect.js';
import { type CliContext, findStateFolder, requireClone } from './context.js';
import { registerLocalPaths } from './local-paths.js';
import { isSameProject, type ProjectAddress, type Site } from './site.js';
import type { ThreadTarget } from './target.js';

/** The clone and the forge that a command works on, and the user who runs it. */
export interface Project {
  git: Git;
  /** Our folder under `.git`. */
  stateFolder: string;
  forge: Forge;
  /** Present if a workflow of ours may be working on the same issue. */
  engine?: Engine | undefined;
  /** The work is stored in the clone, and `--local` resumes it. */
  isLocal: boolean;
  /** Tells the project from any other that this clone has a remote for. Empty for local work. */
  key: string;
  remote: Remote;
  user: string;
  identity: Identity;
}

export interface HostedProject extends Project {
  site: Site;
  /** False if `git` is a clone in the cache folder. */
  isCurrentClone: boolean;
}

/** Opens the work itself. This has side effects, so it comes after every check that could stop the run. */
export interface WorkOpener {
  /** Returns the work's thread. It may open an issue, or give new local work a number. */
  openWork(): Promise<Thread>;
  /** For local work: reads its file again, since another run may have written it before we took the lock. */
  reloadForge?(number: number): Forge;
}

export interface OpenOptions {
  /** Whether the command needs write access. */
  writes: boolean;
  /** A sentence on how to do without the forge. It is added to each remedy. */
  otherwise?: string;
}

/** Connects to a project on GitHub or GitLab, and checks the token. For this clone's project, pass `context.remote`. */
export async function openProject(
  context: CliContext,
  address: ProjectAddress | undefined,
  { writes, otherwise = '' }: OpenOptions,
): Promise<HostedProject> {
  const { cwd, environment, clone, remotes, sites, onlyOn } = context;
  const refuse = (cause: string, remedy: string): Stop => new Stop('usage', cause, `${remedy} ${otherwise}`.trim());
  if (!address) {
    const remedy = 'Run it in a clone of the repository, or name one as owner/repo#N.';
    // With a remote on either forge, only `!7` can lack one.
    const forges = onlyOn ? sites[onlyOn].wording.forge : remotes.length > 0 ? 'GitLab' : 'GitHub or GitLab';
    throw refuse(`There is no ${forges} remote here.`, remedy);
  }
  const { site } = address;
  if (onlyOn && onlyOn !== site.kind) throw refuse(`That is on ${site.wording.forge}.`, `Leave out \`--${onlyOn}\`.`);
  if (site.obstacle) throw refuse(site.obstacle.cause, site.obstacle.remedy);
  if (!site.token) throw refuse(`Working on ${site.wording.forge} needs a token.`, site.setToken);

  const { forge, engine, readViewer } = await connect(context, address, site.token);
  const user = await readViewer().catch((error: unknown) => {
    throw statusOf(error) === 401 ? refuse(`${site.wording.forge} refused the token.`, site.setToken) : error;
  });
  const { name } = await forge.readRepository();
  if (writes && user && !(await forge.canWrite(user).catch(falseIfForbidden))) {
    const access = site.kind === 'gitlab' ? 'the Developer role or a higher one' : 'write access';
    throw refuse(
      `${user} does not have write access to ${address.path}.`,
      `Put a token with ${access} in ${site.tokenName}.`,
    );
  }

  // git follows no redirect on GitLab, so it needs the present path of a project that has moved.
  const present = site.kind === 'gitlab' ? { site, path: name } : address;
  const isCurrentClone = remotes.some((remote) => isSameProject(remote, address) || isSameProject(remote, present));
  const git = clone && isCurrentClone ? clone : await openCachedClone(new Git(cwd, environment), present, environment);
  const stateFolder = await findStateFolder(git);
  registerLocalPaths({ clone: git.folder, stateFolder }, environment);
  return {
    git,
    stateFolder,
    forge: withLocalPathsRemoved(forge),
    engine,
    isLocal: false,
    key: keyOf({ site, path: name }),
    isCurrentClone,
    site,
    remote: gitRemoteOf(present),
    user: user ?? 'the command line',
    identity: await readIdentity(git),
  };
}

/** Opens a target's project, and reads its issue or pull request. A number alone is taken for an issue. */
export async function openThread(
  context: CliContext,
  { project: address, kind = 'issue', number }: ThreadTarget,
  options: OpenOptions,
): Promise<{ project: HostedProject; issue: Issue }> {
  const project = await openProject(context, address, options);
  return { project, issue: await project.forge.readIssue({ kind, number }) };
}

/** GitHub answers 403 if a user without write access asks about permissions. */
function falseIfForbidden(error: unknown): false {
  if (statusOf(error) === 403) return false;
  throw error;
}

/** On GitHub it names no host, as in the diagnoses and cached clones that earlier releases stored. */
function keyOf({ site, path }: ProjectAddress): string {
  return site.kind === 'github' ? path : `@${site.serverUrl.replace(/^\w+:\/\//, '').replaceAll(':', '_')}/${path}`;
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
  const { configPaths, wording } = context.home;
  const forgeOptions = {
    git,
    root: git.folder,
    folder: join(stateFolder, 'work'),
    branch,
    user: identity.name,
    configPaths,
    wording,
  };
  return {
    git,
    stateFolder,
    forge: localForge({ ...forgeOptions, ...work }),
    isLocal: true,
    key: '',
    remote: { url: '.' },
    user: identity.name,
    identity,
    openWork: async () =>
      issueThread('description' in work ? await reserveWorkNumber(forgeOptions.folder, work.description) : work.number),
    reloadForge: (number) => localForge({ ...forgeOptions, number }),
  };
}

/**
 * A clone in the cache folder, for a repository other than the current one. It is kept so that unfinished work can be
 * resumed.
 */
async function openCachedClone(here: Git, address: ProjectAddress, environment: NodeJS.ProcessEnv): Promise<Git> {
  const folder = join(environment.XDG_CACHE_HOME || join(homedir(), '.cache'), 'fix-issue', 'clones', keyOf(address));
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
