import type { CiState } from './ci-record.js';
import type { Config } from './config.js';
import { digestOf } from './digest.js';
import { milliseconds } from './duration.js';

export interface CiCheck {
  name: string;
  state: 'passed' | 'failed' | 'pending' | 'held' | 'skipped';
  url: string | null;
  /** What the check says of itself, for those that have no log. */
  summary: string;
  /** The workflow run that it belongs to, and whether that run's end starts our own workflow. */
  run: { id: number; attempt: number; workflow: string; wakesUs: boolean; skipsDrafts: boolean } | null;
}

/** What the forge reports for one commit, without our own jobs. */
export interface CiFacts {
  checks: CiCheck[];
  required: string[];
}

export interface CiVerdict {
  state: CiState;
  /** The checks that make it so. */
  checks: CiCheck[];
  /** The end of these checks will start a pass. */
  wakes: boolean;
  /** The result is still to come and nothing will wake us for it, so a job has to wait. */
  mustPoll: boolean;
}

export interface CiContext {
  settings: Config['ci'];
  conflicted: boolean;
  /** Runs up to this id saw a draft. */
  lastDraftRun: number;
  /** When CI could first have started, and when our patience ends. */
  clock: { since: number; until: number };
  now: number;
}

/** Green needs a check that really passed, and nothing failed, held, running or still expected. */
export function ciVerdict(facts: CiFacts, { settings, conflicted, lastDraftRun, clock, now }: CiContext): CiVerdict {
  const checks = [...facts.checks, ...stillExpected(facts, settings)].filter((check) => decides(check, settings));
  const having = (state: CiCheck['state']): CiCheck[] => checks.filter((check) => check.state === state);
  const settled = (state: CiState, causes: CiCheck[] = []): CiVerdict => ({
    state,
    checks: causes,
    wakes: false,
    mustPoll: false,
  });
  const [failed, held, pending] = [having('failed'), having('held'), having('pending')];
  const running = pending.filter((check) => check.run !== null || facts.checks.includes(check));
  const overdue = now >= clock.until;
  const awaited = (state: CiState, causes: CiCheck[]): CiVerdict => {
    // A check that has not begun is taken to belong to a run that has.
    const begun = [...held, ...running];
    const wakes = begun.length > 0 && begun.every(({ run }) => run?.wakesUs);
    return { state, checks: causes, wakes, mustPoll: !wakes && !overdue };
  };

  if (conflicted) return settled('conflicted');
  if (held.length > 0) return awaited('held', held);
  // Failures are gathered, so that one fix answers them all.
  if (failed.length > 0 && (running.length === 0 || overdue)) return settled('red', failed);
  if (pending.length > 0) return overdue ? settled('timed-out', pending) : awaited('pending', pending);
  // Checks take a moment to appear, so an early silence, or an early green, says nothing yet.
  if (now < clock.since + milliseconds(settings.grace)) return { ...settled('pending'), mustPoll: true };
  const missed = having('skipped').filter(
    ({ name, run }) =>
      (run?.skipsDrafts && run.id <= lastDraftRun) || settings.only.some((wanted) => matches(wanted, name)),
  );
  if (missed.length > 0) return settled('skipped', missed);
  if (having('passed').length > 0) return settled('green', having('passed'));
  return checks.length > 0 ? settled('skipped', checks) : settled('none');
}

export function isUnderWay(checks: CiCheck[], settings: Config['ci']): boolean {
  return checks.some((check) => (check.state === 'pending' || check.state === 'held') && decides(check, settings));
}

function stillExpected(facts: CiFacts, settings: Config['ci']): CiCheck[] {
  const absent = [
    ...facts.required.filter((name) => !facts.checks.some((check) => check.name === name)),
    ...settings.only.filter((name) => !facts.checks.some((check) => isNamed(check, name))),
  ];
  return [...new Set(absent)].map((name) => ({ name, state: 'pending', url: null, summary: '', run: null }));
}

function decides(check: CiCheck, { only, ignore }: Config['ci']): boolean {
  if (ignore.some((name) => isNamed(check, name))) return false;
  // A held run has no jobs yet, so it may hold the very checks that were named.
  return only.length === 0 || check.state === 'held' || only.some((name) => isNamed(check, name));
}

/** `*` is the one wildcard, since job names are full of brackets. */
function matches(wanted: string, name: string): boolean {
  const literal = wanted.split('*').map((part) => part.replace(/[^\w\s]/g, '\\$&'));
  return new RegExp(`^${literal.join('.*')}$`, 'i').test(name);
}

function isNamed({ name, run }: CiCheck, wanted: string): boolean {
  return matches(wanted, name) || (run !== null && matches(wanted, run.workflow));
}

/** Changes whenever a set of failures does, so that a judgment of one set is not taken for another's. */
export function failureKey(failed: CiCheck[]): string {
  return digestOf(...failed.map(({ name, run }) => `${name}@${run?.id}.${run?.attempt}`).sort());
}

/** As many as the ledger keeps and a fixer is shown. */
export const MAX_CI_FAILURES = 8;

export function failureOf({ name, run, summary }: CiCheck): { name: string; run: number | null; summary: string } {
  return { name, run: run?.id ?? null, summary };
}
