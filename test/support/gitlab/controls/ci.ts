import assert from 'node:assert/strict';
import {
  addJob,
  type Ci,
  type CiOutcome,
  createPipeline,
  currentJobs,
  pipelineStatus,
  startBranchPipeline,
} from '../model/pipelines.ts';
import type { JobResult, Pipeline, PipelineKind, Status } from '../model/records.ts';
import type { Project } from '../model/state.ts';
import { type By, DEFAULT_USER } from './targets.ts';

export function ciControls(project: Project) {
  const { site, pipelines } = project;
  return {
    /**
     * From now on, each push starts these kinds of pipeline, which end as `script` says. `detached` and `merged results`
     * start only for an open merge request, and also when one is opened.
     */
    setCi(script: CiOutcome | Ci['script'], kinds: PipelineKind[] = ['branch']): void {
      site.ci = { script: typeof script === 'function' ? script : () => script, kinds };
    },

    /** Starts another pipeline for a branch's head, by the current script. */
    runPipeline(branch: string, { user = DEFAULT_USER }: By = {}): Pipeline | undefined {
      const count = pipelines.length;
      startBranchPipeline(project, user, branch, project.git.branch(branch) ?? assert.fail(`There is no ${branch}`));
      return pipelines[count];
    },

    /** Gives the newest job of that name its result, as when it ends or somebody plays it. */
    finishJob(name: string, result: JobResult = {}): void {
      const job = pipelines.flatMap(currentJobs).findLast(({ script }) => script.name === name);
      assert(job, `There is no job ${name}`);
      const allowFailure = job.script.allowFailure ?? job.script.status === 'manual';
      Object.assign(job, { script: { ...job.script, allowFailure, status: 'success', ...result }, endsAt: Date.now() });
    },

    /** Another service's status. It joins the newest pipeline of the branch's head, or starts an `external` one. */
    setStatus(branch: string, name: string, status: Status, { user = DEFAULT_USER }: By = {}): void {
      const sha = project.git.branch(branch) ?? assert.fail(`There is no ${branch}`);
      const pipeline =
        pipelines.findLast((each) => each.sha === sha && each.ref === branch && each.source !== 'parent_pipeline') ??
        createPipeline(project, { source: 'external', ref: branch, sha, head: sha, user }, []);
      for (const job of pipeline.jobs) if (job.kind === 'external' && job.script.name === name) job.retried = true;
      addJob(pipeline, { name, status, stage: 'external' }, 'external');
    },

    pipelineStatus,
  };
}
