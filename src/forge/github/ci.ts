import { z } from 'zod';
import type { CiCheck } from '../../core/ci.js';
import { cutEnd } from '../../text/cut.js';
import type { Ci, Code } from '../forge.js';
import { type Api, Body, unless } from './api.js';
import { isWokenBy, skipsDrafts, startsOnPushes } from './triggers.js';

const Progress = z.object({ status: z.string().nullable(), conclusion: z.string().nullable() });

const CheckRun = Progress.extend({
  name: z.string(),
  html_url: z.string().nullable(),
  check_suite: z.object({ id: z.int() }).nullable(),
  output: z.object({ title: Body, summary: Body }),
});

const WorkflowRun = Progress.extend({
  id: z.int(),
  name: Body,
  path: z.string(),
  event: z.string(),
  run_attempt: z.int().default(1),
  check_suite_id: z.int().optional(),
  html_url: z.string(),
  referenced_workflows: z.array(z.object({ path: z.string() })).nullish(),
});
type WorkflowRun = z.infer<typeof WorkflowRun>;

const Status = z.object({
  context: z.string(),
  state: z.string(),
  description: Body,
  target_url: z.string().nullable(),
});

const CheckRuns = z.object({ check_runs: z.array(CheckRun) }).transform((page) => page.check_runs);
const WorkflowRuns = z.object({ workflow_runs: z.array(WorkflowRun) }).transform((page) => page.workflow_runs);
const Statuses = z.object({ statuses: z.array(Status) }).transform((page) => page.statuses);
const Jobs = z.object({ jobs: z.array(z.object({ id: z.int(), name: z.string() })) }).transform((page) => page.jobs);

const Done = z.unknown().transform((): true => true);

const Rules = z.array(
  z.object({
    parameters: z.object({ required_status_checks: z.array(z.object({ context: z.string() })).optional() }).optional(),
  }),
);
const Branch = z.object({
  protection: z.object({ required_status_checks: z.object({ contexts: z.array(z.string()) }).optional() }).optional(),
});

/** Runs started in any other way are not shown on a pull request, and satisfy no required check. */
const CI_EVENTS = [
  'push',
  'pull_request',
  'pull_request_review',
  'pull_request_target',
  'deployment',
  'deployment_status',
];

function stateOf({ status, conclusion }: z.infer<typeof Progress>): CiCheck['state'] {
  if (status !== 'completed') return 'pending';
  if (conclusion === 'success' || conclusion === 'neutral') return 'passed';
  return conclusion === 'skipped' ? 'skipped' : 'failed';
}

const STATUS_STATES: Record<string, CiCheck['state']> = { success: 'passed', pending: 'pending' };

function memoised<T>(read: (key: string) => Promise<T>): (key: string) => Promise<T> {
  const known = new Map<string, Promise<T>>();
  return (key) => {
    const value = known.get(key) ?? read(key);
    known.set(key, value);
    return value;
  };
}

