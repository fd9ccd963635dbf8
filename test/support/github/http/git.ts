// Git's smart HTTP protocol, answered by `git http-backend`.
import { launch } from '../../launcher.ts';
import { authorize } from '../model/access.ts';
import { gitEnvironment } from '../model/bare-repository.ts';
import { followBranches } from '../model/pulls.ts';
import type { Identity } from '../model/records.ts';
import type { State } from '../model/state.ts';
import type { Incoming, Reply, Service } from './exchange.ts';

const NO_COMMIT = '0'.repeat(40);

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

function textReply(status: number, body: string, headers = {}): Reply {
  return { status, headers: { 'content-type': 'text/plain', ...headers }, body };
}

async function runBackend(state: State, { method, url, headers, body, identity }: Incoming, step: string) {
  const { stdout: output } = await launch(['git', 'http-backend'], {
    cwd: state.git.path,
    input: body,
    env: {
      ...gitEnvironment,
      GIT_PROJECT_ROOT: state.git.path,
      GIT_HTTP_EXPORT_ALL: '1',
      PATH_INFO: `/${step}`,
      REQUEST_METHOD: method,
      QUERY_STRING: url.search.slice(1),
      CONTENT_TYPE: headers['content-type'],
      CONTENT_LENGTH: String(body.length),
      HTTP_CONTENT_ENCODING: headers['content-encoding'],
      HTTP_GIT_PROTOCOL: headers['git-protocol'] as string | undefined,
      SIGNED_REFS: [...state.signatureRules.keys()].map((branch) => `refs/heads/${branch}`).join(' '),
      REFUSE_WORKFLOWS: identity?.permissions ? '1' : '',
    },
  });
  const end = output.indexOf('\r\n\r\n');
  const lines = output.subarray(0, end).toString().split('\r\n');
  const { Status = '200', ...fields } = Object.fromEntries(lines.map((line) => line.split(': ')));
  return { status: Number.parseInt(Status, 10), headers: fields, body: output.subarray(end + 4) };
}

function recordPush(state: State, { login, job }: Identity, body: Buffer): void {
  const commands = body.toString('latin1', 0, 65_536).split('0000PACK')[0] ?? '';
  for (const match of commands.matchAll(/([0-9a-f]{40}) ([0-9a-f]{40}) (refs\/.+?)(?=\0|[0-9a-f]{44} |0000$|$)/g)) {
    const [, before = '', after = '', ref = ''] = match;
    const accepted = (state.git.ref(ref) ?? NO_COMMIT) === after;
    const forced = before !== NO_COMMIT && !state.git.isAncestor(before, after);
    if (accepted) state.pushes.push({ actor: login, job, ref, before, after, forced });
  }
  followBranches(state, login);
}
