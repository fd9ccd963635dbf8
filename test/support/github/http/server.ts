import type { IncomingMessage, ServerResponse } from 'node:http';
import { identify } from '../model/access.ts';
import { Refusal, Violation } from '../model/refusal.ts';
import type { State } from '../model/state.ts';
import type { Json } from '../schema/description.ts';
import { artifactService } from './artifacts.ts';
import { blobService } from './blobs.ts';
import type { EarlierAnswers } from './earlier.ts';
import { type Exchange, type Incoming, jsonReply, type Reply } from './exchange.ts';
import { gitService } from './git.ts';
import { graphqlService } from './graphql.ts';
import { restService } from './rest.ts';
import { uploadService } from './uploads.ts';

export interface LoggedRequest {
  method: string;
  /** `POST /repos/{owner}/{repo}/pulls`, `graphql resolveReviewThread`, `git push`, `artifact FinalizeArtifact`. */
  route: string;
  path: string;
  body?: Json;
  write: boolean;
  actor?: string;
  job?: string;
  runId?: number;
  /** What the client was told; 0 until then, and for a dropped connection. */
  status: number;
  /** For hooks after a read whose answer has changed: the read that got the earlier one. */
  changedSince?: LoggedRequest;
}

/** An error to answer with, `drop` to cut the connection, or `stale` to give a changed read its earlier answer. */
export type Fault = 'drop' | 'stale' | { status: number; message?: string; headers?: Record<string, string> };

// biome-ignore lint/suspicious/noConfusingVoidType: most hooks only watch or act, and return nothing
export type Hook = (request: LoggedRequest) => Fault | void | Promise<Fault | void>;

export interface Traffic {
  requests: LoggedRequest[];
  before: Set<Hook>;
  after: Set<Hook>;
  earlier: EarlierAnswers;
}

export async function serve(state: State, traffic: Traffic, request: IncomingMessage, response: ServerResponse) {
  const body = await request.toArray().then(Buffer.concat, () => undefined);
  if (!body) return;
  const { method = 'GET', url, headers } = request;
  let reply: Reply | undefined;
  try {
    const identity = identify(state, headers.authorization);
    reply = await exchangeWithHooks(state, traffic, {
      method,
      url: new URL(state.apiUrl + url),
      headers,
      body,
      identity,
    });
  } catch (error) {
    reply = violation(state, `${method} ${url}`, error);
  }
  if (reply) response.writeHead(reply.status, reply.headers).end(reply.body);
  else response.destroy();
}

async function exchangeWithHooks(state: State, traffic: Traffic, incoming: Incoming): Promise<Reply | undefined> {
  const exchange =
    gitService(state, incoming) ??
    graphqlService(state, incoming) ??
    artifactService(state, incoming) ??
    blobService(state, incoming) ??
    uploadService(state, incoming) ??
    restService(state, incoming);
  const { method, url, identity } = incoming;
  const entry: LoggedRequest = {
    method,
    route: exchange.route,
    path: url.pathname + url.search,
    body: exchange.input,
    write: exchange.write,
    actor: identity?.login,
    job: identity?.job,
    runId: identity?.runId,
    status: 0,
  };
  traffic.requests.push(entry);
  // The type checker does not see a phrase that is put into an ordinary template.
  if (JSON.stringify(entry.body)?.includes('[object Object]')) throw new Violation('an object was posted as text');

  let fault = await firstFault(traffic.before, entry);
  if (!fault) {
    const reply = await answer(state, exchange, `${method} ${entry.path}`);
    entry.status = reply.status;
    const read = traffic.earlier.of(entry, reply);
    if (read?.changedSince) entry.changedSince = read.changedSince;
    fault = await firstFault(traffic.after, entry);
    if (fault === 'stale' && read?.earlier) return read.earlier;
    read?.remember();
    if (!fault) return reply;
  }
  if (fault === 'stale') throw new Violation('only a read that has been answered before can be stale');
  entry.status = fault === 'drop' ? 0 : fault.status;
  if (fault === 'drop') return undefined;
  return jsonReply(fault.status, { message: fault.message ?? 'Server Error' }, fault.headers);
}

async function firstFault(hooks: Set<Hook>, entry: LoggedRequest): Promise<Fault | undefined> {
  for (const hook of [...hooks]) {
    const fault: unknown = await hook(entry);
    if (fault === 'drop' || fault === 'stale' || typeof (fault as { status?: unknown })?.status === 'number')
      return fault as Fault;
  }
  return undefined;
}

async function answer(state: State, exchange: Exchange, request: string): Promise<Reply> {
  try {
    return await exchange.answer();
  } catch (error) {
    if (!(error instanceof Refusal)) return violation(state, request, error);
    return jsonReply(error.status, { message: error.message, errors: error.errors, status: String(error.status) });
  }
}

/** Answered with 400, which clients do not retry. A fault in the test double or in a hook ends up here too. */
function violation(state: State, request: string, error: unknown): Reply {
  const message = `${request}: ${error instanceof Violation ? error.message : (error as Error).stack}`;
  state.violations.push(message);
  return jsonReply(400, { message });
}
