import type { CommitStatus, Run } from './records.ts';
import { Violation } from './refusal.ts';
import { addRun, hasPassed, type JobOutcome, jobsOf, moveRun, putRunJobs } from './runs.ts';
import { ACTIONS_BOT, type State } from './state.ts';

export const CI_PATH = '.github/workflows/ci.yml';

export type StatusOutcome = Pick<CommitStatus, 'context' | 'state'> & { description?: string; creator?: string };

/** `held` waits for a maintainer's approval, and `refused` has failed before making any job. */
type RunOutcome = JobOutcome[] | 'held' | 'refused';

/** `none` is no run at all. */
export type CiOutcome = RunOutcome | 'none' | { jobs?: JobOutcome[]; statuses: StatusOutcome[] };

export interface Ci {
  answer: (sha: string, attempt: number) => CiOutcome;
  /** Whether CI also starts when a draft is marked ready. */
  onReady: boolean;
}

export type CiTrigger = Pick<Run, 'sha' | 'branch' | 'event' | 'actor'> & Partial<Pick<Run, 'name' | 'path' | 'calls'>>;

/** Of the events that a push raises, the Actions token's own raises only `pull_request`. */
const NEVER_FOR_ACTIONS_TOKEN = ['push', 'pull_request_target'];

export function startCi(state: State, trigger: CiTrigger, given?: CiOutcome) {
  const { path = CI_PATH, event, actor } = trigger;
  if (actor === ACTIONS_BOT && NEVER_FOR_ACTIONS_TOKEN.includes(event)) {
    throw new Violation(`the Actions token starts no ${event} run`);
  }
  const jobs = takeStatuses(state, trigger.sha, given ?? state.ci.answer(trigger.sha, 1));
  if (jobs === 'none' || state.disabledWorkflows.has(path)) return undefined;
  const run = addRun(state, { name: 'CI', path, ...trigger });
  settle(state, run, jobs);
  return run;
}

/** A held run moves on only by a maintainer's approval, which makes its next attempt. */
export function updateCi(state: State, run: Run, outcome: CiOutcome): void {
  const jobs = takeStatuses(state, run.sha, outcome);
  if (jobs === 'none') return;
  if (run.conclusion === 'action_required' && jobs !== 'held') {
    Object.assign(run, { attempt: run.attempt + 1, triggeringActor: 'maintainer' });
  }
  settle(state, run, jobs);
}

/** Jobs that passed are carried into the new attempt, whatever the callback now says of them. */
export function rerunFailedJobs(state: State, run: Run, actor: string): void {
  const passed = jobsOf(state, run).filter((job) => hasPassed(job.conclusion) && job.conclusion !== 'skipped');
  Object.assign(run, { attempt: run.attempt + 1, triggeringActor: actor });
  moveRun(state, run, 'queued');
  if (run.path !== CI_PATH) return;
  const jobs = takeStatuses(state, run.sha, state.ci.answer(run.sha, run.attempt));
  if (jobs === 'none') return;
  settle(state, run, typeof jobs === 'string' ? jobs : [...jobs, ...(passed as JobOutcome[])]);
}

export function addStatus(state: State, sha: string, outcome: StatusOutcome): void {
  const { description = null, creator = 'other-app[bot]', ...status } = outcome;
  state.statuses.push({ id: state.nextId(), sha, ...status, description, creator, createdAt: state.now() });
}

function takeStatuses(state: State, sha: string, outcome: CiOutcome): RunOutcome | 'none' {
  if (typeof outcome === 'string' || Array.isArray(outcome)) return outcome;
  for (const status of outcome.statuses) addStatus(state, sha, status);
  return outcome.jobs ?? 'none';
}

function settle(state: State, run: Run, outcomes: RunOutcome): void {
  if (typeof outcomes === 'string') {
    moveRun(state, run, 'completed', outcomes === 'held' ? 'action_required' : 'failure');
    return;
  }
  putRunJobs(state, run, outcomes);
  const jobs = jobsOf(state, run);
  if (jobs.length === 0) moveRun(state, run, 'queued');
  else if (jobs.some((job) => job.status !== 'completed')) moveRun(state, run, 'in_progress');
  else if (jobs.every((job) => job.conclusion === 'skipped')) moveRun(state, run, 'completed', 'skipped');
  else if (jobs.every((job) => hasPassed(job.conclusion))) moveRun(state, run, 'completed', 'success');
  else moveRun(state, run, 'completed', jobs.some((job) => job.conclusion === 'cancelled') ? 'cancelled' : 'failure');
}
