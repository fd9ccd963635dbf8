import { type HttpRequest, reportViolation } from '../../forge/http.ts';
import type * as shared from '../../forge/traffic.ts';
import { identify } from '../model/access.ts';
import { Refusal } from '../model/refusal.ts';
import type { State } from '../model/state.ts';
import { artifactService } from './artifacts.ts';
import { blobService } from './blobs.ts';
import { type Exchange, type Incoming, jsonReply, type Reply } from './exchange.ts';
import { gitService } from './git.ts';
import { graphqlService } from './graphql.ts';
import { restService } from './rest.ts';
import { uploadService } from './uploads.ts';

export interface LoggedRequest extends shared.LoggedRequest {
  job?: string;
  runId?: number;
  changedSince?: LoggedRequest;
}

export type Hook = shared.Hook<LoggedRequest>;

export async function serve(state: State, traffic: shared.Traffic<LoggedRequest>, request: HttpRequest) {
  const incoming: Incoming = { ...request, identity: identify(state, request.headers.authorization) };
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
  return traffic.pass(entry, () => answer(state, exchange, `${method} ${entry.path}`));
}

async function answer(state: State, exchange: Exchange, request: string): Promise<Reply> {
  try {
    return await exchange.answer();
  } catch (error) {
    if (!(error instanceof Refusal)) return reportViolation(state.violations, request, error);
    return jsonReply(error.status, { message: error.message, errors: error.errors, status: String(error.status) });
  }
}
