// Records a piece of work's times, pushes and findings as they happen. Work that has no `stats`, because it began under
// an older release or its ledger was rebuilt, gets none: a late start would give wrong times and counts.

import type { Work } from '../ledger/ledger.js';
import type { ReviewRecord } from '../review/review-record.js';
import type { FindingEnds, FindingsByLens, WorkStats } from './schema.js';

export const toSeconds = (milliseconds: number): number => Math.floor(milliseconds / 1000);

function withStats(work: Work, update: (stats: WorkStats) => Partial<WorkStats>): Work {
  return work.stats ? { ...work, stats: { ...work.stats, ...update(work.stats) } } : work;
}

/** Records the time at which the work first reached that point. */
export function withTimeRecorded(work: Work, point: 'planned' | 'ready', now: number): Work {
  return withStats(work, (stats) => ({ [point]: stats[point] ?? toSeconds(now) }));
}

export function withOwnPush(work: Work, head: string): Work {
  return withStats(work, ({ personPushed }) => ({ pushed: head, ...(personPushed && { personPushed: 'before' }) }));
}

export function withPersonsPush(work: Work): Work {
  return withStats(work, ({ personPushed = 'after' }) => ({ personPushed }));
}

/** Counts the findings that this review closes. Only those that are open now count, so a repeat adds nothing. */
export function withClosedCounted(work: Work, closed: ReviewRecord['closed']): Work {
  const ends = closed.flatMap(({ id, how }) => {
    const finding = work.review?.findings.find((open) => open.id === id);
    return finding ? [oneFinding(finding.lens, endOfClosed(how))] : [];
  });
  return ends.length > 0 ? withStats(work, (stats) => ({ closed: sumFindings([stats.closed ?? {}, ...ends]) })) : work;
}

export const endOfClosed = (how: 'resolved' | 'refuted'): keyof FindingEnds =>
  how === 'resolved' ? 'fixed' : 'withdrawn';

export const oneFinding = (lens: string, end: keyof FindingEnds): FindingsByLens => ({ [lens]: { [end]: 1 } });

export function sumFindings(counts: FindingsByLens[]): FindingsByLens {
  const sums = new Map<string, FindingEnds>();
  for (const [lens, ends] of counts.flatMap((count) => Object.entries(count))) {
    const sum = sums.get(lens) ?? {};
    for (const end of Object.keys(ends) as (keyof FindingEnds)[]) sum[end] = (sum[end] ?? 0) + (ends[end] ?? 0);
    sums.set(lens, sum);
  }
  return Object.fromEntries(sums);
}
