// Optional GitHub access for `init` and `doctor`, which do what they can without it.

import { Stop } from '../../core/stop.js';
import type { Administration } from '../../forge/administration.js';
import type { Engine } from '../../forge/engine.js';
import type { Forge } from '../../forge/forge.js';
import type { Remote } from '../../workspace/git/repository.js';
import { githubConnection, gitRemoteOf } from './connect.js';
import type { CliContext } from './context.js';

/** The clone's repository on GitHub, as the user's token sees it. */
export interface GitHubAccess {
  forge: Forge;
  engine: Engine;
  administration: Administration;
  remote: Remote;
  /** Undefined for an App's token, which has no user. */
  user: string | undefined;
}

/** Connects to the clone's repository, or returns a stop that says why it cannot. */
export async function connectToGitHub(context: CliContext): Promise<GitHubAccess | Stop> {
  const repository = context.remotes.find(({ site }) => site.kind === 'github');
  if (!repository) return new Stop('gate', 'This clone has no GitHub remote.', 'Add one and run this again.');
  const { token, obstacle } = repository.site;
  if (obstacle) return new Stop('usage', obstacle.cause, obstacle.remedy);
  if (!token)
    return new Stop(
      'gate',
      'There is no GitHub token.',
      'Set GH_TOKEN, for example to "$(gh auth token)", and run this again.',
    );
  const [{ github }, { githubAdministration }] = await Promise.all([
    import('../../forge/github/index.js'),
    import('../../forge/github/administration.js'),
  ]);
  try {
    const connection = githubConnection(context, repository, token);
    const { forge, engine, readViewer } = github(connection);
    const user = await readViewer();
    await forge.readRepository();
    const remote = gitRemoteOf(repository);
    return { forge, engine, administration: githubAdministration(connection), remote, user };
  } catch (error) {
    if (error instanceof Stop && error.reason !== 'cancelled') return error;
    throw error;
  }
}

/** The default branch according to the forge. Without access, it is guessed from the clone. */
export async function findDefaultBranch({ clone }: CliContext, access: { forge: Forge } | Stop): Promise<string> {
  if (!(access instanceof Stop)) return (await access.forge.readRepository()).defaultBranch;
  const originHead = await clone?.tryRun(['symbolic-ref', '--quiet', '--short', 'refs/remotes/origin/HEAD']);
  if (originHead) return originHead.replace(/^origin\//, '');
  const mainOrMaster = await clone?.tryRun(['branch', '--list', '--format=%(refname:short)', 'main', 'master']);
  return (
    mainOrMaster?.split('\n')[0] || (await clone?.tryRun(['symbolic-ref', '--quiet', '--short', 'HEAD'])) || 'main'
  );
}
