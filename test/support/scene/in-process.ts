// Workflow runs without act: the same stages, events, claims, dispatches and per-job permissions, in this process.
import { mkdirSync, mkdtempSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parse } from 'yaml';
import { triggerOf } from '../../../src/action/event.ts';
import type { Services } from '../../../src/context/context.ts';
import { Job, SEQUENCE, type StageName } from '../../../src/core/ledger/sequence.ts';
import type { Result, Results } from '../../../src/core/results/index.ts';
import { Stop } from '../../../src/core/stop.ts';
import { type App, appTokenProvider } from '../../../src/forge/github/app.ts';
import { github as connect } from '../../../src/forge/github/index.ts';
import { runPass } from '../../../src/stages/runner.ts';
import { folderStore } from '../../../src/workspace/storage/folder-store.ts';
import { Workspace, type WorkspaceOptions } from '../../../src/workspace/workspace.ts';
import type { WebhookEvent } from '../github/index.ts';
import { launchGit } from '../launcher.ts';
import { keysFor } from '../models.ts';
import { checkOut } from './checkout.ts';
import { KEY, type Scene } from './index.ts';

const PRODUCT = fileURLToPath(new URL('../../..', import.meta.url));
export const WORKFLOW = '.github/workflows/fix-issue.yml';
export const REVIEW_WORKFLOW = '.github/workflows/review.yml';
const jobsIn = (path: string) => parse(readFileSync(join(PRODUCT, path), 'utf8')).jobs;
const JOBS = jobsIn(WORKFLOW);
const REVIEW_JOBS = jobsIn(REVIEW_WORKFLOW);
const REVIEW_GRANT = jobsIn('examples/review.yml').review.permissions;

export interface RunOptions {
  /** Awaited when a stage has ended, before the next begins: the moment to approve a run, or to interfere. */
  after?: (stage: StageName, runId: number, result: Result<StageName>) => unknown;
  key?: string;
  /** The login whose token is given as `push-token`. */
  pusher?: string;
  /** The login whose token is given as `upstream-token`. */
  filer?: string;
  /** The login whose token is given as `delegate-token`. */
  delegator?: string;
  autoTriage?: boolean;
  /** `route` is not given `conversation`. */
  wiredByHand?: boolean;
  /** Makes it a run of the review workflow, with these inputs, and with what its caller grants beside the example's. */
  review?: { drafts?: boolean; bots?: boolean; grant?: Record<string, string> };
  /** Given as `app-id` and `app-private-key`. */
  app?: App;
  /** Given to every job as `github-token`, in place of its own. */
  token?: string;
  /** Prepares the runner as earlier steps would, and says what is different about it. */
  machine?: (checkout: string) => Partial<WorkspaceOptions>;
  /** Stored files are located by a URL, as on Actions, instead of by their path. */
  linksToArtifacts?: boolean;
  runId?: number;
  attempt?: number;
}

export interface Ran {
  runId: number;
  stages: StageName[];
  results: Results;
}

/** Where the test double's "artifacts" are kept. Empty it to let them expire. */
export const storeOf = ({ github }: Scene) => join(github.folder, 'store');

/** One run. A cancellation through the API reaches it as the runner's signal would. */
export async function runOnce(
  scene: Scene,
  event: WebhookEvent & { runId?: number },
  options: RunOptions = {},
): Promise<Ran> {
  const { github } = scene;
  const id = options.runId ?? event.runId;
  const actor = event.payload.sender.login;
  const run = github.startRun({
    ...(id && { id }),
    name: 'fix-issue',
    path: options.review ? REVIEW_WORKFLOW : WORKFLOW,
    event: event.name,
    actor,
    attempt: options.attempt ?? 1,
  });
  const cancellation = new AbortController();
  const unhook = github.afterRequest(() => {
    if (run.conclusion === 'cancelled') cancellation.abort(new Stop('cancelled', 'The run was cancelled.', ''));
  });
  const stages: StageName[] = [];
  try {
    const review = options.review && { drafts: false, bots: false, label: 'ready-for-review', ...options.review };
    const trigger = triggerOf(event, { autoTriage: options.autoTriage, review });
    if (!trigger) return { runId: run.id, stages, results: {} };
    const services = await servicesFor(scene, { ...run, signal: cancellation.signal }, options);
    const results = await runPass(services, trigger, async (stage, result) => {
      stages.push(stage);
      await options.after?.(stage, run.id, result);
    });
    return { runId: run.id, stages, results };
  } finally {
    unhook();
    github.finishRun(run.id, run.conclusion ?? 'success');
  }
}

