import { z } from 'zod';
import { Stop } from '../../core/stop.js';
import { thenResume } from '../../core/wording.js';
import type { Code, Runs } from '../forge.js';
import { type Api, Body, type Connection, ignoreStatus, User } from './api.js';
import { isWithinDailyCap } from './run-count.js';

const Reviewer = z.object({ reviewer: z.object({ login: z.string().optional(), slug: z.string().optional() }) });

const Environment = z.object({
  protection_rules: z
    .array(
      z.object({
        type: z.string(),
        prevent_self_review: z.boolean().optional(),
        reviewers: z.array(Reviewer).optional(),
      }),
    )
    .default([]),
});

const Decisions = z.array(
  z.object({ state: z.string(), user: User, comment: Body, environments: z.array(z.object({ name: z.string() })) }),
);

/** The state of an approval that an administrator bypassed. GitHub's API description does not list it. */
const BYPASSED = 'skipped';

const Run = z.object({ status: z.string().nullable(), run_attempt: z.int().default(1), path: z.string() });

/** The path in the runner's `owner/repo/path@ref`. Undefined if a ruleset runs the workflow from another repository. */
export function workflowPathIn(ref: string | undefined, { owner, repo }: Connection): string | undefined {
  const [, repository, path] = /^([^/]+\/[^/]+)\/(\.github\/workflows\/[^/]+?\.ya?ml)@/.exec(ref ?? '') ?? [];
  return repository === `${owner}/${repo}` ? path : undefined;
}

/**
 * Returns a function that gives the calling workflow's path. If the runner did not name it, it is read from the run
 * once.
 */
export function callerPathReader(
  api: Api,
  run: string | undefined,
  knownPath?: string,
): () => Promise<string | undefined> {
  let path: Promise<string | undefined> | undefined = knownPath ? Promise.resolve(knownPath) : undefined;
  const read = async (): Promise<string | undefined> =>
    run && (await api.get('/actions/runs/{run_id}', Run, { run_id: run })).path.replace(/@.*$/, '');
  return () => (path ??= read());
}

export function githubRuns(api: Api, code: Code, workflow: () => Promise<string | undefined>): Runs {
  return {
    async readEnvironment(name) {
      const found = await ignoreStatus(
        [404],
        api.get('/environments/{environment_name}', Environment, { environment_name: name }),
      );
      if (!found) return undefined;
      const rule = found.protection_rules.find(({ type }) => type === 'required_reviewers');
      const reviewers = (rule?.reviewers ?? []).map(({ reviewer: { login, slug = '' } }) => ({
        name: login ?? slug,
        isTeam: login === undefined,
      }));
      return { reviewers, preventsSelfReview: rule?.prevent_self_review ?? false };
    },
    async listGateDecisions(run, environment) {
      const records = await ignoreStatus(
        [404],
        api.get('/actions/runs/{run_id}/approvals', Decisions, { run_id: run }),
      );
      return (records ?? [])
        .filter(({ environments }) => environments.some(({ name }) => name.toLowerCase() === environment.toLowerCase()))
        .filter(({ state }) => ['approved', 'rejected', BYPASSED].includes(state))
        .map(({ state, user, comment }) => ({
          approved: state === 'approved',
          by: user.login,
          words: comment.trim(),
          ...(state === BYPASSED && { bypassed: true }),
        }));
    },
    async readRunState(run) {
      const found = await ignoreStatus([404], api.get('/actions/runs/{run_id}', Run, { run_id: run }));
      return { live: found !== undefined && found.status !== 'completed', attempt: found?.run_attempt ?? 1 };
    },
    async cancelRun(run) {
      // 409: it has finished meanwhile.
      await ignoreStatus([409], api.write('POST', '/actions/runs/{run_id}/cancel', { run_id: run }));
    },
    isWithinDailyCap: (run, cap) => isWithinDailyCap(api, run, cap),
    async readCallerFile() {
      const path = await workflow();
      const text = path && (await code.readFile(path));
      return path && text ? { path, text } : undefined;
    },
    async dispatch(number) {
      const file = (await workflow())?.split('/').at(-1);
      const parameters = {
        workflow_id: file,
        ref: (await code.readRepository()).defaultBranch,
        inputs: { issue: `${number}` },
      };
      const request = api.write('POST', '/actions/workflows/{workflow_id}/dispatches', parameters).then(() => true);
      if (await ignoreStatus([404, 422], request)) return;
      throw new Stop(
        'usage',
        `The next pass could not be started, because ${file} cannot be dispatched with an \`issue\` input.`,
        thenResume('Give it the `workflow_dispatch` trigger from the example workflow'),
      );
    },
  };
}
