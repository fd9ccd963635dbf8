import { mkdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { Stop } from '../core/stop.js';
import type { Forge } from '../forge/forge.js';
import type { Connection } from '../forge/github/api.js';
import type { github } from '../forge/github/index.js';
import type { Waiting } from '../forge/github/retry.js';
import { localForge } from '../forge/local.js';
import { numberFor } from '../forge/local-records.js';
import { postingNoLocalPaths } from '../forge/without-local-paths.js';
import { registerSecret } from '../text/redact.js';
import { Git } from '../workspace/git.js';
import type { Remote } from '../workspace/repository.js';
import type { Identity } from '../workspace/workspace.js';
import { registerLocalPaths } from './local-paths.js';
import { type RepositoryName, repositoryAt } from './target.js';

const OR_LOCAL = 'For a local branch, describe the problem in words and add `--local`.';

/** Where a run at the terminal works: the clone, the forge, and who is asking. */
export interface Place {
  git: Git;
  /** Our folder under `.git`. */
  state: string;
  forge: Forge;
  remote: Remote;
  user: string;
  identity: Identity;
}

/** How a run gets to its work, once nothing else can keep it from starting. */
export interface Entrance {
  /** The work's number. It may file the issue, or number new local work. */
  enter(): Promise<number>;
  /** For local work: its forge as the file stands now, since another run may have written it before we had the lock. */
  reread?(number: number): Forge;
}

export interface WhereAsked {
  cwd: string;
  environment: NodeJS.ProcessEnv;
  waiting?: Waiting;
}

/** What can be told without asking GitHub. */
export interface Whereabouts extends WhereAsked {
  serverUrl: string;
  clone: Git | undefined;
  /** What git said, where there is no clone. */
  refusal: string;
  remotes: RepositoryName[];
  token: string | undefined;
}

type Surroundings = Pick<Whereabouts, 'clone' | 'refusal'>;

export async function cloneAround({ cwd, environment }: WhereAsked): Promise<Surroundings> {
  const here = new Git(cwd, environment);
  const { exitCode, stdout, stderr } = await here.result(['rev-parse', '--show-toplevel']);
  const root = exitCode === 0 ? stdout.replace(/\n$/, '') : '';
  return { clone: root ? here.at(root) : undefined, refusal: stderr };
}

export async function whereabouts(asked: WhereAsked): Promise<Whereabouts> {
  const { environment } = asked;
  const serverUrl = (environment.GITHUB_SERVER_URL || 'https://github.com').replace(/\/$/, '');
  const { clone, refusal } = await cloneAround(asked);
  const token = (environment.GH_TOKEN || environment.GITHUB_TOKEN)?.trim() || undefined;
  registerSecret(token);
  return { ...asked, serverUrl, clone, refusal, remotes: clone ? await remotesOf(clone, serverUrl) : [], token };
}

export function connectionTo(
  { environment, serverUrl, waiting }: Pick<Whereabouts, 'environment' | 'serverUrl' | 'waiting'>,
  repository: RepositoryName,
  token: string,
): Connection {
  const apiUrl = environment.GITHUB_API_URL || serverUrl.replace('://', '://api.');
  const graphqlUrl = environment.GITHUB_GRAPHQL_URL || `${apiUrl}/graphql`;
  return { ...repository, token, serverUrl, apiUrl, graphqlUrl, waiting };
}

export async function githubPlace(
  { cwd, environment, waiting, serverUrl, clone, remotes, token }: Whereabouts,
  repository: RepositoryName | undefined,
  sought: string,
  { writes = true } = {},
): Promise<Place> {
  if (!repository) {
    const remedy = `Run it in a clone of the repository, or name one as owner/repo#N. ${OR_LOCAL}`;
    throw new Stop('usage', `There is no GitHub remote here in which to look for ${sought}.`, remedy);
  }
  if (!token) {
    const remedy = `Set GH_TOKEN, for example to "$(gh auth token)". ${OR_LOCAL}`;
    throw new Stop('usage', 'Working on a GitHub issue needs a token.', remedy);
  }
  const { github: connect } = await import('../forge/github/index.js');
  const forge = connect({
    ...connectionTo({ environment, serverUrl, waiting }, repository, token),
    delegateToken: token,
  });
  const user = await userBehind(forge, writes ? `${repository.owner}/${repository.repo}` : undefined);
  const isHere = remotes.some((remote) => sameRepository(remote, repository));
  const git = clone && isHere ? clone : await ownClone(new Git(cwd, environment), repository, environment);
  const remote = { url: `${serverUrl}/${repository.owner}/${repository.repo}`, token };
  const state = await stateOf(git);
  registerLocalPaths({ clone: git.folder, state }, environment);
  return {
    git,
    state,
    forge: postingNoLocalPaths(forge),
    remote,
    user: user ?? 'the command line',
    identity: await identityOf(git),
  };
}

/** Who the token belongs to, who must be able to write to `name`, if given. Undefined for an App's token, which is nobody's. */
async function userBehind(forge: ReturnType<typeof github>, name: string | undefined): Promise<string | undefined> {
  // GitHub tells only writers who may write.
  const forbidden = (error: unknown): false => {
    if (statusOf(error) === 403) return false;
    throw error;
  };
  const user = await forge.viewer().catch((error: unknown) => {
    if (statusOf(error) !== 401) throw error;
    throw new Stop(
      'usage',
      'GitHub refused the token.',
      `Put a valid one in GH_TOKEN, such as "$(gh auth token)". ${OR_LOCAL}`,
    );
  });
  await forge.repository();
  if (!user || !name || (await forge.canWrite(user).catch(forbidden))) return user;
  const remedy = `Put a token that has in GH_TOKEN. ${OR_LOCAL}`;
  throw new Stop('usage', `${user} does not have write access to ${name}.`, remedy);
}

const statusOf = (error: unknown): unknown => (error instanceof Stop && 'status' in error ? error.status : undefined);

export function requireClone({ clone, refusal }: Surroundings): Git {
  if (clone) return clone;
  if (refusal.includes('must be run in a work tree')) {
    const cause = 'This folder is a bare repository, or inside `.git`, so it has no files to work on.';
    throw new Stop('usage', cause, 'Run it in a clone that has them checked out.');
  }
  if (/dubious ownership|unsafe repository/.test(refusal)) {
    const remedy = 'Run it as the owner, or see `git status` for how to trust the folder.';
    throw new Stop('usage', 'git refuses this repository, since it belongs to another user.', remedy);
  }
  if (/not a git repository/.test(refusal))
    throw new Stop('usage', 'This folder is not in a git repository.', 'Run it in a clone of the project.');
  const said = refusal
    .trim()
    .split('\n', 1)[0]
    ?.replace(/^fatal: |\.$/g, '');
  throw new Stop('usage', `git cannot open this folder: ${said}.`, 'Mend what git names, and try again.');
}

export async function localPlace(
  where: Whereabouts,
  work: { words: string } | { number: number },
  base: string | undefined,
): Promise<Place & Entrance> {
  const git = requireClone(where);
  if (!(await git.attempt(['rev-parse', '--verify', '--quiet', 'HEAD']))) {
    throw new Stop('usage', 'This repository has no commit yet.', 'Commit the project first.');
  }
  const branch = base ?? (await git.attempt(['symbolic-ref', '--quiet', '--short', 'HEAD']));
  if (!branch) throw new Stop('usage', 'No branch is checked out.', 'Switch to one, or name the base with `--base`.');
  const [state, identity] = [await stateOf(git), await identityOf(git)];
  registerLocalPaths({ clone: git.folder, state }, where.environment);
  const options = { git, root: git.folder, folder: join(state, 'work'), branch, user: identity.name };
  return {
    git,
    state,
    forge: localForge({ ...options, ...work }),
    remote: { url: '.' },
    user: identity.name,
    identity,
    enter: async () => ('words' in work ? numberFor(options.folder, work.words) : work.number),
    reread: (number) => localForge({ ...options, number }),
  };
}

const sameRepository = (a: RepositoryName, b: RepositoryName): boolean =>
  `${a.owner}/${a.repo}`.toLowerCase() === `${b.owner}/${b.repo}`.toLowerCase();

/** `origin` first. */
async function remotesOf(git: Git, serverUrl: string): Promise<RepositoryName[]> {
  const lines = (await git.attempt(['config', '--get-regexp', '^remote\\..*\\.url$']))?.split('\n') ?? [];
  const isOrigin = (line: string): number => Number(line.startsWith('remote.origin.url '));
  return lines
    .sort((a, b) => isOrigin(b) - isOrigin(a))
    .flatMap((line) => repositoryAt(line.slice(line.indexOf(' ') + 1), serverUrl) ?? []);
}

/** For a repository that is not the one we stand in. It is kept, so that unfinished work can be picked up. */
async function ownClone(here: Git, { owner, repo }: RepositoryName, environment: NodeJS.ProcessEnv): Promise<Git> {
  const folder = join(environment.XDG_CACHE_HOME || join(homedir(), '.cache'), 'fix-issue', 'clones', owner, repo);
  mkdirSync(folder, { recursive: true });
  const git = here.at(folder);
  await git.run(['init', '--quiet']);
  return git;
}

export async function stateOf(git: Git): Promise<string> {
  return join(await git.run(['rev-parse', '--path-format=absolute', '--git-common-dir']), 'fix-issue');
}

async function identityOf(git: Git): Promise<Identity> {
  const [, name = 'fix-issue', email = 'fix-issue@localhost'] =
    /^(.+) <(.+)>/.exec((await git.attempt(['var', 'GIT_AUTHOR_IDENT'])) ?? '') ?? [];
  return { name, email };
}
