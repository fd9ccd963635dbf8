import { posix } from 'node:path';
import { z } from 'zod';
import { jobFor } from '../../core/ci/job-outline.js';
import { ObjectId } from '../../core/digest.js';
import type { WorkflowRun } from '../../core/failed-run/rules.js';
import type { CiRuns } from '../ci-runs.js';
import type { Code } from '../code.js';
import { type Api, ignoreStatus } from './api.js';
import { callerIn } from './caller-workflow.js';
import { WorkflowRun as RunReply } from './ci-checks.js';
import { readWorkflow } from './workflow-file.js';
import { OUR_WORKFLOWS, outlineJobs } from './workflow-jobs.js';

const Run = RunReply.extend({
  workflow_id: z.int(),
  head_sha: ObjectId,
  repository: z.object({ id: z.int() }),
  // Null once a fork has been deleted.
  head_repository: z.object({ id: z.int() }).nullish(),
});
type Run = z.infer<typeof Run>;
const Runs = z.object({ workflow_runs: z.array(Run) });

const Ended = z.object({ name: z.string(), conclusion: z.string().nullable() });
const Job = Ended.extend({
  id: z.int(),
  html_url: z.string().nullable(),
  run_attempt: z.int().default(1),
  steps: z.array(Ended).default([]),
});
const Jobs = z.object({ jobs: z.array(Job) }).transform((page) => page.jobs);

const Compared = z.object({
  total_commits: z.int(),
  commits: z.array(z.object({ sha: ObjectId, commit: z.object({ message: z.string() }) })),
});

const hasFailed = ({ conclusion }: { conclusion: string | null }): boolean =>
  ['failure', 'timed_out', 'startup_failure'].includes(conclusion ?? '');

function stateOf(run: Run): WorkflowRun['state'] {
  if (run.status !== 'completed' || run.conclusion === 'action_required') return 'unfinished';
  return run.conclusion === 'success' ? 'passed' : hasFailed(run) ? 'failed' : 'abandoned';
}

/** A fork's branch can have the name of ours, so the name shows nothing. */
function originOf({ event, repository, head_repository }: Run): WorkflowRun['origin'] {
  if (head_repository?.id !== repository.id) return 'fork';
  return event.startsWith('pull_request') || event === 'merge_group' ? 'pull' : 'branch';
}

export function githubCiRuns(api: Api, code: Code): CiRuns {
  return {
    async read(id) {
      const run = await ignoreStatus([404], api.get('/actions/runs/{run_id}', Run, { run_id: id }));
      if (!run) return undefined;
      const jobs = await api.list('/actions/runs/{run_id}/jobs', Jobs, { run_id: id, filter: 'all' });
      const text = await code.readFile(run.path);
      const file = text === undefined ? undefined : readWorkflow(run.path, text);
      const outline = file ? outlineJobs(file, { all: [file], isCaller: callerIn(file) !== undefined }) : [];
      const callsUs = run.referenced_workflows?.some(({ path }) => path.includes(OUR_WORKFLOWS)) ?? false;
      const isOurs = (name: string): boolean =>
        outline.some(({ ours }) => ours) ? (jobFor(name, outline)?.ours ?? false) : callsUs;
      return {
        run: {
          id,
          url: run.html_url,
          attempt: run.run_attempt,
          // The run's own name may be a `run-name`, which differs from run to run.
          workflow: { id: run.workflow_id, name: file?.name ?? posix.basename(run.path), path: run.path },
          event: run.event,
          branch: run.head_branch ?? '',
          head: run.head_sha,
          state: stateOf(run),
          origin: originOf(run),
        },
        jobs: jobs.map((job) => ({
          id: job.id,
          name: job.name,
          url: job.html_url,
          attempt: job.run_attempt,
          failed: hasFailed(job),
          steps: job.steps.filter(hasFailed).map(({ name }) => name),
          ours: isOurs(job.name),
        })),
      };
    },
    async findNewestGreen({ workflow, branch, event }) {
      const query = { workflow_id: workflow.id, branch, event, status: 'success', per_page: 1 };
      const [green] = (await api.get('/actions/workflows/{workflow_id}/runs', Runs, query)).workflow_runs;
      return green && { id: green.id, url: green.html_url, head: green.head_sha };
    },
    async saveJobLog(job, file) {
      const download = api.download('/actions/jobs/{job_id}/logs', { job_id: job }, file).then(() => true);
      return (await ignoreStatus([404, 410], download)) ?? false;
    },
    async listCommits(from, to) {
      const compared = await ignoreStatus(
        [404, 422],
        api.get('/compare/{basehead}', Compared, { basehead: `${from}...${to}` }),
      );
      return (
        compared && {
          total: compared.total_commits,
          commits: compared.commits.map(({ sha, commit }) => ({
            sha,
            subject: commit.message.split('\n', 1)[0] ?? '',
          })),
        }
      );
    },
  };
}
