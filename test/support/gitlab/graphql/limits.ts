// GitLab's limits on one query. Its own count is a little higher for a few fields, so leave some room.
import { type DocumentNode, getOperationAST, Kind, type SelectionSetNode, valueFromASTUntyped } from 'graphql';
import type { Json } from '../../forge/http.ts';

const MAX_LENGTH = 10_000;

/** The connections whose cost grows with the size of the page. */
const PAGED = ['issues', 'mergeRequests', 'notes', 'labels'];

/** The error for a query that is too long, too deep or too complex. */
export function findExcess(query: string, document: DocumentNode, variables: Json, signedIn: boolean) {
  if (query.length > MAX_LENGTH) return 'Query too large';
  const fragments = document.definitions.filter((definition) => definition.kind === Kind.FRAGMENT_DEFINITION);
  let depth = 0;

  function costOf(set: SelectionSetNode | undefined, level: number): number {
    let total = 0;
    for (const selection of set?.selections ?? []) {
      if (selection.kind !== Kind.FIELD) {
        const isInline = selection.kind === Kind.INLINE_FRAGMENT;
        const fragment = isInline ? selection : fragments.find(({ name }) => name.value === selection.name.value);
        total += costOf(fragment?.selectionSet, level);
        continue;
      }
      depth = Math.max(depth, level);
      const values = (selection.arguments ?? []).map(({ name, value }) => [
        name.value,
        valueFromASTUntyped(value, variables),
      ]);
      total += costOfField(selection.name.value, Object.fromEntries(values), costOf(selection.selectionSet, level + 1));
    }
    return total;
  }

  const complexity = costOf(getOperationAST(document)?.selectionSet, 1);
  const [maxComplexity, maxDepth] = signedIn ? [250, 20] : [200, 15];
  if (depth > maxDepth) return `Query has depth of ${depth}, which exceeds max depth of ${maxDepth}`;
  if (complexity > maxComplexity)
    return `Query has complexity of ${complexity}, which exceeds max complexity of ${maxComplexity}`;
  return undefined;
}

/** A page of a hundred doubles the cost of what is in it. With `iids`, it multiplies it by six. */
function costOfField(name: string, { first = 100, last = 100, iids, search }: Json, children: number): number {
  const isSorted = /^(issue|mergeRequest)s?$/.test(name);
  const cost = children + 1 + (isSorted ? 1 : 0) + (search ? 5 : 0);
  if (!PAGED.includes(name)) return cost;
  const percent = iids?.length > 100 ? 50 : iids?.length > 0 ? 5 : 1;
  return cost + Math.floor((cost * Math.min(first ?? 100, last ?? 100, 100) * percent) / 100);
}
