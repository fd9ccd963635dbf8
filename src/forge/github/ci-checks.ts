// Turns GitHub's workflow runs, check runs and statuses for one commit into one list of checks.
import { z } from 'zod';
import { isNamedAsDeployment, matchesJob, type Purpose, purposeByName } from '../../core/ci/check-names.js';
import type { WorkflowOutline } from '../../core/ci/expected-ci.js';
import { certainJobFor, jobFor } from '../../core/ci/job-outline.js';
import type { CiCheck, CiRun } from '../../core/ci/verdict.js';
import { cutEnd } from '../../text/cut.js';
import { Body, User } from './api.js';
import { OUR_WORKFLOWS } from './workflow-jobs.js';

const RunStatus = z.object({ status: z.string().nullable(), conclusion: z.string().nullable() });

export const CheckRun = RunStatus.extend({
  name: z.string(),
  html_url: z.string().nullable(),
  check_suite: z.object({ id: z.int() }).nullable(),
  app: z.object({ slug: z.string().optional() }).nullish(),
  output: z.object({ title: Body, summary: Body }),
});
type CheckRun = z.infer<typeof CheckRun>;

export const WorkflowRun = RunStatus.extend({
  id: z.int(),
  name: Body,
  path: z.string().transform((path) => path.replace(/@.*$/, '')),
  event: z.string(),
  head_branch: z.string().nullish(),
  actor: User.optional(),
  run_attempt: z.int().default(1),
  check_suite_id: z.int().optional(),
  html_url: z.string(),
  referenced_workflows: z.array(z.object({ path: z.string() })).nullish(),
});
export type WorkflowRun = z.infer<typeof WorkflowRun>;

const Status = z.object({
  context: z.string(),
  state: z.string(),
  description: Body,
  target_url: z.string().nullable(),
});

export const CheckRuns = z.object({ check_runs: z.array(CheckRun) }).transform((page) => page.check_runs);
export const Statuses = z.object({ statuses: z.array(Status) }).transform((page) => page.statuses);

/** What GitHub reports for one commit. */
export interface CiReports {
  runs: WorkflowRun[];
  checkRuns: CheckRun[];
  statuses: z.infer<typeof Status>[];
}

/** What the repository's files and settings say about its CI. */
export interface RepositoryCi {
  workflows: WorkflowOutline[];
  required: string[];
  /** The path of the workflow that is running now. */
  caller: string | undefined;
  /** Whether the end of that workflow starts ours. */
  wakesUs(workflow: string): boolean;
}

export const PUSH_EVENTS = ['push', 'pull_request', 'pull_request_target'];
/**
 * Events whose jobs show on a pull request and can be required, though no push starts them. Jobs of any other event are
 * ignored.
 */
const LATER_EVENTS = ['pull_request_review', 'deployment', 'deployment_status'];
const CODE_SCANNING = 'dynamic/github-code-scanning/';
/** Recognises our jobs by name, when the workflow file does not show which job calls us. */
const OUR_JOB = / \/ (route|plan|approve|implement|validate|publish|review|finalize|check)$/;

const CONCLUSIONS: Record<string, CiCheck['state']> = { success: 'passed', neutral: 'neutral', skipped: 'skipped' };
const STATUS_STATES: Record<string, CiCheck['state']> = { success: 'passed', pending: 'pending' };

function stateOf({ status, conclusion }: z.infer<typeof RunStatus>): CiCheck['state'] {
  return status === 'completed' ? (CONCLUSIONS[conclusion ?? ''] ?? 'failed') : 'pending';
}

function toCheck(check: CheckRun, run: CiRun | null, purpose: Purpose | undefined): CiCheck {
  const summary = cutEnd(`${check.output.title}\n${check.output.summary}`.trim(), 2000);
  return { name: check.name, state: stateOf(check), url: check.html_url, summary, run, purpose };
}

/**
 * A run's jobs. `whole` holds a check for the run itself, if it stands for jobs that have not been created yet or never
 * will be.
 */
interface RunChecks {
  jobs: CiCheck[];
  whole: CiCheck[];
}

function checksOfRun(run: WorkflowRun, all: CheckRun[], repository: RepositoryCi): RunChecks {
  const file = repository.workflows.find(({ path }) => path === run.path);
  const outline = file?.jobs ?? [];
  const fileShowsOurJobs = outline.some(({ ours }) => ours);
  if (run.path === repository.caller && !fileShowsOurJobs) return { jobs: [], whole: [] };
  const callsUs =
    fileShowsOurJobs || Boolean(run.referenced_workflows?.some(({ path }) => path.includes(OUR_WORKFLOWS)));
  const others = all.filter(
    ({ name }) => !(fileShowsOurJobs ? jobFor(name, outline)?.ours : callsUs && OUR_JOB.test(name)),
  );

  // Prefer the name in the file: `run-name` can replace the run's name, and `workflow_run` uses the file's.
  const workflow = file?.name ?? run.name;
  const origin = {
    ...{ id: run.id, attempt: run.run_attempt, workflow, path: run.path },
    wakesUs: repository.wakesUs(workflow),
  };
  const eventPurpose = run.event === 'dynamic' ? 'scan' : LATER_EVENTS.includes(run.event) ? 'deployment' : undefined;
  const jobs = others.map((job) => {
    const { chore, filtered, skipsDrafts } = jobFor(job.name, outline) ?? {};
    // `waiting` means that the job needs an environment's approval, which a deployment may wait days for.
    const atGate = job.status === 'waiting' && isNamedAsDeployment(job.name);
    const purpose = eventPurpose ?? (atGate ? 'deployment' : chore ? 'chore' : undefined);
    return { ...toCheck(job, origin, purpose), filtered, skipsDrafts };
  });

  const state = stateOfRun(run, all);
  // Our own jobs must not make a run look unfinished or failed. They may even be waiting for us.
  const missingJobs = outline.filter(
    ({ name, ours, needsOurs }) => !ours && !needsOurs && !others.some((job) => matchesJob(name, job.name)),
  );
  const hasOnlyOurJobs = callsUs && (missingJobs.length === 0 || (state !== 'pending' && others.length < all.length));
  const isShown = jobs.some((job) => job.state === state) || (state === 'passed' && jobs.length > 0);
  if (hasOnlyOurJobs || isShown) return { jobs, whole: [] };
  const isChore = outline.length > 0 && outline.every(({ chore, ours }) => chore || ours);
  const whole: CiCheck = {
    ...{ name: workflow, state, url: run.html_url, summary: run.conclusion ?? '', run: origin },
    purpose: eventPurpose ?? (isChore ? 'chore' : undefined),
    skipsDrafts: outline.some(({ skipsDrafts }) => skipsDrafts),
    cause: state === 'not-started' ? 'no-jobs' : undefined,
  };
  return { jobs, whole: [whole] };
}

