// Works out which CI is expected on a head. Extra requests are made only for workflows that have no run.

import { z } from 'zod';
import {
  type ExpectedCi,
  usualOutsideChecks,
  type WorkflowOutline,
  type WorkflowStart,
} from '../../core/ci/expected-ci.js';
import type { CiCommit } from '../ci.js';
import type { Code } from '../code.js';
import { type Api, ignoreStatus } from './api.js';
import { PUSH_EVENTS, type WorkflowRun } from './ci-checks.js';
import type { CiSetup } from './ci-setup.js';
import { ACTIONS_BOT } from './issues.js';
import { outlineJobs } from './workflow-jobs.js';
import { type ChangedFiles, type Push, startOf } from './workflow-start.js';

/** The most files that GitHub lists for a comparison, or on one page of a commit. */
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
    // If the calling workflow uses us under a name that we do not recognise, any of its jobs may be ours.
    const allOurs = path === caller && !jobs.some(({ ours }) => ours);
    return { path, name, jobs: allOurs ? jobs.map((job) => ({ ...job, ours: true })) : jobs };
  });
}

/** Whether the workflow's token pushed the head. Runs that only one kind of token can start overrule the assumption. */
function isByWorkflowToken(runs: WorkflowRun[], { branch }: CiCommit, assumed: boolean): boolean {
  if (runs.some(({ event, head_branch }) => event === 'push' && head_branch === branch)) return false;
  return assumed || runs.some(({ event, actor }) => event === 'pull_request' && actor?.login === ACTIONS_BOT);
}

interface CiInputs {
  setup: CiSetup;
  outlines: WorkflowOutline[];
  runs: WorkflowRun[];
  /** Whether the workflow's token is assumed to have pushed, before looking at the runs. */
  byWorkflowToken: boolean;
}

export async function readExpectedCi(api: Api, code: Code, commit: CiCommit, inputs: CiInputs): Promise<ExpectedCi> {
  const { setup, outlines, runs } = inputs;
  const { head, base, branch } = commit;
  const hasRun = (path: string): boolean => runs.some((run) => run.path === path && PUSH_EVENTS.includes(run.event));
  const notRun = [...setup.workflows].filter(
    ([path]) =>
      !hasRun(path) && outlines.some((outline) => outline.path === path && outline.jobs.some(({ ours }) => !ours)),
  );
  const push: Push = {
    base,
    branch,
    byWorkflowToken: isByWorkflowToken(runs, commit, inputs.byWorkflowToken),
    allowsTarget: false,
  };
  const notRunWith = (...starts: WorkflowStart[]) =>
    notRun.filter(([, versions]) => starts.includes(startOf(versions, push)));

  if (notRun.some(([, versions]) => versions.base?.on.pull_request_target)) {
    const { isPublic, defaultBranch } = await code.readRepository();
    // By default GitHub blocks `pull_request_target` in public repositories.
    push.allowsTarget = !isPublic && base === defaultBranch;
  }
  if (notRunWith('maybe').length > 0) {
    push.changed = await ignoreStatus(
      [404],
      api.get('/compare/{basehead}', Changed, { basehead: `${base}...${head}` }),
    );
  }
  if (notRunWith('maybe').some(([, versions]) => versions.head?.on.push)) {
    push.lastCommit = await api.get('/commits/{ref}', Changed, { ref: head });
  }
  const starts = new Map(notRun.map(([path, versions]) => [path, startOf(versions, push)]));
  if ([...starts.values()].some((start) => start !== 'never')) {
    for (const { path, state } of await api.list('/actions/workflows', Workflows)) {
      if (state.startsWith('disabled') && starts.get(path) !== 'never') starts.set(path, 'disabled');
    }
  }
  return {
    workflows: outlines.map((outline) => ({
      ...outline,
      start: hasRun(outline.path) ? 'yes' : (starts.get(outline.path) ?? 'never'),
    })),
    outside: usualOutsideChecks(setup.recent, Date.now()),
  };
}
