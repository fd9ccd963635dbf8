import type { Scope } from '../model/access.ts';
import type { Identity, Role } from '../model/records.ts';
import type { State } from '../model/state.ts';
import type { Json } from '../schema/description.ts';

/** A request that has passed the description's checks. */
export interface Call {
  state: State;
  identity: Identity;
  params: Json;
  query: Json;
  body: Json;
  accept: string;
  /** Cuts a list to the page asked for, and sets the Link header. */
  page: <T>(items: T[]) => T[];
}

export interface Answer {
  status?: number;
  /** Only the fields that carry state; the rest come from the schema. */
  json?: unknown;
  /** Adds, after the reply has been checked, what GitHub is known to send against its own description. */
  amend?: (reply: Json) => Json;
  raw?: Buffer;
  location?: string;
}

export interface Endpoint {
  needs: Scope | ((call: Call) => Scope);
  /** The least role that a person needs, where it is not the scope's level. */
  role?: Role;
  /** The query parameters that it honours, beside paging. Any other is a violation. */
  query?: string[];
  /** For calls made by a library that sends no X-GitHub-Api-Version. */
  unversioned?: boolean;
  answer: (call: Call) => Answer;
}

/** By the description's operation id. */
export type Endpoints = Record<string, Endpoint>;
