import type { HttpRequest, Json, Reply } from '../../forge/http.ts';
import type { Site } from '../model/state.ts';

export interface Incoming extends HttpRequest {
  /** Without the site's prefix, and still encoded. */
  path: string;
  /** From `PRIVATE-TOKEN` or `Authorization: Bearer`, which the APIs take. */
  secret?: string;
}

/** A request that a service has recognised but not yet acted on, so that hooks can come between. */
export interface Exchange {
  route: string;
  write: boolean;
  input?: Json;
  /** The token, where it is not the request's `secret`. */
  secret?: string;
  answer: () => Reply | Promise<Reply>;
}

export type Service = (site: Site, incoming: Incoming) => Exchange | undefined | Promise<Exchange | undefined>;
