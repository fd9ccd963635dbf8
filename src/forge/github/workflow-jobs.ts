// Works out from a workflow file which checks it will report, and what each of them is for.
import { purposeByName } from '../../core/ci/check-names.js';
import type { JobOutline } from '../../core/ci/job-outline.js';
import { callerIn } from './caller-workflow.js';
import type { Workflow, WorkflowJob } from './workflow-file.js';

export const OUR_WORKFLOWS = '/fix-issue/.github/workflows/';
const OUR_ACTION = /^[\w-]+\/fix-issue(@|\/actions\/)/;
const PIPELINE_ACTION = /^[\w-]+\/fix-issue(@|\/actions\/(route|finalize-pr|review-check)@)/;
const CHECKOUT = /^[\w-]+\/checkout(-action)?@/;
const FILTER_ACTION = /paths-filter|changed-files|skip-duplicate/i;
const CHORE_ACTION =
  /label|github-script|fetch-metadata|dependency-review|harden-runner|alls-green|commitlint|changelog|semantic-pull|claude-code|gitleaks/i;
const PULL_TEXT = /pull_request\.(title|body|labels|milestone)/;
const TESTING = /test|spec|lint|check|verify|\b(tox|nox)\b/i;
const CODEQL = /^github\/codeql-action\/analyze@/;
/** GitHub's limit, which also ends a cycle of calls. */
const MAX_DEPTH = 10;

/** A job such as "all green", which also passes if the jobs that it summarises were skipped. */
function isSummary({ needs, if: condition = '', steps }: WorkflowJob): boolean {
  const looksAtOthers = /always\(\)|cancelled\(\)/.test(condition) || steps.some(({ run }) => run?.includes('needs.'));
  return needs !== undefined && looksAtOthers && steps.length > 0 && steps.every(({ uses }) => !uses);
}

/** A job that lists the changed files, and whose outputs decide whether other jobs run. */
function isFilter(id: string, { steps }: WorkflowJob, { jobs }: Workflow): boolean {
  const listsFiles = steps.some(
    ({ uses = '', run = '' }) => FILTER_ACTION.test(uses) || /\bgit diff\b.*--(name-only|quiet)/.test(run),
  );
  return listsFiles && Object.values(jobs).some((other) => other.if?.includes(`needs.${id}.outputs`));
}

/** A job such as "deploy preview", unless it also runs tests. */
function isDeployment(name: string, { steps }: WorkflowJob): boolean {
  return purposeByName(name) === 'deployment' && !steps.some(({ run = '' }) => TESTING.test(run));
}

/** A job that runs only for an update bot's pull requests, or only after the merge. */
function isForOtherPulls({ if: condition = '' }: WorkflowJob): boolean {
  return (
    !/\|\||!/.test(condition) &&
    /== *'(dependabot|renovate)\[bot\]'|pull_request\.merged(?! *== *false)/.test(condition)
  );
}

/** Whether the job's steps do something other than test the change. */
function hasChoreSteps({ steps, env }: WorkflowJob, { on }: Workflow): boolean {
  if (steps.some(({ uses }) => CODEQL.test(uses ?? ''))) return true;
  const work = steps.filter(({ uses }) => !CHECKOUT.test(uses ?? ''));
  // Under `pull_request_target`, a checkout without a `ref` is of the base.
  const getsBase = Boolean(on.pull_request_target) && !on.pull_request && !on.push;
  const hasCode = steps.some((step) => !work.includes(step) && (!getsBase || step.with.ref !== undefined));
  if (!hasCode && PULL_TEXT.test(JSON.stringify([env, steps]))) return true;
  // An action cannot test code that was not checked out, except Docker's actions, which fetch it themselves.
  const isChoreAction = (uses: string): boolean =>
    CHORE_ACTION.test(uses) ||
    FILTER_ACTION.test(uses) ||
    (OUR_ACTION.test(uses) ? !uses.includes('/validate@') : !hasCode && !/^docker/.test(uses));
  return work.length > 0 && work.every(({ uses, run = '' }) => (uses ? isChoreAction(uses) : /^\s*gh /.test(run)));
}

function isChore(id: string, name: string, job: WorkflowJob, workflow: Workflow): boolean {
  return (
    purposeByName(name) === 'chore' ||
    isSummary(job) ||
    isFilter(id, job, workflow) ||
    isDeployment(name, job) ||
    isForOtherPulls(job) ||
    hasChoreSteps(job, workflow)
  );
}

const readsOutputs = (job: WorkflowJob): boolean => /needs\.[\w-]+\.outputs/.test(job.if ?? '');

/** A job is skipped along with those that it needs, and an output that it reads may carry the draft state. */
function skipsDrafts(job: WorkflowJob, workflow: Workflow): boolean {
  return [job, ...neededBy(job, workflow)].some(
    (each) => /draft/i.test(each.if ?? '') || (readsOutputs(each) && workflow.text.includes('pull_request.draft')),
  );
}

interface OutlineOptions {
  /** The repository's workflows, for those that are called by path. */
  all: Workflow[];
  /** Whether this is the calling workflow. If so, any job that uses one of our actions is part of the pipeline. */
  isCaller: boolean;
}

export function outlineJobs(workflow: Workflow, { all, isCaller }: OutlineOptions, depth = 1): JobOutline[] {
  const ourAction = isCaller ? OUR_ACTION : PIPELINE_ACTION;
  const isOurs = (job: WorkflowJob): boolean =>
    Boolean(job.uses?.includes(OUR_WORKFLOWS)) ||
    job.steps.some(({ uses }) => ourAction.test(uses ?? '')) ||
    (isCaller && callerIn({ ...workflow, jobs: { job } }) !== undefined);

  return Object.entries(workflow.jobs).flatMap(([id, job]) => {
    const name = (job.name ?? id).replace(/\$\{\{.*?\}\}/gs, '*').trim();
    const callee = depth < MAX_DEPTH && all.find(({ path }) => job.uses?.replace(/^[.$]\//, '') === path);
    const inner = callee ? outlineJobs(callee, { all, isCaller }, depth + 1) : [];
    const allInner = (kind: 'ours' | 'chore'): boolean => inner.length > 0 && inner.every((each) => each[kind]);
    const outer = {
      name,
      ours: isOurs(job) || allInner('ours'),
      needsOurs: neededBy(job, workflow).some(isOurs),
      chore: isChore(id, name, job, workflow) || allInner('chore'),
      filtered: readsOutputs(job),
      skipsDrafts: skipsDrafts(job, workflow),
    };
    const nested = inner.map((each) => ({
      ...each,
      name: `${name} / ${each.name}`,
      needsOurs: each.needsOurs || outer.needsOurs,
      skipsDrafts: each.skipsDrafts || outer.skipsDrafts,
    }));
    return [outer, ...nested];
  });
}

/** The jobs that this one needs, directly or through other jobs. */
function neededBy(job: WorkflowJob, { jobs }: Workflow): WorkflowJob[] {
  const ids = new Set(job.needs);
  for (const id of ids) for (const further of jobs[id]?.needs ?? []) ids.add(further);
  return [...ids].flatMap((id) => jobs[id] ?? []);
}
