// The rules that turn the checks on a head into one CI state.

import type { Config } from '../config/config.js';
import { milliseconds } from '../config/duration.js';
import { digestOf } from '../digest.js';
import { matchesName, type Purpose } from './check-names.js';
import type { ExpectedCi } from './expected-ci.js';
import {
  causeOf,
  isSelected,
  type MissingCheck,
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
  /** The check's own summary, for checks that have no log. */
  summary: string;
  /** Null for a check from outside GitHub Actions. */
  run: CiRun | null;
  /** Absent for a check that tests the change. */
  purpose?: Purpose | undefined;
  /** An earlier job decides whether this one runs, usually by the changed paths. */
  filtered?: boolean | undefined;
  /** Whether it runs may depend on the pull request being a draft. */
  skipsDrafts?: boolean | undefined;
  /** It stands for no other job, even while it is held. Those that wait for it are checks of their own. */
  isSingleJob?: boolean | undefined;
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
  /** The checks that explain the state. */
  checks: CiCheck[];
  /** The end of these checks will start a pass. */
  wakes: boolean;
  /** The result is still to come and will not start a pass, so a job has to poll for it. */
  mustPoll: boolean;
}

export interface CiContext {
  settings: Config['ci'];
  conflicted: boolean;
  /** Runs up to this id started while the pull request was a draft. */
  lastDraftRun: number;
  /** When CI could first have started, when the wait for it ends, and which runs we have restarted. */
  clock: Pick<CiRecord, 'since' | 'until' | 'reruns'>;
  now: number;
}

/** GitHub makes a workflow's run within seconds, unless it is overloaded. */
const RUN_APPEARS_MS = 5 * 60_000;
/** How long an outside check that only most pull requests get may take to appear. */
const OPTIONAL_APPEARS_MS = 10 * 60_000;

const plainVerdict = (state: CiState, checks: CiCheck[] = []): CiVerdict => ({
  state,
  checks,
  wakes: false,
  mustPoll: false,
});

function placeholderCheck({ name, cause }: MissingCheck, state: CiCheck['state']): CiCheck {
  return { name, state, url: null, summary: '', run: null, ...(state === 'not-started' && { cause }) };
}

/**
 * CI's verdict. Green needs a passed check that tested the change, and nothing failed, held, running or still expected.
 */
export function ciVerdict(facts: CiFacts, context: CiContext): CiVerdict {
  const { settings, clock, now } = context;
  const checks = facts.checks.filter((check) => countsTowardsVerdict(check, facts, settings));
  const withState = (state: CiCheck['state']): CiCheck[] => checks.filter((check) => check.state === state);
  const [failed, held] = [withState('failed'), withState('held')];
  const running = withState('pending').filter((check) => isAwaited(check, facts, settings));
  const missing = missingChecks(facts, settings);
  const mayAppear = missing.filter((check) => now < appearsBy(check, context));
  const late = missing
    .filter((check) => !check.cause && !check.optional)
    .map((check) => placeholderCheck(check, 'pending'));
  const notStarted = [
    ...withState('not-started'),
    ...missing
      .filter((check) => check.cause && !mayAppear.includes(check))
      .map((one) => placeholderCheck(one, 'not-started')),
  ];
  const overdue = now >= clock.until;
  const waitingVerdict = (state: CiState, causes: CiCheck[]): CiVerdict => {
    // A check that has not begun is assumed to belong to a run that has.
    const begun = [...held, ...running];
    const wakes = begun.length > 0 && begun.every(({ run }) => run?.wakesUs && !isOurRerun(run, clock));
    return { state, checks: causes, wakes, mustPoll: !wakes && !overdue };
  };

  if (context.conflicted) return plainVerdict('conflicted');
  if (held.length > 0) return waitingVerdict('held', held);
  // Running checks are waited for, so that one fix covers all failures.
  if (failed.length > 0 && (running.length === 0 || overdue)) return plainVerdict('red', failed);
  if (notStarted.length > 0 && running.length === 0) return plainVerdict('not-started', notStarted);
  const unfinished = [...running, ...late];
  if (unfinished.length > 0)
    return overdue ? plainVerdict('timed-out', unfinished) : waitingVerdict('pending', unfinished);
  // Checks take a moment to appear, so an early silence, or an early green, says nothing yet.
  if (mayAppear.length > 0 || now < clock.since + milliseconds(settings.grace)) {
    const names = mayAppear.map((check) => placeholderCheck(check, 'pending'));
    return { ...plainVerdict('pending', names), mustPoll: true };
  }
  return finalVerdict(checks, facts, context);
}

/** The time at which we stop waiting for a missing check. Zero for one that is waited for like a running check. */
function appearsBy({ cause, optional }: MissingCheck, { settings, clock }: CiContext): number {
  if (!cause && !optional) return 0;
  const limit = optional ? OPTIONAL_APPEARS_MS : cause === 'no-run' ? RUN_APPEARS_MS : 0;
  return Math.max(clock.since + milliseconds(settings.grace), Math.min(clock.since + limit, clock.until));
}

