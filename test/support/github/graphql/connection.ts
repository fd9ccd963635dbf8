import { Violation } from '../model/refusal.ts';

/** Unlike REST, GraphQL gives a bot's login without `[bot]`. */
export function actorNode(login: string) {
  return { __typename: login.endsWith('[bot]') ? 'Bot' : 'User', login: login.replace(/\[bot\]$/, '') };
}

export function connection<T>(items: T[]) {
  return ({ first, last, after }: { first?: number; last?: number; after?: string }) => {
    const size = first ?? last;
    if (!size || size > 100) throw new Violation('a connection needs `first` or `last`, from 1 to 100');
    const start = first ? Number(after ?? 0) : Math.max(items.length - size, 0);
    const nodes = items.slice(start, start + size);
    const end = start + nodes.length;
    return {
      totalCount: items.length,
      nodes,
      edges: nodes.map((node, index) => ({ node, cursor: String(start + index + 1) })),
      pageInfo: { hasNextPage: end < items.length, hasPreviousPage: start > 0, endCursor: end ? String(end) : null },
    };
  };
}