/** The event's run, and then every run that is dispatched. */
export async function deliver(
  scene: Scene,
  event: WebhookEvent & { runId?: number },
  options: RunOptions = {},
): Promise<Ran[]> {
  const runs = [await runOnce(scene, event, options)];
  for (;;) {
    const queued = scene.github.runs.filter(({ status }) => status === 'queued').map(({ id }) => id);
    const next = scene.github.dispatches.find(({ runId }) => queued.includes(runId));
    if (!next) return runs;
    if (runs.length > 40) throw new Error('The runs keep dispatching one another');
    runs.push(await runOnce(scene, scene.github.dispatchEvent(next), { ...options, runId: next.runId, attempt: 1 }));
  }
}

/** Labels the issue and approves its plan by comment. Returns the runs that follow the approval. */
export async function labelAndApprove(scene: Scene, options: RunOptions = {}): Promise<Ran[]> {
  await deliver(scene, scene.label(), options);
  return deliver(scene, scene.say('/fix-issue approve'), options);
}

export async function servicesFor(
  scene: Scene,
  run: { id: number; attempt: number; actor: string; signal: AbortSignal },
  options: RunOptions,
): Promise<Services> {
  const { github, models } = scene;
  const { owner, repo, apiUrl, serverUrl } = github;
  const folder = mkdtempSync(join(github.folder, 'job-'));
  const clone = join(folder, 'checkout');
  const environment = { ...process.env };
  mkdirSync(join(folder, 'private'));
  await checkOut(github, clone);

  const machine = options.machine?.(clone);

  function meansOf(job: Job): Pick<Services, 'forge' | 'engine' | 'workspace'> {
    const { permissions = { ...REVIEW_GRANT, ...options.review?.grant } } = (options.review ? REVIEW_JOBS : JOBS)[job];
    const token = options.token ?? github.actionsToken(permissions, { job, runId: run.id });
    const connection = { token, owner, repo, apiUrl, serverUrl, graphqlUrl: `${apiUrl}/graphql` };
    const { app, pusher } = job === 'publish' || job === 'finalize' ? options : {};
    const pushToken = app ? appTokenProvider(connection, app) : pusher && github.userToken(pusher);
    const tokenFor = (secret: string, login?: string) =>
      login && JSON.stringify(JOBS[job]).includes(`secrets.${secret}`) ? github.userToken(login) : undefined;
    const upstreamToken = tokenFor('upstream-token', options.filer);
    const delegateToken = tokenFor('delegate-token', options.delegator);
    const workflowRef = `${owner}/${repo}/${options.review ? REVIEW_WORKFLOW : WORKFLOW}@refs/heads/${github.defaultBranch}`;
    const tokens = { pushToken, upstreamToken, delegateToken };
    const { forge, engine } = connect({ ...connection, ...tokens, run: `${run.id}`, workflowRef });
    return {
      forge,
      engine,
      workspace: new Workspace({
        clone,
        folder: join(folder, 'private'),
        product: PRODUCT,
        remote: { url: `${serverUrl}/${owner}/${repo}`, token, pushToken },
        identity: { name: 'github-actions[bot]', email: '41898282+github-actions[bot]@users.noreply.github.com' },
        inPlace: true,
        hosted: false,
        environment,
        startGit: launchGit,
        ...machine,
      }),
    };
  }

  // A stage announces itself before it takes what it uses, so each gets its own job's token.
  let means = meansOf('route');
  const current = <K extends keyof typeof means>(name: K) =>
    new Proxy({} as (typeof means)[K], { get: (_target, key) => bound(means[name], key) });
  return {
    forge: current('forge'),
    engine: current('engine'),
    workspace: current('workspace'),
    store: {
      ...folderStore(storeOf(scene), `${run.id}`),
      ...(options.linksToArtifacts && { locate: ({ id }) => `https://artifacts.example.test/${id}` }),
    },
    models: { key: options.key ?? KEY, baseUrl: models.url, keyName: 'the secret', keys: keysFor(options.key ?? KEY) },
    progress: {
      stage(stage) {
        means = meansOf(Job.options.find((job) => (SEQUENCE[job] as readonly string[]).includes(stage)) as Job);
      },
      note: () => {},
      warn: () => {},
    },
    mode: { kind: 'workflow', environment: 'fix-issue', actor: run.actor, conversation: !options.wiredByHand },
    run: { id: `${run.id}`, attempt: run.attempt },
    signal: run.signal,
  };
}

function bound(target: object, key: string | symbol) {
  const value = Reflect.get(target, key);
  return typeof value === 'function' ? value.bind(target) : value;
}
