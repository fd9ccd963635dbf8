import { digestOf } from '../../core/digest.js';
import type { Attempt, Case, Trial } from './record.js';

/** The result of one configuration on one case. */
export interface Score {
  status: 'not-run' | 'unfinished' | 'finished';
  ready: boolean;
  /** Whether the real fix's tests pass on the change. Null until it is graded, and for a SWE-bench instance. */
  resolved: boolean | null;
  wronglyReady: boolean | null;
  cost: number;
  minutes: number;
  models: string[];
  why: string;
}

export interface Totals {
  /**
   * Unfinished cases count only here and in `cost`. In the averages, one that barely started would make the rest look
   * cheap.
   */
  tried: number;
  unfinished: number;
  ready: number;
  resolved: number | null;
  wronglyReady: number | null;
  cost: number;
  costPerCase: number | null;
  minutesPerCase: number | null;
}

export interface Comparison {
  /** The cases that both configurations have finished. */
  cases: number;
  onlyFirst: string[];
  onlySecond: string[];
}

export const trialDigest = ({ fix, setup, run }: Trial): string => digestOf(fix, run, ...setup).slice(0, 16);

export function scoreOf({ past }: Case, attempt: Attempt | undefined): Score {
  const unknown = { resolved: null, wronglyReady: null };
  if (!attempt) return { status: 'not-run', ready: false, ...unknown, cost: 0, minutes: 0, models: [], why: '' };
  const { ready, cost, models, why } = attempt;
  const known = { ready, cost, minutes: attempt.seconds / 60, models, why };
  if (attempt.state !== 'ended') return { status: 'unfinished', ...known, ...unknown };
  if (!past) return { status: 'finished', ...known, ...unknown };
  if (!attempt.hasPatch) return { status: 'finished', ...known, resolved: false, wronglyReady: ready };
  const grade = attempt.grades[trialDigest(past.trial)];
  if (!grade) return { status: 'unfinished', ...known, ...unknown, why: 'The change has not been graded.' };
  const failure = grade.passed ? '' : `The real fix's tests: ${grade.what}.`;
  const graded = { resolved: grade.passed, wronglyReady: ready && !grade.passed };
  return { status: 'finished', ...known, ...graded, why: `${why} ${failure}`.trim() };
}

export function totalsOf(scores: Score[], { graded }: { graded: boolean }): Totals {
  const tried = scores.filter(({ status }) => status !== 'not-run');
  const finished = tried.filter(({ status }) => status === 'finished');
  const count = (field: 'ready' | 'resolved' | 'wronglyReady'): number =>
    finished.filter((score) => score[field]).length;
  const mean = (field: 'cost' | 'minutes'): number | null =>
    finished.length > 0 ? finished.reduce((sum, score) => sum + score[field], 0) / finished.length : null;
  return {
    tried: tried.length,
    unfinished: tried.length - finished.length,
    ready: count('ready'),
    resolved: graded ? count('resolved') : null,
    wronglyReady: graded ? count('wronglyReady') : null,
    cost: tried.reduce((sum, { cost }) => sum + cost, 0),
    costPerCase: mean('cost'),
    minutesPerCase: mean('minutes'),
  };
}

export function compare(rows: { id: string; scores: Score[] }[]): Comparison {
  const paired = rows.filter(({ scores }) => scores.every(({ status }) => status === 'finished'));
  const only = (side: number): string[] =>
    paired.filter(({ scores }) => scores[side]?.resolved && !scores[1 - side]?.resolved).map(({ id }) => id);
  return { cases: paired.length, onlyFirst: only(0), onlySecond: only(1) };
}

/** Whether one configuration leads, but not significantly: a two-sided sign test at 5%. */
export function mayBeChance({ onlyFirst: { length: first }, onlySecond: { length: second } }: Comparison): boolean {
  const tosses = first + second;
  let [logOfTerm, tail] = [-tosses * Math.LN2, 0];
  for (let wins = 0; wins <= Math.min(first, second); wins++) {
    tail += Math.exp(logOfTerm);
    logOfTerm += Math.log((tosses - wins) / (wins + 1));
  }
  return first !== second && 2 * tail > 0.05;
}
