// Runs a workflow of the test double's repository under act, with this product behind its `uses:`.
import { mkdtempSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parse } from 'yaml';
import type { GitHub, Run, WebhookEvent } from '../github/index.ts';
import { readActLog } from './act-log.ts';
import { runAct } from './act-process.ts';
import { type BeforeJob, openJobDesk, PLACEHOLDER_TOKEN } from './job-desk.ts';
import { type JobDefinition, listJobs } from './jobs.ts';
import { matchesTriggers } from './triggers.ts';

const DEFAULT_WORKFLOW = '.github/workflows/fix-issue.yml';
const PRODUCT = fileURLToPath(new URL('../../..', import.meta.url));

export interface RunOptions {
  github: GitHub;
  /** A dispatch's event names the run that it queued. */
  event: WebhookEvent & { runId?: number };
  /** The event's sender, by default. */
  actor?: string;
  secrets?: Record<string, string>;
  env?: Record<string, string>;
  /** The caller's path on the default branch. */
  workflow?: string;
  /** To re-run all jobs of an earlier run, give its id and the next attempt. */
  runId?: number;
  attempt?: number;
  beforeJob?: BeforeJob;
  /** Variables for the actions of those jobs that have `id-token: write`. */
  oidc?: Record<string, string>;
  /** The folder to stand for this product. */
  product?: string;
  /** Folders that stand for other actions, by their `uses`. */
  actions?: Record<string, string>;
}

export type RunResult = Awaited<ReturnType<typeof runWorkflow>>;

function readCaller({ github, workflow = DEFAULT_WORKFLOW }: Pick<RunOptions, 'github' | 'workflow'>): string {
  const text = github.readFile(workflow);
  if (text === undefined) throw new Error(`The test double's default branch has no ${workflow}`);
  return text;
}

/** Whether GitHub would start a run at all, going by the caller's `on:`. */
export function isTriggered(options: Pick<RunOptions, 'github' | 'event' | 'workflow'>): boolean {
  return matchesTriggers(parse(readCaller(options)).on, options.event);
}

export async function runWorkflow(options: RunOptions) {
  const { github, event, workflow: path = DEFAULT_WORKFLOW, product = PRODUCT } = options;
  if (!isTriggered(options)) throw new Error(`${path} does not listen for ${event.name} ${event.payload.action ?? ''}`);
  const workflow = parse(readCaller(options));
  const definitions = listJobs(workflow, product);
  const head = event.payload.pull_request?.head;
  const id = options.runId ?? event.runId;
  const run = github.startRun({
    ...(id && { id }),
    ...(head && { sha: head.sha, branch: head.ref }),
    name: workflow.name ?? path,
    path,
    event: event.name,
    actor: options.actor ?? event.payload.sender.login,
    attempt: options.attempt ?? 1,
  });

  const excess = definitions.find((job) => job.excess)?.excess;
  const { output, exitCode } = excess ? { output: excess, exitCode: 1 } : await perform(run, definitions, options);
  const outcome = readActLog(output, definitions, product);
  const failed = exitCode !== 0 || Object.values(outcome.jobs).includes('failure');
  const conclusion = run.conclusion ?? (excess ? 'startup_failure' : failed ? 'failure' : 'success');
  const jobs = excess ? [] : Object.entries(outcome.jobs).map(([name, result]) => ({ name, conclusion: result }));
  github.finishRun(run.id, conclusion, jobs);
  return { runId: run.id, conclusion, exitCode, ...outcome };
}

/** Runs each dispatch that is still queued, and those that they make in turn. */
export async function followDispatches(options: Omit<RunOptions, 'event'> & { limit?: number }) {
  const { github, limit = 12 } = options;
  const results: RunResult[] = [];
  for (;;) {
    const queued = github.runs.filter(({ status }) => status === 'queued').map(({ id }) => id);
    const next = github.dispatches.find(({ runId }) => queued.includes(runId));
    if (!next) return results;
    if (results.length === limit) throw new Error(`The workflow was still dispatching after ${limit} runs`);
    const own = { event: github.dispatchEvent(next), workflow: next.workflow, actor: next.actor };
    results.push(await runWorkflow({ ...options, ...own, runId: next.runId, attempt: 1 }));
  }
}

async function perform(run: Run, jobs: JobDefinition[], options: RunOptions) {
  const { github, event, beforeJob, product = PRODUCT } = options;
  const folder = mkdtempSync(join(github.folder, 'run-'));
  const desk = await openJobDesk({ github, runId: run.id, jobs, beforeJob, oidc: options.oidc });
  const cancellation = new AbortController();
  const unhook = github.afterRequest(() => {
    if (run.conclusion === 'cancelled') cancellation.abort();
  });
  const { ACTIONS_RESULTS_URL, ...whereabouts } = github.env;
  const pull = event.payload.pull_request;
  const env = {
    ...whereabouts,
    GITHUB_RUN_ID: String(run.id),
    GITHUB_RUN_ATTEMPT: String(run.attempt),
    GITHUB_REF: pull ? `refs/pull/${pull.number}/merge` : `refs/heads/${run.branch}`,
    SHA_REF: pull ? writeMergeRef(github, pull.number) : run.sha,
    GITHUB_WORKFLOW_REF: `${github.fullName}/${run.path}@refs/heads/${run.branch}`,
    JOB_DESK_URL: desk.url,
    ...options.env,
  };
  const secrets = { ...options.secrets, GITHUB_TOKEN: PLACEHOLDER_TOKEN };
  try {
    const launch = { folder, product, caller: readCaller(options), event, actor: run.actor, env, secrets };
    return await runAct({ ...launch, actions: options.actions, cancelled: cancellation.signal });
  } finally {
    unhook();
    rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
    desk.close();
  }
}

/** A pull request's events run on its trial merge into the base. */
function writeMergeRef(github: GitHub, number: number): string {
  const { base, headSha } = github.pull(number);
  const parents = [github.head(base) as string, headSha];
  const tree = github.git.mergeTree(base, headSha);
  const sha = tree ? github.git.writeCommit({ tree, parents, user: 'GitHub', message: `Merge ${headSha}` }) : headSha;
  github.git.run(['update-ref', `refs/pull/${number}/merge`, sha]);
  return sha;
}
