import { z } from 'zod';
import {
  type ExpectedCi,
  usualOutsideChecks,
  type WorkflowOutline,
  type WorkflowStart,
} from '../../core/ci/expected-ci.js';
import type { CiCommit, Code } from '../forge.js';
import { type Api, unless } from './api.js';
import { PUSH_EVENTS, type WorkflowRun } from './ci-checks.js';
import type { CiSetup } from './ci-setup.js';
import { ACTIONS_BOT } from './issues.js';
import { outlineJobs } from './workflow-jobs.js';
import { type ChangedFiles, type Push, startOf } from './workflow-start.js';

/** Reads which CI is expected on a head. A request is made only for a workflow that has no run. */

/** A comparison, and one page of a commit, list no more. */
const MAX_FILES = 300;

const Changed = z
  .object({ files: z.array(z.object({ filename: z.string(), previous_filename: z.string().optional() })).default([]) })
  .transform(
    ({ files }): ChangedFiles => ({
      paths: files.map(({ filename }) => filename),
      formerPaths: files.flatMap(({ previous_filename }) => previous_filename ?? []),
      complete: files.length < MAX_FILES,
    }),
  );

const Workflows = z
  .object({ workflows: z.array(z.object({ path: z.string(), state: z.string() })) })
  .transform(({ workflows }) => workflows);

export function outlinesOf({ workflows }: CiSetup, caller: string | undefined): WorkflowOutline[] {
  const all = [...workflows.values()].flatMap(({ head, base }) => head ?? base ?? []);
  return all.map((workflow) => {
    const { path, name } = workflow;
    const jobs = outlineJobs(workflow, { all, isCaller: path === caller });
    // Under a name that we do not know, any job of the workflow that runs us may be ours.
    const allOurs = path === caller && !jobs.some(({ ours }) => ours);
    return { path, name, jobs: allOurs ? jobs.map((job) => ({ ...job, ours: true })) : jobs };
  });
}

/** The runs on the head show who pushed, where there are any that only one kind of token can cause. */
function isByWorkflowToken(runs: WorkflowRun[], { branch }: CiCommit, assumed: boolean): boolean {
  if (runs.some(({ event, head_branch }) => event === 'push' && head_branch === branch)) return false;
  return assumed || runs.some(({ event, actor }) => event === 'pull_request' && actor?.login === ACTIONS_BOT);
}

interface Known {
  setup: CiSetup;
  outlines: WorkflowOutline[];
  runs: WorkflowRun[];
  /** What is known of the push without looking at its runs. */
  byWorkflowToken: boolean;
}

export async function readExpectedCi(api: Api, code: Code, commit: CiCommit, known: Known): Promise<ExpectedCi> {
  const { setup, outlines, runs } = known;
  const { head, base, branch } = commit;
  const hasRun = (path: string): boolean => runs.some((run) => run.path === path && PUSH_EVENTS.includes(run.event));
  const idle = [...setup.workflows].filter(
    ([path]) => !hasRun(path) && outlines.some((one) => one.path === path && one.jobs.some(({ ours }) => !ours)),
  );
  const push: Push = {
    base,
    branch,
    byWorkflowToken: isByWorkflowToken(runs, commit, known.byWorkflowToken),
    allowsTarget: false,
  };
  const idleWith = (...starts: WorkflowStart[]) =>
    idle.filter(([, versions]) => starts.includes(startOf(versions, push)));

  if (idle.some(([, versions]) => versions.base?.on.pull_request_target)) {
    const { isPublic, defaultBranch } = await code.repository();
    // By default GitHub blocks `pull_request_target` in public repositories.
    push.allowsTarget = !isPublic && base === defaultBranch;
  }
  if (idleWith('maybe').length > 0) {
    push.changed = await unless([404], api.get('/compare/{basehead}', Changed, { basehead: `${base}...${head}` }));
  }
  if (idleWith('maybe').some(([, versions]) => versions.head?.on.push)) {
    push.lastCommit = await api.get('/commits/{ref}', Changed, { ref: head });
  }
  const starts = new Map(idle.map(([path, versions]) => [path, startOf(versions, push)]));
  if ([...starts.values()].some((start) => start !== 'never')) {
    for (const { path, state } of await api.list('/actions/workflows', Workflows)) {
      if (state.startsWith('disabled') && starts.get(path) !== 'never') starts.set(path, 'disabled');
    }
  }
  return {
    workflows: outlines.map((one) => ({ ...one, start: hasRun(one.path) ? 'yes' : (starts.get(one.path) ?? 'never') })),
    outside: usualOutsideChecks(setup.recent, Date.now()),
  };
}
