// Lets GitHub's GraphQL answers lag too, as the REST ones can.
import { type Answered, EarlierReplies, type Read } from '../../forge/earlier.ts';
import type { LoggedRequest } from '../../forge/traffic.ts';
import type { Json } from '../schema/description.ts';
import { jsonReply, type Reply } from './exchange.ts';

/** An earlier answer without the linked pull request is as good as one in which there was none yet. */
const fieldsOf = ({ linked, ...node }: Json) => Object.keys(node).sort();

export class EarlierAnswers extends EarlierReplies {
  readonly #nodes = new Map<string, Answered<Json>>();

  override of(entry: LoggedRequest, reply: Reply): Read | undefined {
    const isQuery = entry.route === 'graphql repository' && reply.status === 200;
    return isQuery ? this.#ofQuery(entry, reply) : super.of(entry, reply);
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
