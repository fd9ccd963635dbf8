// Which CI should report on a merge request's head. GitLab has no list of required checks.
import { z } from 'zod';
import { type ExpectedCi, samplePulls, usualOutsideChecks } from '../../core/ci/expected-ci.js';
import type { CiCheck } from '../../core/ci/verdict.js';
import { type Api, memoized } from './api.js';
import { ignoreStatus } from './errors.js';
import { isFork, MergeRequest } from './merge-requests.js';
import { kindOf, type Pipeline, type PipelineKind, type Status } from './pipeline-rules.js';

const DEFAULT_FILE = '.gitlab-ci.yml';
const ANY_JOB = { name: '*', ours: false, needsOurs: false, chore: false, filtered: false, skipsDrafts: false };

/**
 * The pipeline that is still to come, if any. A merge request that had a pipeline of its own for an earlier head gets
 * one for this head too, later than the branch does. Otherwise a CI file promises some pipeline.
 */
export function missingPipelines(
  known: Pipeline[],
  checks: CiCheck[],
  ciFile: string | undefined,
): ExpectedCi['workflows'] {
  const expect = (path: PipelineKind, name: string): ExpectedCi['workflows'] => [
    { path, name, jobs: [ANY_JOB], start: 'yes' },
  ];
  if (known.some((pipeline) => kindOf(pipeline) === 'merge request'))
    return expect('merge request', 'merge request pipeline');
  return ciFile && !checks.some(({ run }) => run) ? expect('branch', ciFile) : [];
}

export function gitlabExpectations(api: Api, listStatuses: (sha: string) => Promise<Status[]>) {
  /** The CI file of a commit. One in another project, or at a URL, is taken to exist. */
  const findCiFile = memoized(async (sha: string): Promise<string | undefined> => {
    const file = (await api.readProject()).ci_config_path || DEFAULT_FILE;
    if (/@|^https?:/.test(file)) return file;
    const request = api.call(z.unknown(), (gitlab, project) => gitlab.RepositoryFiles.show(project, file, sha));
    return (await ignoreStatus([404], request)) ? file : undefined;
  });

  /** The other services that reported on recently merged merge requests into this branch. */
  const readUsualServices = memoized(async (targetBranch: string): Promise<ExpectedCi['outside']> => {
    const merged = await api.list(
      MergeRequest,
      (gitlab, projectId, page) =>
        gitlab.MergeRequests.all({ projectId, targetBranch, state: 'merged', ...page, perPage: 20 }),
      1,
    );
    const recent = merged.flatMap((reply) =>
      reply.sha
        ? { sha: reply.sha, createdAt: Date.parse(reply.created_at), fork: isFork(reply), byAnotherBot: false }
        : [],
    );
    const sample = [];
    for (const pull of samplePulls(recent, Date.now()))
      sample.push({ ...pull, outsideChecks: (await listStatuses(pull.sha)).filter(({ target_url }) => target_url) });
    return usualOutsideChecks(sample, Date.now());
  });

  return { findCiFile, readUsualServices };
}
