// Sums up a piece of work for `stats`, from its own record or from what an older ledger shows without one.

import type { Ledger, Work } from '../ledger/ledger.js';
import { totalCost } from '../ledger/spend.js';
import { codeOf } from '../stop.js';
import type { StopCode } from '../stop-codes.js';
import { endOfClosed, oneFinding, sumFindings } from './record.js';
import type { FindingsByLens, WorkSummary } from './schema.js';

/** Why work is not going on: the code of its halt, or what a person did or has yet to do. */
export type StopCause = StopCode | 'stopped' | 'awaiting-approval' | 'needs-person' | 'closed' | 'replaced';

/** The status comment has room for this many earlier pieces of work in full, and for more in brief. */
const MAX_WHOLE = 20;
const MAX_BRIEF = 100;

/** A finding's id starts with its lens. Format 1 stored no id with a dismissal. */
const lensOf = (id = ''): string => /^([a-z0-9][\w-]*)-\d+(?:\.\d+)+$/.exec(id)?.[1] ?? '';

function findingsOf({ stats, review, dismissed = [] }: Work): FindingsByLens {
  const closed = stats
    ? [stats.closed ?? {}]
    : (review?.closed ?? []).map(({ id, how }) => oneFinding(lensOf(id), endOfClosed(how)));
  return sumFindings([
    ...closed,
    ...dismissed.map(({ id, lens = lensOf(id), withdrawn }) => oneFinding(lens, withdrawn ? 'withdrawn' : 'dismissed')),
  ]);
}

/** Without `stats`, only the last review's closed findings are stored. The first review closes none. */
const hasAllFindings = ({ stats, round, plan }: Work): boolean =>
  stats !== undefined || round <= 1 || (round === 2 && plan !== null);

/**
 * Format 1 validated only our own commits, and stored no merge base with them. After several pushes it does not show
 * whether a person pushed in between.
 */
function onlyPushOfVersion1({ validation, plan, history, kept }: Work): string | undefined {
  return plan && history.length === 1 && !kept && !validation?.mergeBase ? validation?.head : undefined;
}

function stopCauseOf({ halt, pause, outcome }: Work): StopCause | undefined {
  if (halt) return codeOf(halt);
  if (pause?.why === 'stopped') return 'stopped';
  return outcome === 'awaiting-approval' || outcome === 'needs-person' ? outcome : undefined;
}

export function summariseWork(work: Work): WorkSummary {
  const { closed: _closed, ...recorded } = work.stats ?? { pushed: onlyPushOfVersion1(work), closed: undefined };
  const findings = findingsOf(work);
  return {
    ...recorded,
    ...(work.pull && !work.pull.ours && !work.delegation && { theirs: true }),
    wasReady: work.stats?.ready !== undefined || work.outcome === 'ready' || (!work.stats && work.promoted !== null),
    stop: stopCauseOf(work),
    ...(Object.keys(findings).length > 0 && { findings }),
    ...(!hasAllFindings(work) && { lacksFindings: true }),
  };
}

/** The ledger's earlier work with its current work added. If that makes too many, the oldest loses all but its cost. */
export function earlierWithCurrent({ earlier, work }: Ledger): Ledger['earlier'] {
  const current = { pull: work.pull?.number ?? null, branch: work.branch, spent: totalCost(work.account.charges) };
  const all = [...earlier, { ...current, summary: summariseWork(work) }];
  const brief = all.slice(0, -MAX_WHOLE).map(({ pull, spent }) => ({ pull, branch: null, spent }));
  const [oldest, next] = brief;
  if (oldest && next && brief.length > MAX_BRIEF) brief.splice(0, 2, { ...next, spent: oldest.spent + next.spent });
  return [...brief, ...all.slice(-MAX_WHOLE)];
}
