// Who may fetch and push.
import { acceptedUpdates, requestedUpdates, runGitBackend } from '../../forge/git-http.ts';
import { type Reply, textReply } from '../../forge/http.ts';
import { authenticate, canChangeBranch, canReadCode, canSee, hasRole, protectionsOf } from '../model/access.ts';
import { followPush } from '../model/branches.ts';
import type { Scope, Token } from '../model/records.ts';
import { findProject, type Project, type Site } from '../model/state.ts';
import type { Service } from './exchange.ts';

const DENIED = textReply(
  401,
  'HTTP Basic: Access denied. If a token was provided, it was either incorrect, expired, or improperly scoped.',
  { 'www-authenticate': 'Basic realm="GitLab"' },
);

export const gitService: Service = (site, incoming) => {
  const { url, headers, body } = incoming;
  const match = /^\/(.+?)(\.git)?\/(info\/refs|git-upload-pack|git-receive-pack)$/.exec(incoming.path);
  if (!match) return undefined;
  const [, path = '', suffix, step = ''] = match;
  const pushing = (url.searchParams.get('service') ?? step) === 'git-receive-pack';
  // Git takes the token only as the password of basic authentication. Any user name will do, but there must be one.
  const basic = /^Basic (.*)/i.exec(headers.authorization ?? '')?.[1];
  const secret = basic && (/^[^:]+:(.*)$/s.exec(Buffer.from(basic, 'base64').toString())?.[1] ?? '');
  // Before a large push, git sends an empty one to try its credentials.
  const write = step === 'git-receive-pack' && body.length > 4 && secret !== undefined;

  async function answer(): Promise<Reply> {
    if (!suffix) return { status: 301, headers: { location: `${site.url}/${path}.git/${step}${url.search}` } };
    const token = findGitToken(site, secret);
    const project = /^\d+$/.test(path) ? undefined : findProject(site, path);
    if (!token && (secret !== undefined || pushing || !project || !canReadCode(project, undefined))) return DENIED;
    const refusal = refuse(project, token, pushing);
    if (refusal || !project) return refusal as Reply;
    const user = token?.user as string;
    const reply = await runGitBackend(project.git, incoming, step, write ? protectedRefs(project, user, body) : {});
    for (const update of write ? acceptedUpdates(project.git, body) : []) {
      project.pushes.push({ actor: user, ...update });
      followPush(project, user, update);
    }
    return reply;
  }

  const route = write ? 'git push' : step === 'git-upload-pack' ? 'git fetch' : 'git refs';
  return { route, write, secret: secret ?? '', answer };
};

const hasScope = (token: Token | undefined, scopes: Scope[]) => token?.scopes.some((scope) => scopes.includes(scope));

/** It is in doubt whether `read_api` may fetch, so here it may not. */
function findGitToken(site: Site, secret: string | undefined): Token | undefined {
  try {
    const token = authenticate(site, secret);
    return hasScope(token, ['api', 'read_repository', 'write_repository']) ? token : undefined;
  } catch {
    return undefined;
  }
}

function refuse(project: Project | undefined, token: Token | undefined, pushing: boolean): Reply | undefined {
  const user = token?.user;
  if (!project || !canSee(project, user))
    return textReply(
      404,
      "The project you were looking for could not be found or you don't have permission to view it.",
    );
  if (!canReadCode(project, user)) return textReply(403, 'You are not allowed to download code from this project.');
  if (!pushing) return undefined;
  if (!hasScope(token, ['api', 'write_repository'])) return textReply(403, 'You are not allowed to upload code.');
  if (project.settings.archived) return textReply(403, "You can't push code to an archived project.");
  if (!hasRole(project, user, 'developer')) return textReply(403, 'You are not allowed to push code to this project.');
  return undefined;
}

/** For the pre-receive hook. */
function protectedRefs(project: Project, user: string, body: Buffer): Record<string, string> {
  const branches = requestedUpdates(body).flatMap(({ ref }) => /^refs\/heads\/(.+)/.exec(ref)?.[1] ?? []);
  const refsWhere = (test: (branch: string) => boolean) =>
    branches.flatMap((branch) => (test(branch) ? `refs/heads/${branch}` : [])).join(' ');
  return {
    PROTECTED_REFS: refsWhere((branch) => protectionsOf(project, branch).length > 0),
    CLOSED_REFS: refsWhere((branch) => !canChangeBranch(project, user, branch, 'push')),
    FORCEABLE_REFS: refsWhere((branch) => protectionsOf(project, branch).some((rule) => rule.allowForcePush)),
  };
}