export function githubCi(api: Api, code: Code, ownWorkflow: () => Promise<string | undefined>): Ci {
  const sourceOf = memoised((path) => code.readFile(path));

  // Either list may be closed to this token, which leaves it unknown rather than failing the gate.
  const requiredOn = memoised(async (branch) => {
    const rules = await unless([403, 404], api.list('/rules/branches/{branch}', Rules, { branch }));
    const classic = await unless([403, 404], api.get('/branches/{branch}', Branch, { branch }));
    return [
      ...(rules ?? []).flatMap((rule) => rule.parameters?.required_status_checks?.map(({ context }) => context) ?? []),
      ...(classic?.protection?.required_status_checks?.contexts ?? []),
    ];
  });

  async function checksOfRun(run: WorkflowRun, jobs: z.infer<typeof CheckRun>[], branch: string): Promise<CiCheck[]> {
    const held = run.conclusion === 'action_required';
    const state = held ? 'held' : stateOf(run);
    const own = held || state === 'pending' ? await ownWorkflow() : undefined;
    // Whether a re-run that our own token asked for raises `workflow_run` is undocumented, so it is not relied on.
    const wakesUs = own !== undefined && run.run_attempt === 1 && isWokenBy(await sourceOf(own), run.name, branch);
    const skipped = [run, ...jobs].some((part) => stateOf(part) === 'skipped');
    const source = skipped ? await sourceOf(run.path.replace(/@.*$/, '')) : undefined;
    const origin = {
      id: run.id,
      attempt: run.run_attempt,
      workflow: run.name,
      wakesUs,
      skipsDrafts: skipsDrafts(source),
    };
    const checks = jobs.map((job) => toCheck(job, origin));
    // The run itself stands in for jobs that it has not made yet, or never will.
    if (!checks.some((check) => check.state === state) && (state !== 'passed' || checks.length === 0)) {
      checks.push({ name: run.name, state, url: run.html_url, summary: run.conclusion ?? '', run: origin });
    }
    return checks;
  }

  return {
    async ci({ head, branch, base }, knownRequired) {
      const runs = await api.list('/actions/runs', WorkflowRuns, { head_sha: head });
      const checkRuns = await api.list('/commits/{ref}/check-runs', CheckRuns, { ref: head });
      const statuses = await api.list('/commits/{ref}/status', Statuses, { ref: head });
      const own = await ownWorkflow();
      const isOurs = (run: WorkflowRun): boolean =>
        run.path === own ||
        Boolean(run.referenced_workflows?.some(({ path }) => path.includes('/fix-issue/.github/workflows/')));
      const counts = (run: WorkflowRun): boolean =>
        CI_EVENTS.includes(run.event) &&
        !isOurs(run) &&
        !runs.some((newer) => newer.path === run.path && newer.event === run.event && newer.id > run.id);

      const checks: CiCheck[] = [];
      for (const run of runs.filter(counts)) {
        const jobs = checkRuns.filter((job) => job.check_suite?.id === run.check_suite_id);
        checks.push(...(await checksOfRun(run, jobs, branch)));
      }
      for (const check of checkRuns) {
        if (!runs.some((run) => run.check_suite_id === check.check_suite?.id)) checks.push(toCheck(check, null));
      }
      for (const { context, state, description, target_url } of statuses) {
        checks.push({
          name: context,
          state: STATUS_STATES[state] ?? 'failed',
          url: target_url,
          summary: description,
          run: null,
        });
      }
      // The review workflow's check may be a required one, and that is not CI to wait for.
      const ourChecks = checkRuns.filter((job) =>
        runs.some((run) => isOurs(run) && run.check_suite_id === job.check_suite?.id),
      );
      const required = knownRequired?.(checks) ?? (await requiredOn(base));
      return { checks, required: required.filter((name) => !ourChecks.some((job) => job.name === name)) };
    },
    async hearsPushes(base) {
      const own = await ownWorkflow();
      return own !== undefined && startsOnPushes(await sourceOf(own), base);
    },
    async rerunFailedJobs(run) {
      const begun = async (): Promise<true | undefined> =>
        (await api.get('/actions/runs/{run_id}', WorkflowRun, { run_id: run })).run_attempt > 1 || undefined;
      const asking = api.create('/actions/runs/{run_id}/rerun-failed-jobs', Done, { run_id: run }, begun);
      return (await unless([403, 409, 422], asking)) ?? false;
    },
    async saveLog({ name, run }, file) {
      const jobs = await unless([404], api.list('/actions/runs/{run_id}/jobs', Jobs, { run_id: run }));
      const job = jobs?.find((candidate) => candidate.name === name);
      if (!job) return false;
      const saving = api.download('/actions/jobs/{job_id}/logs', { job_id: job.id }, file).then(() => true);
      return (await unless([404, 410], saving)) ?? false;
    },
  };
}

function toCheck(check: z.infer<typeof CheckRun>, run: CiCheck['run']): CiCheck {
  const summary = cutEnd(`${check.output.title}\n${check.output.summary}`.trim(), 2000);
  return { name: check.name, state: stateOf(check), url: check.html_url, summary, run };
}
