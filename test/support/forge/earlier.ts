// What reads were answered before, so that a test can have a changed one answered that way again.
import type { Reply } from './http.ts';
import type { LoggedRequest } from './traffic.ts';

export type Answered<T> = { entry: LoggedRequest; answer: T };

export interface Read {
  /** The earlier read whose answer was another. */
  changedSince?: LoggedRequest;
  earlier?: Reply;
  /** Called unless the earlier answer is given. */
  remember(): void;
}

export class EarlierReplies {
  readonly #replies = new Map<string, Answered<Reply>>();

  /** Undefined for whatever is no read. */
  of(entry: LoggedRequest, reply: Reply): Read | undefined {
    if (!entry.route.startsWith('GET ') || ![200, 404].includes(reply.status)) return undefined;
    const last = this.#replies.get(entry.path);
    return {
      changedSince: last && `${last.answer.body}` !== `${reply.body}` ? last.entry : undefined,
      earlier: last?.answer,
      remember: () => void this.#replies.set(entry.path, { entry, answer: reply }),
    };
  }
}
