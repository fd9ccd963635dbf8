import { z } from 'zod';
import { Stop } from '../../core/stop.js';
import { thenResume } from '../../core/wording.js';
import type { Code } from '../code.js';
import type { Engine } from '../engine.js';
import { type Api, Body, type Connection, ignoreStatus, User } from './api.js';
import { callerIn } from './caller-workflow.js';
import { readCiSetup } from './ci-setup.js';
import { githubRemoval } from './removal.js';
import { isWithinDailyCap } from './run-count.js';
import { startsOnPushes } from './triggers.js';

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

/** The calling workflow that is running now. Both reads give undefined at a terminal, and are made only once. */
export interface OwnWorkflow {
  readPath(): Promise<string | undefined>;
  /** Its text on the default branch. */
  readText(): Promise<string | undefined>;
}

/** If the runner did not name the workflow's path, it is read from the run. */
export function ownWorkflow(api: Api, code: Code, run: string | undefined, knownPath?: string): OwnWorkflow {
  let path: Promise<string | undefined> | undefined = knownPath ? Promise.resolve(knownPath) : undefined;
  let text: { value: string | undefined } | undefined;
  const readFromRun = async (): Promise<string | undefined> =>
    run && (await api.get('/actions/runs/{run_id}', Run, { run_id: run })).path.replace(/@.*$/, '');
  const readPath: OwnWorkflow['readPath'] = () => (path ??= readFromRun());
  return {
    readPath,
    async readText() {
      const found = await readPath();
      text ??= { value: found && (await code.readFile(found)) };
      return text.value;
    },
  };
}

export function githubEngine(api: Api, code: Code, workflow: OwnWorkflow): Engine {
  const { serverUrl, owner, repo } = api.connection;
  return {
    ...githubRemoval(api),
    runUrl: (run) => (/^\d+$/.test(run) ? `${serverUrl}/${owner}/${repo}/actions/runs/${run}` : null),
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
      const [path, text] = [await workflow.readPath(), await workflow.readText()];
      return path && text ? { path, text } : undefined;
    },
    runsOnEveryPush: async (base) => startsOnPushes(await workflow.readText(), base),
    async hasMainWorkflow() {
      const { defaultBranch } = await code.readRepository();
      const { workflows } = await readCiSetup(api, { head: `refs/heads/${defaultBranch}`, base: defaultBranch });
      return [...workflows.values()].some(({ base }) => base && 'issue_comment' in base.on && callerIn(base));
    },
    async dispatch({ number }) {
      const file = (await workflow.readPath())?.split('/').at(-1);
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
