import { createHash } from 'node:crypto';
import { authorize } from '../model/access.ts';
import { repositoryFor } from '../model/neighbours.ts';
import { Refusal, Violation } from '../model/refusal.ts';
import type { State } from '../model/state.ts';
import type { Answer, Call } from '../rest/endpoint.ts';
import { endpoints } from '../rest/index.ts';
import { conform } from '../schema/conform.ts';
import { findOperation, type Json, type Operation, resolve } from '../schema/description.ts';
import { checkBody, checkHeaders, readParameters } from '../schema/requests.ts';
import { findMismatch } from '../schema/validate.ts';
import { type Exchange, type Incoming, jsonReply, type Reply, readJson } from './exchange.ts';

export function restService(state: State, incoming: Incoming): Exchange {
  const { method, url, identity, headers } = incoming;
  const match = findOperation(method, url.pathname);
  const body = readJson(incoming.body);

  function answer(): Reply {
    if (!match) throw new Violation("GitHub's description has no such route");
    const { operation } = match;
    const endpoint = endpoints[operation.id];
    if (!endpoint) throw new Violation(`the test double lacks ${operation.id}; add it under test/support/github/rest`);
    checkHeaders(operation, headers, endpoint);
    const params = readParameters(operation, 'path', match.params);
    const query = readParameters(operation, 'query', Object.fromEntries(url.searchParams));
    const ignored = Object.keys(query).filter(
      (name) => !['page', 'per_page', ...(endpoint.query ?? [])].includes(name),
    );
    if (ignored.length > 0)
      throw new Violation(`the test double cannot honour the query parameter ${ignored.join(', ')}`);
    if (incoming.body.length > 0 && body === undefined) throw new Violation('the body is not JSON');
    checkBody(operation, body);

    if (!identity) throw new Refusal(401, headers.authorization ? 'Bad credentials' : 'Requires authentication');
    const place = repositoryFor(state, identity, params.repo ? `${params.owner}/${params.repo}` : state.fullName);
    const readsOwnFiles = place.state.git !== state.git && /^repos\/get-(content|commit)$/.test(operation.id);
    if (place.state !== state && !readsOwnFiles && !/^(issues\/|repos\/get$)/.test(operation.id)) {
      throw new Violation('the test double has only the issues of other repositories');
    }
    const moved = operation.id === 'issues/get' && place.state.transferredIssues.get(params.issue_number);
    if (moved) return { status: 301, headers: { location: moved } };
    const links: Record<string, string> = {};
    const page = <T>(items: T[]) => paginate(items, url, links);
    const call: Call = { ...place, params, query, body, accept: headers.accept ?? '', page };
    const { needs, role } = endpoint;
    authorize(call.state, call.identity, typeof needs === 'function' ? needs(call) : needs, role);
    return conditional(incoming, describe(operation, endpoint.answer(call), links));
  }

  return { route: match?.operation.route ?? `${method} ${url.pathname}`, write: method !== 'GET', input: body, answer };
}

function paginate<T>(items: T[], url: URL, headers: Record<string, string>): T[] {
  const size = Math.min(Number(url.searchParams.get('per_page') ?? 30), 100);
  const page = Number(url.searchParams.get('page') ?? 1);
  const last = Math.ceil(items.length / size);
  const neighbours = { ...(page > 1 && { prev: page - 1, first: 1 }), ...(page < last && { next: page + 1, last }) };
  const links = Object.entries(neighbours).map(([relation, number]) => {
    const target = new URL(url);
    target.searchParams.set('page', String(number));
    return `<${target}>; rel="${relation}"`;
  });
  if (links.length > 0) headers.link = links.join(', ');
  return items.slice((page - 1) * size, page * size);
}

function describe(operation: Operation, answer: Answer, headers: Record<string, string>): Reply {
  const { status = 200, json, raw, location, amend } = answer;
  const response: Json = resolve(operation.responses[status]);
  if (!response) throw new Violation(`the reply's status ${status} is not in the description`);
  if (raw) return { status, headers: { 'content-type': 'application/vnd.github.raw; charset=utf-8' }, body: raw };
  const schema = response.content?.['application/json']?.schema;
  if (!schema) return { status, headers: location ? { location } : {} };
  const value = conform(schema, json ?? {});
  const mismatch = findMismatch(schema, value);
  if (mismatch) throw new Violation(`the reply breaks the description: ${mismatch}`);
  return jsonReply(status, amend ? amend(value) : value, headers);
}

/** GitHub's ETags differ by token, so one job's are of no use to the next. */
function conditional({ method, headers }: Incoming, reply: Reply): Reply {
  if (method !== 'GET' || reply.status !== 200) return reply;
  const digest = createHash('sha256')
    .update(`${headers.authorization}\n`)
    .update(reply.body ?? '');
  const etag = `W/"${digest.digest('hex')}"`;
  if (headers['if-none-match'] === etag) return { status: 304, headers: { etag } };
  return { ...reply, headers: { ...reply.headers, etag } };
}
