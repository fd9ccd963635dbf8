import type { IncomingHttpHeaders } from 'node:http';
import type { Reply } from '../../forge/http.ts';
import type { Identity } from '../model/records.ts';
import type { State } from '../model/state.ts';
import type { Json } from '../schema/description.ts';

export { jsonReply, type Reply, readJson } from '../../forge/http.ts';

export interface Incoming {
  method: string;
  url: URL;
  headers: IncomingHttpHeaders;
  body: Buffer;
  identity?: Identity;
}

/** A request that a service has recognised but not yet acted on, so that hooks can come between. */
export interface Exchange {
  route: string;
  write: boolean;
  input?: Json;
  answer: () => Reply | Promise<Reply>;
}

export type Service = (state: State, incoming: Incoming) => Exchange | undefined;
