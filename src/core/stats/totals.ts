// Adds up the results. Each figure says for how many pieces of work it is known, so that none is taken for zero.

import type { Thread } from '../thread.js';
import { sumFindings } from './record.js';
import type { WorkResult } from './results.js';

/** `value` is null if it is known for none of the `of` pieces that it is about. */
export interface Figure {
  value: number | null;
  known: number;
  of: number;
}

export interface Week {
  /** Its Monday, in UTC. */
  week: string;
  started: number;
  ready: number;
  merged: number;
  cost: number;
}

export interface LensTotal {
  /** Null where an older ledger did not store it. */
  lens: string | null;
  fixed: number;
  dismissed: number;
  withdrawn: number;
}

export interface Totals {
  started: number;
  ready: Figure;
  merged: Figure;
  mergedUnchanged: Figure;
  reverted: Figure;
  closed: Figure;
  open: Figure;
  /** In dollars, with the work on other people's pull requests. */
  cost: Figure;
  /** All that our own work cost, merged or not, over the merged pull requests. */
  costPerMerged: Figure;
  assumedCost: number;
  unsettled: number;
  othersPulls: { count: number; cost: number };
  /** Medians. */
  secondsToPlan: Figure;
  secondsToReady: Figure;
  findings: { lenses: LensTotal[]; known: number; of: number };
  /** The most frequent first. */
  stops: { cause: string | null; count: number; latest: WorkResult }[];
  weeks: Week[];
}

/** A ledger that no figure includes. */
export interface Unreadable extends Thread {
  /** `unverified`: it may be ours, but its author cannot be checked. `untrusted`: its author is no maintainer. */
  code: 'damaged' | 'newer-format' | 'unverified' | 'untrusted';
  message: string;
}

export interface Stats extends Totals {
  /** Oldest first. */
  work: WorkResult[];
  unreadable: Unreadable[];
  /** How many pieces of work have no known date. */
  undated: number;
  /** Why git's history could not be read, if it was needed. */
  historyProblem: string | null;
  /** Why older work may be missing. */
  searchProblem: string | null;
}

const DAY = 86_400;
const WEEK = 7 * DAY;

const sum = (values: number[]): number => values.reduce((total, value) => total + value, 0);
const costOf = (results: WorkResult[]): number => sum(results.map(({ cost }) => cost ?? 0));

function figure<T>(values: (T | null)[], combine: (known: T[]) => number | null): Figure {
  const known = values.filter((value) => value !== null);
  return {
    value: known.length === 0 && values.length > 0 ? null : combine(known),
    known: known.length,
    of: values.length,
  };
}

const countOf = (answers: (boolean | null)[]): Figure => figure(answers, (known) => known.filter(Boolean).length);

function median(values: number[]): number | null {
  const sorted = values.toSorted((a, b) => a - b);
  const [below, above] = [sorted[Math.floor((sorted.length - 1) / 2)], sorted[Math.floor(sorted.length / 2)]];
  return below === undefined || above === undefined ? null : (below + above) / 2;
}

function costPerMerged(results: WorkResult[]): number | null {
  const merged = results.filter(({ state }) => state === 'merged').length;
  return merged > 0 ? costOf(results) / merged : null;
}

/** The first day of 1970 was a Thursday. */
const mondayOf = (time: number): number => time - ((time + 3 * DAY) % WEEK);

/** Work counts in the week in which it started. Weeks without any are listed too. */
function weeksOf(results: WorkResult[]): Week[] {
  const mondays = results.map(({ date }) => (date === null ? Number.NaN : mondayOf(date)));
  const dated = mondays.filter((monday) => !Number.isNaN(monday));
  const weeks: Week[] = [];
  const last = Math.max(...dated);
  for (let monday = Math.min(...dated); monday <= last; monday += WEEK) {
    const all = results.filter((_, index) => mondays[index] === monday);
    const own = all.filter(({ theirs }) => !theirs);
    weeks.push({
      week: new Date(monday * 1000).toISOString().slice(0, 10),
      started: own.length,
      ready: own.filter(({ ready }) => ready).length,
      merged: own.filter(({ state }) => state === 'merged').length,
      cost: costOf(all),
    });
  }
  return weeks;
}

function lensTotalsOf(results: WorkResult[]): LensTotal[] {
  const size = ({ fixed, dismissed, withdrawn }: LensTotal): number => fixed + dismissed + withdrawn;
  return Object.entries(sumFindings(results.map(({ findings }) => findings)))
    .map(([lens, { fixed = 0, dismissed = 0, withdrawn = 0 }]) => ({ lens: lens || null, fixed, dismissed, withdrawn }))
    .sort((a, b) => size(b) - size(a));
}

function stopsOf(results: WorkResult[]): Totals['stops'] {
  const stops = new Map<string | null, Totals['stops'][number]>();
  for (const latest of results.toSorted((a, b) => (a.date ?? 0) - (b.date ?? 0))) {
    if (!latest.stop) continue;
    const { cause } = latest.stop;
    stops.set(cause, { cause, count: (stops.get(cause)?.count ?? 0) + 1, latest });
  }
  return [...stops.values()].sort((a, b) => b.count - a.count);
}

export function totalsOf(results: WorkResult[]): Totals {
  const own = results.filter(({ theirs }) => !theirs);
  const others = results.filter(({ theirs }) => theirs);
  // Work whose pull request cannot be read may have been merged.
  const perhapsMerged = own.filter(({ state }) => state === 'merged' || state === null);
  const inState = (wanted: WorkResult['state']): Figure => countOf(own.map(({ state }) => state && state === wanted));
  const each = <Key extends keyof WorkResult>(some: WorkResult[], key: Key): WorkResult[Key][] =>
    some.map((result) => result[key]);
  const [planned, ready] = [own.filter(({ hadPlan }) => hadPlan), own.filter(({ ready }) => ready !== false)];
  return {
    started: own.length,
    ready: countOf(each(own, 'ready')),
    merged: inState('merged'),
    mergedUnchanged: countOf(each(perhapsMerged, 'unchanged')),
    reverted: countOf(each(perhapsMerged, 'reverted')),
    closed: inState('closed'),
    open: inState('open'),
    cost: figure(each(results, 'cost'), sum),
    costPerMerged: figure(
      own.map((result) => (result.state === null || result.cost === null ? null : result)),
      costPerMerged,
    ),
    assumedCost: sum(each(results, 'assumedCost')),
    unsettled: results.filter(({ isUnsettled }) => isUnsettled).length,
    othersPulls: { count: others.length, cost: costOf(others) },
    secondsToPlan: figure(each(planned, 'secondsToPlan'), median),
    secondsToReady: figure(each(ready, 'secondsToReady'), median),
    findings: {
      lenses: lensTotalsOf(results),
      known: results.filter(({ hasAllFindings }) => hasAllFindings).length,
      of: results.length,
    },
    stops: stopsOf(own),
    weeks: weeksOf(results),
  };
}
