import type { Config } from '../config/config.js';
import { milliseconds } from '../config/duration.js';
import { digestOf } from '../digest.js';
import { matchesName, type Purpose } from './check-names.js';
import type { ExpectedCi } from './expected-ci.js';
import {
  causeOf,
  isSelected,
  type Missing,
  missingChecks,
  selectedJobs,
  workflowsWithoutRun,
} from './missing-checks.js';
import type { CiRecord, CiState, NotStartedCause } from './record.js';

export interface CiRun {
  id: number;
  attempt: number;
  /** The workflow's name and file. */
  workflow: string;
  path: string;
  /** Its end starts our own workflow. */
  wakesUs: boolean;
}

export interface CiCheck {
  name: string;
  /** `neutral` neither fails nor shows that anything works. */
  state: 'passed' | 'neutral' | 'failed' | 'pending' | 'held' | 'skipped' | 'not-started';
  url: string | null;
  /** What the check says of itself, for those that have no log. */
  summary: string;
  /** Null for a check from outside GitHub Actions. */
  run: CiRun | null;
  /** Absent for a check that tests the change. */
  purpose?: Purpose | undefined;
  /** An earlier job decides whether this one runs, as a rule by the changed paths. */
  filtered?: boolean | undefined;
  /** Whether it runs may depend on the pull request being a draft. */
  skipsDrafts?: boolean | undefined;
  cause?: NotStartedCause | undefined;
}

/** What the forge reports for one commit, without our own jobs. */
export interface CiFacts {
  checks: CiCheck[];
  required: string[];
  /** Read only for the head of a pull request. */
  expected?: ExpectedCi | undefined;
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
  /** When CI could first have started, when the wait for it ends, and which runs we have restarted. */
  clock: Pick<CiRecord, 'since' | 'until' | 'reruns'>;
  now: number;
}

/** GitHub makes a workflow's run within seconds, unless it is overloaded. */
const RUN_APPEARS_MS = 5 * 60_000;
/** How long an outside check that only most pull requests get may take to appear. */
const OPTIONAL_APPEARS_MS = 10 * 60_000;

const settled = (state: CiState, checks: CiCheck[] = []): CiVerdict => ({
  state,
  checks,
  wakes: false,
  mustPoll: false,
});

function absent({ name, cause }: Missing, state: CiCheck['state']): CiCheck {
  return { name, state, url: null, summary: '', run: null, ...(state === 'not-started' && { cause }) };
}

/** Green needs a check that tested the change and passed, and nothing failed, held, running or still expected. */
export function ciVerdict(facts: CiFacts, context: CiContext): CiVerdict {
  const { settings, clock, now } = context;
  const checks = facts.checks.filter((check) => decides(check, facts, settings));
  const having = (state: CiCheck['state']): CiCheck[] => checks.filter((check) => check.state === state);
  const [failed, held] = [having('failed'), having('held')];
  const running = having('pending').filter((check) => isAwaited(check, facts, settings));
  const missing = missingChecks(facts, settings);
  const mayAppear = missing.filter((check) => now < appearsBy(check, context));
  const late = missing.filter((check) => !check.cause && !check.optional).map((check) => absent(check, 'pending'));
  const notStarted = [
    ...having('not-started'),
    ...missing.filter((check) => check.cause && !mayAppear.includes(check)).map((one) => absent(one, 'not-started')),
  ];
  const overdue = now >= clock.until;
  const awaited = (state: CiState, causes: CiCheck[]): CiVerdict => {
    // A check that has not begun is taken to belong to a run that has.
    const begun = [...held, ...running];
    const wakes = begun.length > 0 && begun.every(({ run }) => run?.wakesUs && !isOurRerun(run, clock));
    return { state, checks: causes, wakes, mustPoll: !wakes && !overdue };
  };

  if (context.conflicted) return settled('conflicted');
  if (held.length > 0) return awaited('held', held);
  // Failures are gathered, so that one fix answers them all.
  if (failed.length > 0 && (running.length === 0 || overdue)) return settled('red', failed);
  if (notStarted.length > 0 && running.length === 0) return settled('not-started', notStarted);
  const unfinished = [...running, ...late];
  if (unfinished.length > 0) return overdue ? settled('timed-out', unfinished) : awaited('pending', unfinished);
  // Checks take a moment to appear, so an early silence, or an early green, says nothing yet.
  if (mayAppear.length > 0 || now < clock.since + milliseconds(settings.grace)) {
    const names = mayAppear.map((check) => absent(check, 'pending'));
    return { ...settled('pending', names), mustPoll: true };
  }
  return finalVerdict(checks, facts, context);
}

