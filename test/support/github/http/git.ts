// Who may fetch and push.
import { acceptedUpdates, runGitBackend } from '../../forge/git-http.ts';
import { textReply } from '../../forge/http.ts';
import { authorize } from '../model/access.ts';
import { followBranches } from '../model/pulls.ts';
import type { Identity } from '../model/records.ts';
import type { State } from '../model/state.ts';
import type { Incoming, Reply, Service } from './exchange.ts';

/** In version 2 of the protocol, a fetch is first told only what the server can do. All repositories here say the same. */
const capabilities = new Map<string, Reply>();

export const gitService: Service = (state, incoming) => {
  const { url, identity, body } = incoming;
  const match = /^\/([^/]+\/[^/]+?)(?:\.git)?\/(info\/refs|git-upload-pack|git-receive-pack)$/.exec(url.pathname);
  if (!match) return undefined;
  const [, repository, step = ''] = match;
  const pushing = (url.searchParams.get('service') ?? step) === 'git-receive-pack';
  // Before a large push, git sends an empty one to try its credentials.
  const write = step === 'git-receive-pack' && body.length > 4 && identity !== undefined;

  async function answer(): Promise<Reply> {
    if (!identity) return textReply(401, 'Invalid username or token.', { 'www-authenticate': 'Basic realm="GitHub"' });
    if (repository !== state.fullName) return textReply(404, 'Repository not found.');
    try {
      authorize(state, identity, pushing ? 'contents:write' : 'contents:read');
    } catch {
      return textReply(403, `Permission to ${state.fullName}.git denied to ${identity.login}.`);
    }
    if (step === 'info/refs' && !pushing && incoming.headers['git-protocol'] === 'version=2') {
      const request = `${incoming.method} ${url.search}`;
      if (!capabilities.has(request)) capabilities.set(request, await runBackend(state, incoming, step));
      return capabilities.get(request) as Reply;
    }
    const reply = await runBackend(state, incoming, step);
    if (write) recordPush(state, identity, body);
    return reply;
  }

  return { route: write ? 'git push' : step === 'git-upload-pack' ? 'git fetch' : 'git refs', write, answer };
};

function runBackend(state: State, incoming: Incoming, step: string): Promise<Reply> {
  return runGitBackend(state.git, incoming, step, {
    SIGNED_REFS: [...state.signatureRules.keys()].map((branch) => `refs/heads/${branch}`).join(' '),
    REFUSE_WORKFLOWS: incoming.identity?.permissions ? '1' : '',
  });
}

function recordPush(state: State, { login, job }: Identity, body: Buffer): void {
  for (const update of acceptedUpdates(state.git, body)) state.pushes.push({ actor: login, job, ...update });
  followBranches(state, login);
}