function stateOfRun(run: WorkflowRun, jobs: CheckRun[]): CiCheck['state'] {
  if (run.conclusion === 'action_required') return 'held';
  const failedAtOnce = run.conclusion === 'startup_failure' || (run.conclusion === 'failure' && jobs.length === 0);
  return failedAtOnce ? 'not-started' : stateOf(run);
}

/**
 * Merges two runs of one workflow on a commit, such as after a label. The later run replaces only the jobs that it
 * really ran, and a job that it skipped keeps its earlier result.
 */
function mergeRuns(earlier: RunChecks, later: RunChecks): RunChecks {
  const hasRun = ({ state }: CiCheck): boolean => state !== 'skipped';
  const [ran, skipped] = [later.jobs.filter(hasRun), later.jobs.filter((job) => !hasRun(job))];
  const isIdle = ran.length === 0 && !later.whole.some(hasRun);
  // A matrix job that is skipped or cancelled early reports under its bare name.
  const isRunAgain = (job: CiCheck): boolean => ran.some(({ name }) => matchesJob(job.name, name));
  const kept = isIdle || skipped.length > 0 ? earlier.jobs.filter((job) => hasRun(job) && !isRunAgain(job)) : [];
  const whole = isIdle ? earlier.whole.filter(hasRun) : [];
  if (isIdle && kept.length + whole.length > 0) return earlier;
  const stillSkipped = skipped.filter((job) => !kept.some(({ name }) => matchesJob(job.name, name)));
  // An earlier run that is still in progress may yet run what this one skipped.
  const inProgress = stillSkipped.length > 0 ? earlier.whole.filter(({ state }) => state === 'pending') : [];
  return { jobs: [...kept, ...ran, ...stillSkipped], whole: [...inProgress, ...later.whole] };
}

export function checksOf({ runs, checkRuns, statuses }: CiReports, repository: RepositoryCi): CiCheck[] {
  const byWorkflow = new Map<string, RunChecks>();
  for (const run of runs.toSorted((a, b) => a.id - b.id)) {
    const jobs = checkRuns.filter((job) => job.check_suite?.id === run.check_suite_id);
    // GitHub's own `dynamic` runs also include Copilot's and Dependabot's work, which is not CI.
    const isRequired = jobs.some(({ name }) => repository.required.includes(name));
    const isScan = run.event === 'dynamic' && (run.path.startsWith(CODE_SCANNING) || isRequired);
    if (!isScan && ![...PUSH_EVENTS, ...LATER_EVENTS].includes(run.event)) continue;
    // Several of GitHub's scans share one path.
    const key = `${run.event} ${run.path} ${isScan ? run.name : ''}`;
    const [earlier, later] = [byWorkflow.get(key), checksOfRun(run, jobs, repository)];
    byWorkflow.set(key, earlier ? mergeRuns(earlier, later) : later);
  }
  const external = checkRuns.filter((check) => !runs.some((run) => run.check_suite_id === check.check_suite?.id));
  return [
    ...[...byWorkflow.values()].flatMap(({ jobs, whole }) => [...jobs, ...whole]),
    ...external.map((check) => toCheck(check, null, purposeByName(check.name, check.app?.slug))),
    ...statuses.map(({ context: name, state, description: summary, target_url: url }) => ({
      ...{ name, url, summary, run: null, purpose: purposeByName(name) },
      state: STATUS_STATES[state] ?? 'failed',
    })),
  ];
}

/** The required checks without our own. The review workflow's check may be required, but is not CI to wait for. */
export function requiredWithoutOurs(
  { required, workflows, caller }: RepositoryCi,
  reported: CiReports,
  checks: CiCheck[],
): string[] {
  const jobs = workflows.flatMap((workflow) => workflow.jobs);
  const ourRuns = reported.runs.filter(
    (run) => run.path === caller || run.referenced_workflows?.some(({ path }) => path.includes(OUR_WORKFLOWS)),
  );
  const wasLeftOut = (name: string): boolean =>
    !checks.some((check) => check.name === name) &&
    reported.checkRuns.some(
      (job) =>
        job.name === name &&
        ourRuns.some((run) => run.check_suite_id === job.check_suite?.id && PUSH_EVENTS.includes(run.event)),
    );
  // A job that calls us reports only as `job / check`, so its bare name is somebody else's check.
  const isOurs = (name: string): boolean => name.includes(' / ') && certainJobFor(name, jobs)?.ours === true;
  return required.filter((name) => !isOurs(name) && !wasLeftOut(name));
}