/** When a missing check is given up on. Zero for one that is waited for like a running check. */
function appearsBy({ cause, optional }: Missing, { settings, clock }: CiContext): number {
  if (!cause && !optional) return 0;
  const limit = optional ? OPTIONAL_APPEARS_MS : cause === 'no-run' ? RUN_APPEARS_MS : 0;
  return Math.max(clock.since + milliseconds(settings.grace), Math.min(clock.since + limit, clock.until));
}

/** All that was expected has ended without failing. That is green only if something tested the change. */
function finalVerdict(checks: CiCheck[], facts: CiFacts, { settings, lastDraftRun }: CiContext): CiVerdict {
  const skipped = checks.filter(({ state }) => state === 'skipped');
  const missed = skipped.filter(
    (check) =>
      (check.skipsDrafts && check.run && check.run.id <= lastDraftRun && !check.purpose) ||
      settings.only.some((name) => matchesName(name, check.name)),
  );
  if (missed.length > 0) return settled('skipped', missed);
  const evidence = checks.filter((check) => isEvidence(check, facts, settings));
  if (evidence.length > 0) return settled('green', evidence);

  const idle = workflowsWithoutRun(facts)
    .filter((workflow) => selectedJobs(workflow, settings).some(({ chore }) => !chore))
    .map((workflow) => ({ name: workflow.name, cause: causeOf(workflow), start: workflow.start }));
  const idleFor = (...causes: NotStartedCause[]): CiCheck[] =>
    idle.filter(({ cause }) => cause && causes.includes(cause)).map((one) => absent(one, 'not-started'));
  const blocked = idleFor('workflow-token', 'draft');
  if (blocked.length > 0) return settled('not-started', blocked);

  const tests = skipped.filter(({ purpose }) => !purpose);
  const unexplained = tests.filter((check) => !isFilteredOut(check, checks));
  if (unexplained.length > 0) return settled('skipped', unexplained);
  const filtered = [...tests, ...idle.filter(({ start }) => start === 'filter').map((one) => absent(one, 'skipped'))];
  if (filtered.length > 0) return settled('filtered', filtered);
  return idleFor('disabled').length > 0 ? settled('not-started', idleFor('disabled')) : settled('none', checks);
}

/** Jobs that need a filtered job are skipped along with it, so its whole run is taken together. */
function isFilteredOut({ run }: CiCheck, checks: CiCheck[]): boolean {
  const siblings = checks.filter((check) => run !== null && check.run?.id === run.id);
  return (
    siblings.some(({ state }) => state === 'passed') &&
    siblings.some(({ state, filtered }) => state === 'skipped' && filtered)
  );
}

function decides(check: CiCheck, { expected }: CiFacts, settings: Config['ci']): boolean {
  // A run that is held, or has failed to start, has no jobs, so it may hold the very checks that `only` names.
  const workflow = expected?.workflows.find(({ path }) => path === check.run?.path);
  const holdsNamed = check.state === 'not-started' && workflow && selectedJobs(workflow, settings).length > 0;
  return isSelected(check, check.state === 'held' || holdsNamed ? { ...settings, only: [] } : settings);
}

/** Deployments, and outside services that may wait for a person, are waited for only where the repository asks. */
function isAwaited({ name, purpose, run }: CiCheck, { required }: CiFacts, { only }: Config['ci']): boolean {
  const isAside = purpose === 'deployment' || (purpose === 'chore' && run === null);
  return !isAside || required.includes(name) || only.length > 0;
}

function isEvidence({ name, state, purpose, run }: CiCheck, facts: CiFacts, settings: Config['ci']): boolean {
  if (state !== 'passed') return false;
  if (settings.only.some((wanted) => matchesName(wanted, name))) return true;
  // Its workflow was named, which vouches for a chore only while no job beside it was skipped.
  if (settings.only.length > 0)
    return !purpose || !facts.checks.some((other) => other.state === 'skipped' && other.run?.id === run?.id);
  if (purpose) return purpose !== 'chore' && facts.required.includes(name);
  if (run || facts.required.includes(name) || facts.expected?.outside.some((usual) => usual.name === name)) return true;
  // An outside check that was not expected cannot speak for workflows that did not run.
  return !facts.expected?.workflows.some(
    (workflow) => workflow.start !== 'never' && selectedJobs(workflow, settings).some(({ chore }) => !chore),
  );
}

/** GitHub may raise no `workflow_run` event for an attempt that the workflow's own token asked for. */
function isOurRerun({ id, attempt }: CiRun, { reruns = [] }: CiContext['clock']): boolean {
  return reruns.some((rerun) => rerun.run === id && rerun.attempt + 1 === attempt);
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
