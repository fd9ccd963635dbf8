// Turns a ledger into the pieces of work that it tells of: its current work, and each earlier attempt or item.

import type { Ledger } from '../ledger/ledger.js';
import { readMarker } from '../ledger/markers.js';
import { RESTORED_STAGE, totalCost } from '../ledger/spend.js';
import { isSameThread, pullThread, type Thread } from '../thread.js';
import { sumFindings, toSeconds } from './record.js';
import type { WorkSummary } from './schema.js';
import { summariseWork } from './summary.js';

/** A ledger with the thread that it is on. */
export interface FoundLedger {
  thread: Thread & { title: string; open: boolean; confidential?: boolean | undefined };
  ledger: Ledger;
  /** When the status comment was posted. */
  createdAt: string;
  /** Our other comments there, oldest first. */
  comments: { body: string; createdAt: string }[];
  /** A comment with some of its findings is gone. */
  lacksOverflow: boolean;
}

/** A piece of work as its ledger shows it. A missing field is not known. Times are in seconds. */
export interface Piece extends Partial<WorkSummary> {
  thread: FoundLedger['thread'];
  /** False once a restart or an umbrella's next item has taken its place. */
  isCurrent: boolean;
  pull: number | null;
  branch: string | null;
  /** The last head that the ledger saw, and where that left its base. */
  head?: string | undefined;
  mergeBase?: string | undefined;
  /** A time during the work, for when its start is not known. */
  around?: number | undefined;
  /** It did not start before this. */
  notBefore: number;
  hadPlan?: boolean;
  cost?: number;
  /** The part of `cost` that is the allowance of jobs that never reported. */
  assumedCost?: number;
  /** The part of `cost` that was spent under another ledger. */
  restoredCost?: number;
  /** A job has yet to report, because it is running or was interrupted. */
  isUnsettled?: boolean;
  hasPushed?: boolean;
  stopMessage?: string | undefined;
}

const secondsOf = ({ createdAt }: { createdAt: string }): number => toSeconds(Date.parse(createdAt));

/** For work that recorded no times. Only an issue's first work began when the status comment was posted. */
function timesFromComments(found: FoundLedger): Partial<Piece> {
  const { work, earlier } = found.ledger;
  const plans = found.comments.filter(({ body }) => readMarker(body, 'plan'));
  const isFirst = earlier.length === 0;
  const plan = isFirst ? plans[0] : plans.find(({ body }) => readMarker(body, 'plan')?.digest === work.plan?.digest);
  const [posted, planned] = [secondsOf(found), plan && secondsOf(plan)];
  const readyAfter = (time: number): number | undefined =>
    found.comments
      .filter(({ body }) => readMarker(body, 'call')?.why === 'ready')
      .map(secondsOf)
      .find((at) => at >= time);
  const ready = isFirst || planned ? readyAfter(planned ?? 0) : undefined;
  const seen = { around: planned ?? (isFirst ? posted : undefined), ...(ready && { wasReady: true }) };
  // A ledger that was rebuilt is newer than its plan.
  return isFirst && planned && planned >= posted ? { ...seen, started: posted, planned, ready } : seen;
}

function currentPiece(found: FoundLedger): Piece {
  const { work } = found.ledger;
  const { charges, reserved } = work.account;
  return {
    ...summariseWork(work),
    ...(!work.stats && timesFromComments(found)),
    ...(found.lacksOverflow && { lacksFindings: true }),
    thread: found.thread,
    isCurrent: true,
    pull: work.pull?.number ?? null,
    branch: work.branch,
    head: work.head ?? undefined,
    mergeBase: work.mergeBase,
    notBefore: secondsOf(found),
    hadPlan: work.plan !== null || work.stats?.planned !== undefined,
    cost: totalCost(charges),
    assumedCost: totalCost(charges.filter(({ model }) => model === null)),
    restoredCost: totalCost(charges.filter(({ stage }) => stage === RESTORED_STAGE)),
    isUnsettled: Object.keys(reserved).length > 0,
    hasPushed: work.history.length > 0,
    stopMessage: work.halt?.message,
  };
}

export function piecesOf(found: FoundLedger): Piece[] {
  const { earlier, taken = [], work } = found.ledger;
  const common = { thread: found.thread, isCurrent: false, notBefore: secondsOf(found) };
  const before = earlier
    // A restart as the very first command replaces work that never began.
    .filter(({ pull, spent, summary }) => pull !== null || spent > 0 || summary?.planned)
    .map(
      ({ pull, branch, spent, summary }, index): Piece => ({
        ...(summary ?? (pull === null ? { wasReady: false } : { lacksFindings: true })),
        ...{ ...common, pull, branch, cost: spent, hadPlan: summary?.started ? Boolean(summary.planned) : undefined },
        around: index === 0 ? common.notBefore : undefined,
      }),
    );
  // Format 1 kept twenty earlier pieces, but remembers the pull requests of more items.
  const forgotten = taken
    .filter(({ pull }) => pull !== work.pull?.number && !earlier.some((known) => known.pull === pull))
    .map(({ pull }): Piece => ({ ...common, pull, branch: null, lacksFindings: true }));
  return [...forgotten, ...before, currentPiece(found)];
}

/**
 * Once an issue's ledger has moved on to other work, a command on its earlier pull request starts a ledger there. This
 * joins the two, so that the pull request and its cost count once.
 */
export function withFollowUpsJoined(pieces: Piece[]): Piece[] {
  const joined = new Set<Piece>();
  const originals = pieces.map((piece) => {
    const { pull, thread } = piece;
    const later =
      pull !== null && thread.kind === 'issue' && pieces.find((on) => isSameThread(on.thread, pullThread(pull)));
    if (!later || joined.has(later)) return piece;
    joined.add(later);
    return {
      ...piece,
      cost: piece.cost === undefined ? undefined : piece.cost + (later.cost ?? 0) - (later.restoredCost ?? 0),
      assumedCost: (piece.assumedCost ?? 0) + (later.assumedCost ?? 0),
      isUnsettled: piece.isUnsettled || later.isUnsettled,
      findings: sumFindings([piece.findings ?? {}, later.findings ?? {}]),
      lacksFindings: piece.lacksFindings ?? later.lacksFindings,
      pushed: later.hasPushed ? undefined : piece.pushed,
    };
  });
  return originals.filter((piece) => !joined.has(piece));
}
