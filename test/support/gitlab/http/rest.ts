import { type Json, jsonReply, type Reply, Violation } from '../../forge/http.ts';
import { authenticate, canReadCi, canReadCode, canSee } from '../model/access.ts';
import type { Scope, Token } from '../model/records.ts';
import { forbidden, found, Refusal, unauthorized } from '../model/refusal.ts';
import { findProject, type Project, type Site } from '../model/state.ts';
import { routes } from '../rest/index.ts';
import { checkParameters, readParameters } from '../rest/parameters.ts';
import { Answer, type Call, type Route } from '../rest/route.ts';
import type { Incoming, Service } from './exchange.ts';

/** A parameter is one segment, so a slash in a project's path, a branch or a file's path must be encoded. */
const patterns = routes.map((route) => ({
  route,
  pattern: new RegExp(`^${route.name.replace(/:(\w+)/g, '(?<$1>[^/]+)')}/?$`),
}));

export const restService: Service = async (site, incoming) => {
  if (!incoming.path.startsWith('/api/v4/')) return undefined;
  const { method } = incoming;
  const asked = `${method} ${incoming.path.slice('/api/v4'.length)}`;
  const { route, pattern } = patterns.find(({ pattern }) => pattern.test(asked)) ?? {};
  const { query, body } = await readParameters(incoming);

  function answer() {
    if (!route) throw new Violation('no such route; if GitLab has it, add it under test/support/gitlab/rest');
    const groups = Object.entries(pattern?.exec(asked)?.groups ?? {});
    const path = Object.fromEntries(groups.map(([name, value]) => [name, decodeURIComponent(value)]));
    // The links to further pages repeat the project's id, and clients send it back.
    const { id, ...others } = query;
    const params = checkParameters(route.schema, { ...(id === path.id ? others : query), ...body });
    return run(site, incoming, route, path, params);
  }

  return { route: route?.name ?? asked, write: method !== 'GET', input: body, answer };
};

async function run(site: Site, incoming: Incoming, route: Route, path: Call['path'], params: Json): Promise<Reply> {
  const { method, secret } = incoming;
  const token = authenticate(site, secret);
  if (token) checkScopes(token, route);
  else if (!route.anybody) throw unauthorized();
  const user = token?.user as string;
  const project = (path.id === undefined ? site.projects[0] : findVisible(site, path.id, user)) as Project;
  const allowed = {
    code: () => canReadCode(project, user),
    ci: () => canReadCi(project, user),
    issues: () => project.settings.issuesEnabled,
  };
  if ((route.needs && !allowed[route.needs]()) || (method !== 'GET' && project.settings.archived)) throw forbidden();
  if (route.name.includes('/:id/merge_requests') && !project.settings.mergeRequestsEnabled) throw forbidden();

  const headers: Record<string, string> = {};
  const page = <T>(items: T[]) => paginate(items, incoming.url, project, path, params, headers);
  const result = await route.answer({ site, project, user, token, path, params, page });
  if (result instanceof Answer) return result.reply;
  return method === 'DELETE' ? { status: 204 } : jsonReply(method === 'POST' ? 201 : 200, result, headers);
}

/** A project that the user may not see is not found. */
function findVisible(site: Site, id: string, user: string | undefined): Project {
  const project = findProject(site, id);
  return found(project && canSee(project, user) && project, 'Project');
}

function checkScopes({ scopes }: Token, { name }: Route): void {
  if (name === 'GET /personal_access_tokens/self') return;
  const enough: Scope[] = name.startsWith('GET ') ? ['api', 'read_api'] : ['api'];
  if (/^GET \/(user|version|metadata)/.test(name)) enough.push('read_user');
  if (name.startsWith('GET /projects/:id/repository/files/')) enough.push('read_repository');
  if (enough.some((scope) => scopes.includes(scope))) return;
  const error_description = 'The request requires higher privileges than provided by the access token.';
  throw new Refusal(403, error_description, {
    error: 'insufficient_scope',
    error_description,
    scope: enough.join(' '),
  });
}

/** Where there is no next or previous page, its header is there and empty. */
function paginate<T>(
  items: T[],
  url: URL,
  { settings }: Project,
  path: Call['path'],
  params: Json,
  headers: Record<string, string>,
) {
  const size = Math.min(params.per_page || 20, settings.maxPerPage);
  const page = params.page || 1;
  const last = Math.max(1, Math.ceil(items.length / size));
  const neighbours = {
    ...(page > 1 && { prev: page - 1 }),
    ...(page < last && { next: page + 1 }),
    first: 1,
    ...(settings.pageTotals && { last }),
  };
  const links = Object.entries(neighbours).map(([relation, number]) => {
    const target = new URL(url);
    const values = { ...(path.id && { id: path.id }), page: number, per_page: size };
    for (const [name, value] of Object.entries(values)) target.searchParams.set(name, `${value}`);
    return `<${target}>; rel="${relation}"`;
  });
  Object.assign(headers, {
    link: links.join(', '),
    'x-page': `${page}`,
    'x-per-page': `${size}`,
    'x-next-page': `${neighbours.next ?? ''}`,
    'x-prev-page': `${neighbours.prev ?? ''}`,
    ...(settings.pageTotals && { 'x-total': `${items.length}`, 'x-total-pages': `${last}` }),
  });
  return items.slice((page - 1) * size, page * size);
}
