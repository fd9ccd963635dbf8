// Filters and sorts issues and merge requests, for REST and GraphQL alike.
import { canRead } from './access.ts';
import type { Issuable } from './records.ts';

/** Times are in milliseconds, and include their ends. */
export interface Filters {
  state?: string;
  iids?: number[];
  labels?: string[];
  search?: string;
  in?: string[];
  confidential?: boolean;
  author_id?: number;
  author_username?: string;
  created_after?: number;
  created_before?: number;
  updated_after?: number;
  updated_before?: number;
  order_by?: 'created_at' | 'updated_at';
  sort?: 'asc' | 'desc';
}

/** Every word and quoted phrase must occur. Nothing is ranked, and words of under three letters are left out. */
export function containsWords(text: string, search: string): boolean {
  const terms = [...search.toLowerCase().matchAll(/"([^"]+)"|\S+/g)].map(([word, phrase]) => phrase ?? word);
  const long = terms.filter((term) => term.length >= 3);
  const lower = text.toLowerCase();
  return long.length > 0 ? long.every((term) => lower.includes(term)) : lower.trim() === search.toLowerCase();
}

export const isWithin = (time: string, after = -Infinity, before = Infinity) =>
  Date.parse(time) >= after && Date.parse(time) <= before;

function hasLabel({ labels }: Issuable, name: string): boolean {
  if (/^(none|any)$/i.test(name)) return labels.length > 0 === (name.toLowerCase() === 'any');
  return labels.includes(name);
}

/** Newest first by default. Ties go by id. */
export function sortByTime<T extends { id: number; createdAt: string; updatedAt: string }>(
  items: T[],
  { order_by, sort }: Pick<Filters, 'order_by' | 'sort'>,
): T[] {
  const key = order_by === 'updated_at' ? 'updatedAt' : 'createdAt';
  const sorted = items.toSorted((a, b) => Date.parse(a[key]) - Date.parse(b[key]) || a.id - b.id);
  return sort === 'asc' ? sorted : sorted.reverse();
}

export function selectItems<Item extends Issuable>(items: Item[], user: string | undefined, filters: Filters): Item[] {
  const { state = 'all', iids = [], labels = [], search, in: fields = ['title', 'description'] } = filters;
  const textOf = ({ title, description }: Item) =>
    `${fields.includes('title') ? title : ''}\n${fields.includes('description') ? (description ?? '') : ''}`;
  const matches = (item: Item) =>
    canRead(item, user) &&
    ['all', item.state].includes(state) &&
    (iids.length === 0 || iids.includes(item.iid)) &&
    labels.every((name) => hasLabel(item, name)) &&
    (!search || containsWords(textOf(item), search)) &&
    [undefined, item.kind === 'issue' && item.confidential].includes(filters.confidential) &&
    [undefined, item.author].includes(filters.author_username) &&
    [undefined, item.project.site.users.get(item.author)?.id].includes(filters.author_id) &&
    isWithin(item.createdAt, filters.created_after, filters.created_before) &&
    isWithin(item.updatedAt, filters.updated_after, filters.updated_before);
  return sortByTime(items.filter(matches), filters);
}
