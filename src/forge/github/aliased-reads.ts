// Reads many issues or pull requests by number, with one GraphQL alias for each.
import { z } from 'zod';
import { Stop } from '../../core/stop.js';
import type { Api } from './api.js';

export interface AliasedQuery<Item, Node> {
  name: string;
  /** How many to ask for at once. */
  size: number;
  /** The field of `repository` that reads one item. */
  field(item: Item): string;
  fragments: string;
  node: z.ZodType<Node>;
  /** Called for each batch, without the items that do not exist. It may add to the queue. */
  onRead(nodes: [Item, Node][]): void;
}

/**
 * Empties the queue. GitHub ends a query that takes over ten seconds or too much memory, so after a failure the batches
 * get smaller.
 */
export async function readByAlias<Item, Node>(api: Api, queue: Item[], query: AliasedQuery<Item, Node>): Promise<void> {
  const { owner, repo } = api.connection;
  const Nodes = z.object({ repository: z.record(z.string(), query.node.nullable()) });
  for (let { size } = query; queue.length > 0; ) {
    const batch = queue.slice(0, size);
    const fields = batch.map((item, index) => `n${index}: ${query.field(item)}`).join('\n');
    const text = `query ${query.name}($owner: String!, $repo: String!) {
      repository(owner: $owner, name: $repo) { ${fields} }
    } ${query.fragments}`;
    const reply = await api
      .graphqlWithGaps(text, Nodes, { owner, repo }, { retry: batch.length === 1 })
      .catch((error) => {
        const mayBeTooLarge = error instanceof Stop && error.code === 'forge' && batch.length > 1;
        if (!mayBeTooLarge) throw error;
      });
    if (!reply) {
      size = Math.ceil(batch.length / 2);
      continue;
    }
    queue.splice(0, batch.length);
    query.onRead(
      batch.flatMap((item, index): [Item, Node][] => {
        const node = reply.repository[`n${index}`];
        return node ? [[item, node]] : [];
      }),
    );
  }
}
