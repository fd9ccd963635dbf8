import type { Services } from '../../context/context.js';
import { dueDiscussions } from '../../core/replies/rules.js';
import type { ReviewOrder, Route } from '../../core/results/index.js';
import { Stop } from '../../core/stop.js';
import { findLedgerHolder } from '../../state/adopt.js';
import { listFindingThreads } from '../../state/finding-threads.js';
import { readIssueState } from '../../state/issue-state.js';

async function readReplies({ forge }: Services, { thread }: Route): Promise<Partial<ReviewOrder>> {
  const threads = await listFindingThreads(forge, thread.number);
  if (threads.every(({ posts }) => posts.length === 0)) return {};
  const work = (await findLedgerHolder(forge, await readIssueState(forge, thread))).ledger?.work;
  if (work?.pull?.number !== thread.number) return {};
  const discussions = dueDiscussions(work, threads);
  const repliedTo = work.review?.findings.filter(({ id }) => discussions.some(({ finding }) => finding === id)) ?? [];
  return {
    discussions,
    earlier: repliedTo.map((finding) => ({ ...finding, tried: finding.tried ?? [] })),
    dismissed: work.dismissed?.filter(({ withdrawn }) => withdrawn),
  };
}

/**
 * Adds to a pull request's review the findings whose replies await a ruling, and those that the judge has withdrawn.
 * The rulings are only shown, so the replies stay unanswered on the forge.
 */
export async function withReplies(services: Services, route: Route): Promise<Route> {
  try {
    return {
      ...route,
      reviewOrder: route.reviewOrder && { ...route.reviewOrder, ...(await readReplies(services, route)) },
    };
  } catch (error) {
    // A token that can only read may not be told who has write access.
    if (!(error instanceof Stop) || error.reason === 'cancelled') throw error;
    services.progress.warn(`Replies to earlier findings are left out. ${error.message}`);
    return route;
  }
}
