// Reads a head's pipelines, retries one, and saves a job's log. `pipeline-rules.ts` says what they mean.
import { writeFile } from 'node:fs/promises';
import { z } from 'zod';
import type { CiCheck } from '../../core/ci/verdict.js';
import type { Ci, CiCommit } from '../ci.js';
import { type Api, Done, memoized } from './api.js';
import { ignoreStatus } from './errors.js';
import { gitlabExpectations, missingPipelines } from './expected-ci.js';
import { cleanJobLog } from './job-log.js';
import {
  attemptOf,
  Bridge,
  checksOfHead,
  isMergedResults,
  Job,
  kindOf,
  latestOf,
  Pipeline,
  type PipelineTree,
  Status,
  selectPipelines,
  unreadableCheck,
} from './pipeline-rules.js';

/** A pipeline that lies deeper counts as unreadable. */
const MAX_DEPTH = 6;
/** How many of the newest merged-results pipelines are searched for the head's. */
const MAX_TRIAL_MERGES = 10;

const Parents = z.object({ parent_ids: z.array(z.string()) });

export function gitlabPipelines(api: Api): Ci {
  const listJobs = (pipelineId: number, project?: number): Promise<Job[]> =>
    api.list(Job, (gitlab, own, page) =>
      gitlab.Jobs.all(project ?? own, { pipelineId, includeRetried: true, ...page }),
    );

  async function listStatuses(sha: string): Promise<Status[]> {
    const request = api.list(Status, (gitlab, project, page) => gitlab.Commits.allStatuses(project, sha, page));
    return (await ignoreStatus([404], request)) ?? [];
  }

  const readParents = memoized(async (sha: string) => {
    return (await api.call(Parents, (gitlab, project) => gitlab.Commits.show(project, sha))).parent_ids;
  });
  const { findCiFile, readUsualServices } = gitlabExpectations(api, listStatuses);

  /** `head_pipeline` is not used, since it can be an earlier head's, and hides a branch pipeline beside it. */
  async function listPipelines({ head, branch }: CiCommit, number: number | undefined): Promise<Pipeline[]> {
    const ofBranch = await api.list(Pipeline, (gitlab, project, page) =>
      gitlab.Pipelines.all(project, { sha: head, ref: branch, ...page }),
    );
    if (number === undefined) return ofBranch;
    const ofRequest = await api.list(Pipeline, (gitlab, project, page) =>
      gitlab.MergeRequests.allPipelines(project, number, page),
    );
    return [...ofRequest, ...ofBranch];
  }

  /** The parents of the newest trial merges, down to the head's. Undefined for a commit that GitLab does not show. */
  async function readTrialMerges(all: Pipeline[], head: string): Promise<Map<string, string[] | undefined>> {
    const parents = new Map<string, string[] | undefined>();
    const newestFirst = all.filter(isMergedResults).sort((a, b) => b.id - a.id);
    for (const { sha } of newestFirst.slice(0, MAX_TRIAL_MERGES)) {
      parents.set(sha, await ignoreStatus([404], readParents(sha)));
      if (parents.get(sha)?.includes(head)) break;
    }
    return parents;
  }

  /** Undefined if the token may not read its jobs. */
  async function readTree(pipeline: Pipeline, depth = 0): Promise<PipelineTree | undefined> {
    const { id, project_id } = pipeline;
    const jobs = depth <= MAX_DEPTH && (await ignoreStatus([403, 404], listJobs(id, project_id)));
    if (!jobs) return undefined;
    const bridges: PipelineTree['bridges'] = await api.list(Bridge, (gitlab, _own, page) =>
      gitlab.Jobs.allPipelineBridges(project_id, id, page),
    );
    for (const bridge of bridges)
      if (bridge.downstream_pipeline) bridge.downstream = await readTree(bridge.downstream_pipeline, depth + 1);
    return { pipeline, jobs, bridges };
  }

  async function readChecks(commit: CiCommit, all: Pipeline[]): Promise<CiCheck[]> {
    const parents = await readTrialMerges(all, commit.head);
    const selected = selectPipelines(all, commit, (sha) => parents.get(sha));
    // Statuses are read before jobs, so that a job that has just been added is not taken for another service's.
    const statuses: Status[] = [];
    for (const sha of new Set([commit.head, ...selected.map((pipeline) => pipeline.sha)]))
      statuses.push(...(await listStatuses(sha)));

    // If the newest pipeline's trial merge cannot be read, it may be this head's.
    const [newest] = all.filter((pipeline) => kindOf(pipeline) === 'merge request').sort((a, b) => b.id - a.id);
    const unreadable = newest && isMergedResults(newest) && !parents.get(newest.sha) ? [newest] : [];
    const trees: PipelineTree[] = [];
    for (const pipeline of selected) {
      const tree = await readTree(pipeline);
      if (tree) trees.push(tree);
      else unreadable.push(pipeline);
    }
    return [
      ...checksOfHead(trees, statuses),
      ...unreadable.map((pipeline) => unreadableCheck(`${kindOf(pipeline)} pipeline`, pipeline.web_url, null)),
    ];
  }

  return {
    async read(commit, { pull } = {}) {
      if ((await api.readProject()).builds_access_level === 'disabled') return { checks: [], required: [] };
      const all = await listPipelines(commit, pull?.number);
      const checks = await readChecks(commit, all);
      const expected = pull && {
        workflows: missingPipelines(all, checks, await findCiFile(commit.head)),
        outside: await readUsualServices(commit.base),
      };
      return { checks, required: [], expected };
    },
    async rerunFailedJobs(pipeline, attempt) {
      const jobs = await ignoreStatus([403, 404], listJobs(pipeline));
      if (jobs && attemptOf(jobs) > attempt) return true;
      // GitLab also accepts a retry that has nothing to repeat, as when only a trigger job has failed.
      const hasFailed = ({ status, allow_failure }: Job): boolean =>
        !allow_failure && /^(failed|canceled)$/.test(status);
      if (!latestOf(jobs ?? []).some(hasFailed)) return false;
      const isRetried = async (): Promise<true | undefined> =>
        attemptOf(await listJobs(pipeline)) > attempt || undefined;
      const request = api.create(Done, (gitlab, project) => gitlab.Pipelines.retry(project, pipeline), isRetried);
      return (await ignoreStatus([400, 403, 409, 422], request)) ?? false;
    },
    async saveLog({ name, run }, file) {
      // A child pipeline's check has its trigger jobs' names in front.
      const [job] = latestOf((await ignoreStatus([403, 404], listJobs(run))) ?? [])
        .filter((candidate) => name === candidate.name || name.endsWith(` / ${candidate.name}`))
        .sort((a, b) => b.name.length - a.name.length);
      const read = job && api.call(z.string(), (gitlab, project) => gitlab.Jobs.showLog(project, job.id));
      const trace = read && (await ignoreStatus([403, 404], read));
      if (trace) await writeFile(file, cleanJobLog(trace));
      return Boolean(trace);
    },
  };
}
