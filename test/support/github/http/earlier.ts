// What reads were answered before, so that a test can have a changed one answered that way again.
import type { Json } from '../schema/description.ts';
import { jsonReply, type Reply } from './exchange.ts';
import type { LoggedRequest } from './server.ts';

type Answered<T> = { entry: LoggedRequest; answer: T };

export interface Read {
  /** The earlier read whose answer was another. */
  changedSince?: LoggedRequest;
  earlier?: Reply;
  /** Called unless the earlier answer is given. */
  remember(): void;
}

/** An earlier answer without the linked pull request is as good as one in which there was none yet. */
const fieldsOf = ({ linked, ...node }: Json) => Object.keys(node).sort();

export class EarlierAnswers {
  readonly #replies = new Map<string, Answered<Reply>>();
  readonly #nodes = new Map<string, Answered<Json>>();

  /** Undefined for whatever is no read. */
  of(entry: LoggedRequest, reply: Reply): Read | undefined {
    if (entry.write || ![200, 404].includes(reply.status)) return undefined;
    if (entry.route === 'graphql repository') return this.#ofQuery(entry, reply);
    if (!entry.route.startsWith('GET ')) return undefined;
    const last = this.#replies.get(entry.path);
    return {
      changedSince: last && `${last.answer.body}` !== `${reply.body}` ? last.entry : undefined,
      earlier: last?.answer,
      remember: () => void this.#replies.set(entry.path, { entry, answer: reply }),
    };
  }

  /** Each issue or pull request in the answer lags by itself, whichever query asked for those fields before. */
  #ofQuery(entry: LoggedRequest, reply: Reply): Read {
    const body = JSON.parse(`${reply.body}`);
    const nodes = Object.entries<Json>(body.data?.repository ?? {})
      .filter(([, node]) => node?.number)
      .map(([field, node]) => ({ field, node, key: `${node.number} ${fieldsOf(node)}` }));
    let changedSince: LoggedRequest | undefined;
    for (const { field, node, key } of nodes) {
      const last = this.#nodes.get(key);
      if (!last || JSON.stringify(last.answer) === JSON.stringify(node)) continue;
      changedSince ??= last.entry;
      body.data.repository[field] = last.answer;
    }
    const remember = () => {
      for (const { node, key } of nodes) this.#nodes.set(key, { entry, answer: node });
    };
    return { changedSince, earlier: changedSince && jsonReply(200, body), remember };
  }
}