/** The verdict when everything expected has ended without failing. It is green only if something tested the change. */
function finalVerdict(checks: CiCheck[], facts: CiFacts, { settings, lastDraftRun }: CiContext): CiVerdict {
  const skipped = checks.filter(({ state }) => state === 'skipped');
  const missed = skipped.filter(
    (check) =>
      (check.skipsDrafts && check.run && check.run.id <= lastDraftRun && !check.purpose) ||
      settings.only.some((name) => matchesName(name, check.name)),
  );
  if (missed.length > 0) return plainVerdict('skipped', missed);
  const evidence = checks.filter((check) => isEvidence(check, facts, settings));
  if (evidence.length > 0) return plainVerdict('green', evidence);

  const idle = workflowsWithoutRun(facts)
    .filter((workflow) => selectedJobs(workflow, settings).some(({ chore }) => !chore))
    .map((workflow) => ({ name: workflow.name, cause: causeOf(workflow), start: workflow.start }));
  const idleFor = (...causes: NotStartedCause[]): CiCheck[] =>
    idle.filter(({ cause }) => cause && causes.includes(cause)).map((one) => placeholderCheck(one, 'not-started'));
  const blocked = idleFor('workflow-token', 'draft');
  if (blocked.length > 0) return plainVerdict('not-started', blocked);

  const tests = skipped.filter(({ purpose }) => !purpose);
  const unexplained = tests.filter((check) => !isFilteredOut(check, checks));
  if (unexplained.length > 0) return plainVerdict('skipped', unexplained);
  const filtered = [
    ...tests,
    ...idle.filter(({ start }) => start === 'filter').map((one) => placeholderCheck(one, 'skipped')),
  ];
  if (filtered.length > 0) return plainVerdict('filtered', filtered);
  return idleFor('disabled').length > 0
    ? plainVerdict('not-started', idleFor('disabled'))
    : plainVerdict('none', checks);
}

/**
 * Whether a path filter skipped this check. It looks at the whole run, because jobs that need a filtered job are
 * skipped with it.
 */
function isFilteredOut({ run }: CiCheck, checks: CiCheck[]): boolean {
  const siblings = checks.filter((check) => run !== null && check.run?.id === run.id);
  return (
    siblings.some(({ state }) => state === 'passed') &&
    siblings.some(({ state, filtered }) => state === 'skipped' && filtered)
  );
}

function countsTowardsVerdict(check: CiCheck, { checks, expected }: CiFacts, settings: Config['ci']): boolean {
  // A run that is held, or has failed to start, has no jobs, so it may hold the very checks that `only` names.
  const workflow = expected?.workflows.find(({ path }) => path === check.run?.path);
  const mayHoldNamedChecks = check.state === 'not-started' && workflow && selectedJobs(workflow, settings).length > 0;
  const mayBlockNamedChecks =
    check.state === 'held' &&
    (!check.isSingleJob || checks.some((other) => other.state === 'pending' && isSelected(other, settings)));
  return isSelected(check, mayBlockNamedChecks || mayHoldNamedChecks ? { ...settings, only: [] } : settings);
}

/**
 * Whether to wait for a running check. Deployments, and outside services that may wait for a person, are waited for
 * only if the repository asks.
 */
function isAwaited({ name, purpose, run }: CiCheck, { required }: CiFacts, { only }: Config['ci']): boolean {
  const isOptional = purpose === 'deployment' || (purpose === 'chore' && run === null);
  return !isOptional || required.includes(name) || only.length > 0;
}

/** Whether a check passed in a way that shows that the change works. */
function isEvidence({ name, state, purpose, run }: CiCheck, facts: CiFacts, settings: Config['ci']): boolean {
  if (state !== 'passed') return false;
  if (settings.only.some((wanted) => matchesName(wanted, name))) return true;
  // `ci.only` names its workflow. That makes a chore count only if no other job in its run was skipped.
  if (settings.only.length > 0)
    return !purpose || !facts.checks.some((other) => other.state === 'skipped' && other.run?.id === run?.id);
  if (purpose) return purpose !== 'chore' && facts.required.includes(name);
  if (run || facts.required.includes(name) || facts.expected?.outside.some((usual) => usual.name === name)) return true;
  // An unexpected outside check cannot make up for workflows that did not run.
  return !facts.expected?.workflows.some(
    (workflow) => workflow.start !== 'never' && selectedJobs(workflow, settings).some(({ chore }) => !chore),
  );
}

/**
 * Whether we started this attempt. GitHub may send no `workflow_run` event for one that the workflow's own token
 * started.
 */
function isOurRerun({ id, attempt }: CiRun, { reruns = [] }: CiContext['clock']): boolean {
  return reruns.some((rerun) => rerun.run === id && rerun.attempt + 1 === attempt);
}

/** An id for a set of failures, so that the judgment of one set is never applied to another. */
export function failureKey(failed: CiCheck[]): string {
  return digestOf(...failed.map(({ name, run }) => `${name}@${run?.id}.${run?.attempt}`).sort());
}

/** The most failures that the ledger keeps and a fixer is shown. */
export const MAX_CI_FAILURES = 8;

export function summariseCiFailure({ name, run, summary }: CiCheck): {
  name: string;
  run: number | null;
  summary: string;
} {
  return { name, run: run?.id ?? null, summary };
}
