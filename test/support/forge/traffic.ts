// A test double's log of requests, and the hooks by which a test watches them or makes them fail.
import { EarlierReplies } from './earlier.ts';
import { type Json, jsonReply, type Reply, textReply, Violation } from './http.ts';

export interface LoggedRequest {
  method: string;
  /** `POST /repos/{owner}/{repo}/pulls`, `GET /projects/:id`, `graphql resolveReviewThread`, `git push`. */
  route: string;
  path: string;
  body?: Json;
  write: boolean;
  actor?: string;
  /** What the client was told; 0 until then, and for a dropped connection. */
  status: number;
  /** For hooks after a read whose answer has changed: the read that got the earlier one. */
  changedSince?: LoggedRequest;
}

/**
 * An error to answer with, `drop` to cut the connection, or `stale` to give a changed read its earlier answer.
 * An error with `text` is sent as that text, and not as JSON.
 */
export type Fault =
  'drop' | 'stale' | { status: number; message?: Json; text?: string; headers?: Record<string, string> };

// biome-ignore lint/suspicious/noConfusingVoidType: most hooks only watch or act, and return nothing
export type Hook<Entry = LoggedRequest> = (request: Entry) => Fault | void | Promise<Fault | void>;

export class Traffic<Entry extends LoggedRequest = LoggedRequest> {
  readonly #before = new Set<Hook<Entry>>();
  readonly #after = new Set<Hook<Entry>>();
  readonly #earlier: EarlierReplies;

  readonly controls = {
    requests: [] as Entry[],
    /** A fault returned here keeps the request from taking effect. Returns a function that removes the hook. */
    beforeRequest: hookInto(this.#before),
    /** A fault returned here replaces the reply to a request that has taken effect. */
    afterRequest: hookInto(this.#after),
  };

  constructor(earlier = new EarlierReplies()) {
    this.#earlier = earlier;
  }

  /** Logs a request, and answers it between the hooks. Undefined if the connection is to be cut. */
  async pass(entry: Entry, answer: () => Promise<Reply>): Promise<Reply | undefined> {
    this.controls.requests.push(entry);
    // The type checker does not see a phrase that is put into an ordinary template.
    if (JSON.stringify(entry.body)?.includes('[object Object]')) throw new Violation('an object was posted as text');

    let fault = await firstFault(this.#before, entry);
    if (!fault) {
      const reply = await answer();
      entry.status = reply.status;
      const read = this.#earlier.of(entry, reply);
      if (read?.changedSince) entry.changedSince = read.changedSince;
      fault = await firstFault(this.#after, entry);
      if (fault === 'stale' && read?.earlier) return read.earlier;
      read?.remember();
      if (!fault) return reply;
    }
    if (fault === 'stale') throw new Violation('only a read that has been answered before can be stale');
    entry.status = fault === 'drop' ? 0 : fault.status;
    if (fault === 'drop') return undefined;
    if (fault.text !== undefined) return textReply(fault.status, fault.text, fault.headers);
    return jsonReply(fault.status, { message: fault.message ?? 'Server Error' }, fault.headers);
  }
}

function hookInto<Entry>(hooks: Set<Hook<Entry>>) {
  return (hook: Hook<Entry>) => {
    hooks.add(hook);
    return () => void hooks.delete(hook);
  };
}

async function firstFault<Entry>(hooks: Set<Hook<Entry>>, entry: Entry): Promise<Fault | undefined> {
  for (const hook of [...hooks]) {
    const fault: unknown = await hook(entry);
    if (fault === 'drop' || fault === 'stale' || typeof (fault as { status?: unknown })?.status === 'number')
      return fault as Fault;
  }
  return undefined;
}
