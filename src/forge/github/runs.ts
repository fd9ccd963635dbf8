import { z } from 'zod';
import { Stop } from '../../core/stop.js';
import { thenResume } from '../../core/wording.js';
import type { Code, Runs } from '../forge.js';
import { type Api, Body, type Connection, User, unless } from './api.js';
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

/** The API description lacks this state. */
const BYPASSED = 'skipped';

const Run = z.object({ status: z.string().nullable(), run_attempt: z.int().default(1), path: z.string() });

/** The path in the runner's `owner/repo/path@ref`, unless a ruleset has brought the workflow from elsewhere. */
export function workflowPathIn(ref: string | undefined, { owner, repo }: Connection): string | undefined {
  const [, repository, path] = /^([^/]+\/[^/]+)\/(\.github\/workflows\/[^/]+?\.ya?ml)@/.exec(ref ?? '') ?? [];
  return repository === `${owner}/${repo}` ? path : undefined;
}

/** The caller's workflow file. Where the runner has not named it, the run's record does. */
export function ownWorkflow(api: Api, run: string | undefined, named?: string): () => Promise<string | undefined> {
  let path: Promise<string | undefined> | undefined = named ? Promise.resolve(named) : undefined;
  const read = async (): Promise<string | undefined> =>
    run && (await api.get('/actions/runs/{run_id}', Run, { run_id: run })).path.replace(/@.*$/, '');
  return () => (path ??= read());
}

export function githubRuns(api: Api, code: Code, workflow: () => Promise<string | undefined>): Runs {
  return {
    async environment(name) {
      const found = await unless(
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
    async gateDecisions(run, environment) {
      const records = await unless([404], api.get('/actions/runs/{run_id}/approvals', Decisions, { run_id: run }));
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
    async runState(run) {
      const found = await unless([404], api.get('/actions/runs/{run_id}', Run, { run_id: run }));
      return { live: found !== undefined && found.status !== 'completed', attempt: found?.run_attempt ?? 1 };
    },
    async cancelRun(run) {
      // 409: it has finished meanwhile.
      await unless([409], api.write('POST', '/actions/runs/{run_id}/cancel', { run_id: run }));
    },
    isWithinDailyCap: (run, cap) => isWithinDailyCap(api, run, cap),
    async callerFile() {
      const path = await workflow();
      const text = path && (await code.readFile(path));
      return path && text ? { path, text } : undefined;
    },
    async dispatch(number) {
      const file = (await workflow())?.split('/').at(-1);
      const parameters = {
        workflow_id: file,
        ref: (await code.repository()).defaultBranch,
        inputs: { issue: `${number}` },
      };
      const sending = api.write('POST', '/actions/workflows/{workflow_id}/dispatches', parameters).then(() => true);
      if (await unless([404, 422], sending)) return;
      throw new Stop(
        'usage',
        `The next pass could not be started, because ${file} cannot be dispatched with an \`issue\` input.`,
        thenResume('Give it the `workflow_dispatch` trigger from the example workflow'),
      );
    },
  };
}
