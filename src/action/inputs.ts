// Reads an action's inputs and the runner's environment, and builds the services from them.
import { readFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import * as core from '@actions/core';
import { z } from 'zod';
import { readModelKeys } from '../agent/access.js';
import { DEFAULT_ENVIRONMENT, type Progress, type RunMode, type Services } from '../context/context.js';
import type { Credential } from '../core/credential.js';
import type { StageName } from '../core/ledger/sequence.js';
import { Stop } from '../core/stop.js';
import type { Connection } from '../forge/github/api.js';
import { appTokenProvider } from '../forge/github/app.js';
import { github } from '../forge/github/index.js';
import { stageLabel } from '../render/stage-label.js';
import { logText } from '../text/escape.js';
import { registerSecret } from '../text/redact.js';
import { readSetupEnv } from '../workspace/setup-env/read.js';
import { Workspace } from '../workspace/workspace.js';
import { artifactStore } from './artifacts.js';

const optional = z
  .string()
  .optional()
  .transform((value) => value?.trim() || undefined);

const Runner = z.object({
  GITHUB_REPOSITORY: z.string().regex(/^[^/]+\/[^/]+$/),
  GITHUB_RUN_ID: z.string().regex(/^\d+$/),
  GITHUB_RUN_ATTEMPT: z.coerce.number().default(1),
  GITHUB_ACTOR: z.string().default(''),
  GITHUB_EVENT_NAME: z.string(),
  GITHUB_EVENT_PATH: z.string(),
  GITHUB_WORKSPACE: z.string(),
  GITHUB_WORKFLOW_REF: optional,
  GITHUB_SERVER_URL: z.url().default('https://github.com'),
  GITHUB_API_URL: z.string().default('https://api.github.com'),
  GITHUB_GRAPHQL_URL: z.string().default('https://api.github.com/graphql'),
  RUNNER_TEMP: z.string().default(tmpdir()),
  RUNNER_ENVIRONMENT: optional,
  ACTIONS_RUNTIME_TOKEN: optional,
  ANTHROPIC_BASE_URL: optional,
});
export type Runner = z.infer<typeof Runner>;

/** The identity that GitHub itself gives to commits made by Actions. */
const ACTIONS_IDENTITY = {
  name: 'github-actions[bot]',
  email: '41898282+github-actions[bot]@users.noreply.github.com',
};

export function readRunner(): Runner {
  const runner = Runner.safeParse(process.env);
  if (runner.success) return runner.data;
  const names = runner.error.issues.map(({ path }) => path.join('.')).join(', ');
  throw new Stop(
    'usage',
    `This is not a GitHub Actions job: ${names} missing or malformed.`,
    'Elsewhere, use `fix-issue run`.',
  );
}

export function readEvent(runner: Runner): { name: string; payload: unknown } {
  return { name: runner.GITHUB_EVENT_NAME, payload: JSON.parse(readFileSync(runner.GITHUB_EVENT_PATH, 'utf8')) };
}

/** Every input of every action. An input named after a stage holds that stage's result. */
type InputName =
  | StageName
  | 'anthropic-api-key'
  | 'openai-api-key'
  | 'model-keys'
  | 'github-token'
  | 'push-token'
  | 'app-id'
  | 'app-private-key'
  | 'setup-env'
  | 'setup-outcome'
  | 'only'
  | 'upstream-token'
  | 'delegate-token'
  | 'auto-triage'
  | 'conversation'
  | 'review-only'
  | 'review-drafts'
  | 'review-bots'
  | 'review-label'
  | 'environment'
  | 'issue'
  | 'pull-request'
  | 'lens'
  | 'lenses'
  | 'model'
  | 'effort'
  | 'from-matrix'
  | 'fail-on'
  | 'upload'
  | 'test'
  | 'test-files'
  | 'hold-findings'
  | 'red'
  | 'symptom';

export function input(name: InputName): string | undefined {
  return core.getInput(name) || undefined;
}

export function booleanInput(name: InputName): boolean {
  const value = input(name) ?? 'false';
  if (/^(true|false)$/i.test(value)) return value.toLowerCase() === 'true';
  throw new Stop('usage', `The \`${name}\` input is neither true nor false.`, 'Give it one of the two.');
}

const progress: Progress = {
  stage: (name) => core.info(`fix-issue: ${stageLabel(name)}`),
  note: (line) => core.info(logText(`  ${line}`)),
  warn: (line) => core.warning(logText(line)),
};

export function readConnection(runner: Runner): Connection {
  const token = input('github-token');
  if (!token)
    throw new Stop('usage', 'The `github-token` input is empty.', "Leave it out to use the workflow's own token.");
  const [owner = '', repo = ''] = runner.GITHUB_REPOSITORY.split('/');
  const { GITHUB_SERVER_URL: serverUrl, GITHUB_API_URL: apiUrl, GITHUB_GRAPHQL_URL: graphqlUrl } = runner;
  return { token, owner, repo, serverUrl, apiUrl, graphqlUrl };
}

export function readPushCredential(connection: Connection): Credential | undefined {
  const app = { id: input('app-id'), key: input('app-private-key') };
  return app.id || app.key ? appTokenProvider(connection, app) : input('push-token');
}

export function createServices(
  runner: Runner,
  options: { product: string; folder: string; signal: AbortSignal; singleJob: boolean },
): Services {
  const [key, appKey] = [input('anthropic-api-key'), input('app-private-key')];
  const [upstreamToken, delegateToken] = [input('upstream-token'), input('delegate-token')];
  for (const secret of [
    key,
    input('openai-api-key'),
    upstreamToken,
    delegateToken,
    input('push-token'),
    appKey,
    appKey?.replaceAll('\\n', '\n'),
    input('github-token'),
    runner.ACTIONS_RUNTIME_TOKEN,
  ])
    registerSecret(secret);
  const connection = readConnection(runner);
  const { token, owner, repo, serverUrl } = connection;
  const { GITHUB_RUN_ID: run, GITHUB_WORKFLOW_REF: workflowRef } = runner;
  const waiting = { signal: options.signal, note: progress.warn };
  const pushToken = readPushCredential({ ...connection, waiting });
  const environment = input('environment') ?? DEFAULT_ENVIRONMENT;
  const mode: RunMode = options.singleJob
    ? { kind: 'job' }
    : { kind: 'workflow', environment, actor: runner.GITHUB_ACTOR, conversation: booleanInput('conversation') };
  const { forge, engine } = github({
    ...connection,
    waiting,
    run,
    workflowRef,
    pushToken,
    upstreamToken,
    delegateToken,
  });
  return {
    forge,
    engine,
    workspace: new Workspace({
      clone: runner.GITHUB_WORKSPACE,
      folder: options.folder,
      product: options.product,
      remote: { url: `${serverUrl}/${owner}/${repo}`, token, pushToken },
      identity: ACTIONS_IDENTITY,
      inPlace: true,
      hosted: runner.RUNNER_ENVIRONMENT === 'github-hosted',
      environment: process.env,
      note: progress.note,
      warn: progress.warn,
      setupEnv: readSetupEnv(input('setup-env'), '`setup-env`'),
    }),
    store: artifactStore({ ...connection, run, folder: options.folder }),
    models: {
      key,
      baseUrl: runner.ANTHROPIC_BASE_URL,
      keyName: "the secret that is passed as `anthropic-api-key` (a fork's pull request gets no secrets)",
      openai: { key: input('openai-api-key'), keyName: 'the secret that is passed as `openai-api-key`' },
      passed: true,
      keys: readModelKeys(input('model-keys'), '`model-keys`'),
      environment: process.env,
    },
    progress,
    mode,
    run: { id: run, attempt: runner.GITHUB_RUN_ATTEMPT },
    signal: options.signal,
  };
}
