// Asks GitHub's search which issues or pull requests may have a status comment.
import { z } from 'zod';
import type { Thread } from '../../core/thread.js';
import { type Api, ignoreStatus } from './api.js';

/** Every release shows these in its status comment. The ledger's marker is no use: hidden text may not be indexed. */
export const STATUS_WORDS = ['fix-issue', 'Cost'];

const PAGE_SIZE = 100;
/** One search gives at most 1,000 results. */
const MAX_PAGES = 10;

const Results = z.object({
  total_count: z.int(),
  incomplete_results: z.boolean(),
  items: z.array(z.object({ number: z.int(), created_at: z.string() })),
});

const withoutFraction = (time: number): string => new Date(time).toISOString().replace(/\.\d+/, '');

/** Undefined if the search was refused or could not give every match. */
export async function searchForLedgers(
  api: Api,
  { repository, kind, since }: { repository: string; kind: Thread['kind']; since: number | undefined },
): Promise<Set<number> | undefined> {
  const terms = [
    `repo:${repository} is:${kind === 'pull' ? 'pull-request' : 'issue'} in:comments`,
    ...STATUS_WORDS.map((word) => `"${word}"`),
    since !== undefined && `updated:>=${withoutFraction(since)}`,
  ];
  const numbers = new Set<number>();
  let [page, from] = [1, ''];
  for (;;) {
    const q = [...terms, from && `created:>=${from}`].filter(Boolean).join(' ');
    const parameters = { q, sort: 'created', order: 'asc', per_page: PAGE_SIZE, page };
    const results = await ignoreStatus([403, 422], api.search(Results, parameters));
    if (!results || results.incomplete_results) return undefined;
    for (const { number } of results.items) numbers.add(number);
    if (page * PAGE_SIZE >= results.total_count) return numbers;
    // Past the cap, search again from the newest match so far.
    const newest = results.items.at(-1)?.created_at;
    if (page < MAX_PAGES) page++;
    else if (newest && newest !== from) [page, from] = [1, newest];
    else return undefined;
  }
}
