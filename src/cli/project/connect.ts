// Connects to a project on either forge. Each forge's code is loaded only when it is needed.

import type { Engine } from '../../forge/engine.js';
import type { Forge } from '../../forge/forge.js';
import type { Connection } from '../../forge/github/api.js';
import type { Remote } from '../../workspace/git/repository.js';
import type { ContextOptions } from './context.js';
import type { ProjectAddress } from './site.js';

export interface Connected {
  forge: Forge;
  engine?: Engine;
  /** The token's user. Undefined for a token that has none, such as a GitHub App's. */
  readViewer(): Promise<string | undefined>;
}

export function githubConnection(
  { environment, waiting }: ContextOptions,
  { site: { serverUrl }, path }: ProjectAddress,
  token: string,
): Connection {
  const [owner = '', repo = ''] = path.split('/');
  const apiUrl = environment.GITHUB_API_URL || serverUrl.replace('://', '://api.');
  const graphqlUrl = environment.GITHUB_GRAPHQL_URL || `${apiUrl}/graphql`;
  return { owner, repo, token, serverUrl, apiUrl, graphqlUrl, waiting };
}

export async function connect(context: ContextOptions, address: ProjectAddress, token: string): Promise<Connected> {
  if (address.site.kind === 'gitlab') {
    const { gitlab } = await import('../../forge/gitlab/index.js');
    return gitlab({ serverUrl: address.site.serverUrl, project: address.path, token, waiting: context.waiting });
  }
  const { github } = await import('../../forge/github/index.js');
  return github({ ...githubConnection(context, address, token), delegateToken: token });
}

/** Where git fetches and pushes. The token is passed to each git command, and never stored. */
export function gitRemoteOf({ site: { kind, serverUrl, token }, path }: ProjectAddress): Remote {
  if (kind === 'github') return { url: `${serverUrl}/${path}`, token };
  return { url: `${serverUrl}/${path}.git`, token, user: 'oauth2', server: serverUrl };
}
