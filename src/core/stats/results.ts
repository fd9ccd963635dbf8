// What became of each piece of work. The forge's state decides, since a ledger is not updated by every event.

import type { Thread } from '../thread.js';
import type { Piece } from './pieces.js';
import type { FindingsByLens } from './schema.js';
import type { StopCause } from './summary.js';

export interface PullFacts {
  state: 'open' | 'closed' | 'merged';
  /** In seconds. */
  createdAt: number | undefined;
  /** For a merged one. Undefined if it is not known. */
  unchanged?: boolean | undefined;
  reverted?: boolean | undefined;
}

/** Null means not known. */
export interface WorkResult extends Thread {
  /** Null for a confidential issue. */
  title: string | null;
  /** We only reviewed or amended somebody else's pull request. */
  theirs: boolean;
  /** When it started, or the nearest time that is known, in seconds. */
  date: number | null;
  pull: number | null;
  state: PullFacts['state'] | 'no-pull' | null;
  ready: boolean | null;
  unchanged: boolean | null;
  reverted: boolean | null;
  cost: number | null;
  assumedCost: number;
  isUnsettled: boolean;
  /** False if it is known to have had no plan. */
  hadPlan: boolean;
  secondsToPlan: number | null;
  secondsToReady: number | null;
  findings: FindingsByLens;
  hasAllFindings: boolean;
  /** Absent if it is merged, ready or under way. */
  stop?: { cause: string | null; message: string | null } | undefined;
}

const WAITS: (string | undefined)[] = ['awaiting-approval', 'needs-person'] satisfies StopCause[];

/** Undefined if the work has not stopped, and null if it is not known why it did. */
function causeOf(piece: Piece, state: WorkResult['state']): string | null | undefined {
  const { stop, isCurrent, thread, wasReady } = piece;
  if (state === 'merged') return undefined;
  const isOver = state === 'closed' || (state === 'no-pull' && (!isCurrent || !thread.open));
  if (!isOver) return stop;
  // A wait that the ledger still shows has ended with the work.
  if (stop && !WAITS.includes(stop)) return stop;
  if (state === 'closed' || isCurrent) return 'closed' satisfies StopCause;
  return piece.started === undefined && !stop && !wasReady ? null : ('replaced' satisfies StopCause);
}

export const dateOf = (piece: Piece, pull: PullFacts | undefined): number | undefined =>
  piece.started ?? piece.around ?? pull?.createdAt;

/** `pull` is undefined if the piece has none, or if it could not be read. */
export function resultOf(piece: Piece, pull: PullFacts | undefined): WorkResult {
  const { thread, started, planned, ready } = piece;
  const state = piece.pull === null ? 'no-pull' : (pull?.state ?? null);
  const cause = causeOf(piece, state);
  const sinceStart = (time: number | undefined): number | null =>
    time === undefined || started === undefined ? null : Math.max(0, time - started);
  const message = cause === piece.stop && !thread.confidential ? piece.stopMessage : undefined;
  return {
    kind: thread.kind,
    number: thread.number,
    title: thread.confidential ? null : thread.title,
    theirs: piece.theirs ?? false,
    date: dateOf(piece, pull) ?? null,
    pull: piece.pull,
    state,
    ready: piece.wasReady ?? null,
    unchanged: pull?.unchanged ?? null,
    reverted: pull?.reverted ?? null,
    cost: piece.cost ?? null,
    assumedCost: piece.assumedCost ?? 0,
    isUnsettled: piece.isUnsettled ?? false,
    hadPlan: planned !== undefined || (piece.hadPlan ?? true) || (started === undefined && piece.pull !== null),
    secondsToPlan: sinceStart(planned),
    secondsToReady: sinceStart(ready),
    findings: piece.findings ?? {},
    hasAllFindings: !piece.lacksFindings,
    stop: cause === undefined ? undefined : { cause, message: message ?? null },
  };
}
