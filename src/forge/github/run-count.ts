import { z } from 'zod';
import type { Api } from './api.js';

const DAY_MS = 24 * 3_600_000;
const PAGE_SIZE = 100;
/** GitHub lists no more than a thousand runs for a filter. */
const MAX_PAGES = 10;

const Run = z.object({
  id: z.int(),
  workflow_id: z.int(),
  created_at: z.iso.datetime({ offset: true }).transform(Date.parse),
  conclusion: z.string().nullable(),
});
const Runs = z.object({ workflow_runs: z.array(Run) }).transform(({ workflow_runs }) => workflow_runs);

/**
 * Counts only earlier runs, so that in a burst the first ones get through. A day with too many runs to list is over the
 * cap.
 */
export async function isWithinDailyCap(api: Api, run: string, cap: number): Promise<boolean> {
  const own = await api.get('/actions/runs/{run_id}', Run, { run_id: run });
  const earlier = new Set<number>();
  for (const event of ['issues', 'issue_comment']) {
    for (let page = 1; ; page++) {
      if (page > MAX_PAGES) return false;
      const filter = { workflow_id: own.workflow_id, event, per_page: PAGE_SIZE, page };
      const runs = await api.get('/actions/workflows/{workflow_id}/runs', Runs, filter);
      const inTheDay = runs.filter(({ created_at }) => created_at > own.created_at - DAY_MS);
      for (const { id, conclusion } of inTheDay) if (id < own.id && conclusion !== 'skipped') earlier.add(id);
      if (earlier.size >= cap) return false;
      if (inTheDay.length < PAGE_SIZE) break;
    }
  }
  return true;
}
