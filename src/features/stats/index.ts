// `fix-issue stats`: what the work has cost and what came of it, from the ledgers, the forge and git. It uses no model.

import { type Piece, piecesOf, withFollowUpsJoined } from '../../core/stats/pieces.js';
import { toSeconds } from '../../core/stats/record.js';
import { dateOf, type PullFacts, resultOf } from '../../core/stats/results.js';
import type { PullNaming } from '../../core/stats/reverts.js';
import { type Stats, totalsOf } from '../../core/stats/totals.js';
import { Stop } from '../../core/stop.js';
import type { PullOutcome } from '../../forge/bulk-reads.js';
import type { Ledgers } from './ledgers.js';
import { findReverted, findUnchanged, type History, type Merged } from './merged.js';

/** Where the work is: on a forge, or in a clone. */
export interface Source extends PullNaming {
  readLedgers(since: number | undefined): Promise<Ledgers>;
  /** The pull requests of these pieces, without those that cannot be found. */
  readPulls(pieces: Piece[]): Promise<PullOutcome[]>;
  openHistory(merged: Merged[]): Promise<History>;
}

const factsOf = ({ state, createdAt }: PullOutcome): PullFacts => ({
  state,
  createdAt: createdAt === undefined ? undefined : toSeconds(Date.parse(createdAt)),
});

/** Without git's history, the answers that need it are not known, and `problem` says why. */
async function examineMerged(
  source: Source,
  merged: Merged[],
): Promise<{ facts: Map<Piece, Partial<PullFacts>>; problem: string | null }> {
  const opened =
    merged.length === 0
      ? undefined
      : await source.openHistory(merged).catch((error: unknown) => {
          if (error instanceof Stop && error.reason === 'forge') return error;
          throw error;
        });
  const history = opened instanceof Stop ? undefined : opened;
  const unchanged = await findUnchanged(merged, history);
  const reverted = history ? await findReverted(merged, history, source) : [];
  return {
    facts: new Map(
      merged.map(({ piece }, index) => [piece, { unchanged: unchanged[index], reverted: reverted[index] }]),
    ),
    problem: opened instanceof Stop ? opened.message : null,
  };
}

/** `since` is in milliseconds, and selects the work that started then or later. */
export async function gatherStats(source: Source, since: number | undefined): Promise<Stats> {
  const { found, unreadable, searchProblem = null } = await source.readLedgers(since);
  const from = toSeconds(since ?? 0);
  const candidates = withFollowUpsJoined(found.flatMap(piecesOf)).filter(
    (piece) => (dateOf(piece, undefined) ?? from) >= from,
  );

  const outcomes = new Map((await source.readPulls(candidates)).map((pull) => [pull.number, pull]));
  const withPulls = candidates.map((piece) => {
    const named = piece.pull === null ? undefined : outcomes.get(piece.pull);
    // The ledger of a transferred issue names a pull request of its old repository.
    const pull = named && (piece.branch ?? named.branch) === named.branch ? named : undefined;
    return { piece, pull, date: dateOf(piece, pull && factsOf(pull)) };
  });
  const selected = withPulls.filter(({ piece, date }) => (date ?? piece.notBefore) >= from);
  const merged = selected.flatMap(({ piece, pull }) =>
    pull?.state === 'merged' && !piece.theirs ? { piece, pull } : [],
  );
  const { facts, problem } = await examineMerged(source, merged);

  const work = selected
    .map(({ piece, pull }) => resultOf(piece, pull && { ...factsOf(pull), ...facts.get(piece) }))
    .sort((a, b) => (a.date ?? 0) - (b.date ?? 0) || a.number - b.number);
  return {
    ...totalsOf(work),
    work,
    unreadable: unreadable.toSorted((a, b) => a.number - b.number),
    undated: withPulls.filter(({ date }) => date === undefined).length,
    historyProblem: problem,
    searchProblem,
  };
}
