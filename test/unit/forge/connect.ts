import { github } from '../../../src/forge/github/index.js';
import type { GitHub } from '../../support/github/index.ts';
import { everyScope } from '../../support/github/scenario.ts';

/** The product's forge on a test double, with a workflow's token unless another is given. */
export function connect(site: GitHub, tokens: { token?: string; pushToken?: string; upstreamToken?: string } = {}) {
  const { apiUrl, serverUrl, owner, repo } = site;
  const token = tokens.token ?? site.actionsToken(everyScope);
  return github({ ...tokens, token, apiUrl, graphqlUrl: `${apiUrl}/graphql`, serverUrl, owner, repo }).forge;
}
