import { z } from 'zod';
import type { ExpectedCi } from '../../core/ci/expected-ci.js';
import type { Ci } from '../ci.js';
import type { Code } from '../code.js';
import { type Api, ignoreStatus } from './api.js';
import { CheckRuns, checksOf, requiredWithoutOurs, Statuses, WorkflowRun } from './ci-checks.js';
import { githubCiRuns } from './ci-runs.js';
import { type CiSetup, readCiSetup } from './ci-setup.js';
import type { OwnWorkflow } from './engine.js';
import { outlinesOf, readExpectedCi } from './expected-ci.js';
import { ACTIONS_BOT } from './issues.js';
import { isWokenBy } from './triggers.js';

const WorkflowRuns = z.object({ workflow_runs: z.array(WorkflowRun) }).transform((page) => page.workflow_runs);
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

/** Returns a memoizer that reads once per key, so that polling repeats only the requests whose answers can change. */
function memoizer<T>(): (key: string, read: () => Promise<T>) => Promise<T> {
  const known = new Map<string, T>();
  return async (key, read) => {
    if (!known.has(key)) known.set(key, await read());
    return known.get(key) as T;
  };
}

export function githubCi(api: Api, code: Code, workflow: OwnWorkflow): Ci {
  const requirements = memoizer<string[]>();
  const [setups, expectations] = [memoizer<CiSetup>(), memoizer<ExpectedCi>()];

  // The token may not be allowed to read either list. That list then counts as empty, instead of failing the read.
  async function readRequired(branch: string): Promise<string[]> {
    const rules = await ignoreStatus([403, 404], api.list('/rules/branches/{branch}', Rules, { branch }));
    const classic = await ignoreStatus([403, 404], api.get('/branches/{branch}', Branch, { branch }));
    return [
      ...(rules ?? []).flatMap((rule) => rule.parameters?.required_status_checks?.map(({ context }) => context) ?? []),
      ...(classic?.protection?.required_status_checks?.contexts ?? []),
    ];
  }

  return {
    runs: githubCiRuns(api, code),
    async read(commit, { pull } = {}) {
      const { head, branch, base } = commit;
      const runs = await api.list('/actions/runs', WorkflowRuns, { head_sha: head });
      const checkRuns = await api.list('/commits/{ref}/check-runs', CheckRuns, { ref: head });
      const statuses = await api.list('/commits/{ref}/status', Statuses, { ref: head });
      const reported = { runs, checkRuns, statuses };
      const caller = await workflow.readPath();
      const key = `${head} ${base} ${pull?.number}`;
      const setup = (): Promise<CiSetup> => setups(key, () => readCiSetup(api, { head, base, pull }));
      const readExpected = async (): Promise<ExpectedCi> =>
        readExpectedCi(api, code, commit, {
          setup: await setup(),
          outlines: outlinesOf(await setup(), caller),
          runs,
          byWorkflowToken: pull?.author.login === ACTIONS_BOT || pull?.pushedByWorkflowToken === true,
        });
      const expected = pull && (await expectations(key, readExpected));

      const isInProgress = runs.some(
        ({ status, conclusion }) => status !== 'completed' || conclusion === 'action_required',
      );
      const callerText = isInProgress ? await workflow.readText() : undefined;
      const repository = {
        workflows: expected?.workflows ?? outlinesOf(await setup(), caller),
        required: await requirements(base, () => readRequired(base)),
        caller,
        wakesUs: (name: string) => callerText !== undefined && isWokenBy(callerText, name, branch),
      };
      const checks = checksOf(reported, repository);
      return { checks, required: requiredWithoutOurs(repository, reported, checks), expected };
    },
    async rerunFailedJobs(run, attempt) {
      const hasRestarted = async (): Promise<true | undefined> =>
        (await api.get('/actions/runs/{run_id}', WorkflowRun, { run_id: run })).run_attempt > attempt || undefined;
      const request = api.create('/actions/runs/{run_id}/rerun-failed-jobs', Done, { run_id: run }, hasRestarted);
      return (await ignoreStatus([403, 409, 422], request)) ?? false;
    },
    async saveLog({ name, run }, file) {
      const jobs = await ignoreStatus([404], api.list('/actions/runs/{run_id}/jobs', Jobs, { run_id: run }));
      const job = jobs?.find((candidate) => candidate.name === name);
      if (!job) return false;
      const download = api.download('/actions/jobs/{job_id}/logs', { job_id: job.id }, file).then(() => true);
      return (await ignoreStatus([404, 410], download)) ?? false;
    },
  };
}
