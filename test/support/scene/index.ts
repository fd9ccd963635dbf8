// A repository with an open issue on the GitHub test double, and scripted models, for one test.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { onTestFinished } from 'vitest';
import { stringify } from 'yaml';
import { decodeLedger, opensWithLedger } from '../../../src/core/ledger/format.ts';
import { type CiOutcome, type GitHubOptions, startGitHub } from '../github/index.ts';
import { configFor, type ModelServer, type Protocol, startModels } from '../models.ts';
import { skipWaits } from '../skip-waits.ts';
import { FILES, ISSUE } from './project.ts';
import { type Kind, playing, type Script } from './script.ts';

export const KEY = 'dummy-model-key-for-tests';
export const GREEN: CiOutcome = [{ name: 'test', conclusion: 'success' }];

export const example = (name: string) => readFileSync(new URL(`../../../examples/${name}`, import.meta.url), 'utf8');

export interface SceneOptions extends GitHubOptions, ModelServer {
  /** Laid over a configuration without the sandbox, transcripts or waiting for CI. */
  config?: Record<string, unknown>;
  script?: Script;
  issue?: { title?: string; body?: string; user?: string };
  caller?: string;
  unavailable?: string[];
}

export type Scene = Awaited<ReturnType<typeof openScene>>;

/** For one test, in which waits pass at once. It is closed when the test ends. */
export async function setScene(options: SceneOptions = {}): Promise<Scene> {
  skipWaits();
  const scene = await openScene(options);
  onTestFinished(scene.close);
  return scene;
}

/** `close` cleans up, and fails if the product sent either test double something that it must not. */
export async function openScene(options: SceneOptions = {}) {
  const { config = {}, script = {}, unavailable } = options;
  const ci = typeof config.ci === 'string' ? config.ci : { wait: '0s', grace: '0s', ...(config.ci as object) };
  const { protocol = (process.env.MODEL_PROTOCOL ?? 'messages') as Protocol, dialect } = options;
  const { asked, answer } = playing(script);
  const models = await startModels({ key: KEY, answer, unavailable, protocol, dialect });
  const provider = protocol === 'messages' ? {} : configFor(models, protocol);
  const keysInput = protocol === 'messages' ? 'anthropic-api-key:' : 'model-keys:';
  const { caller = example('fix-issue.yml').replaceAll('anthropic-api-key:', keysInput) } = options;
  // The tester takes part only where it has a script, since most tests are not about it.
  const lenses = script.tester ? {} : { review: ['correctness', 'conventions', 'coverage'] };
  const files = {
    ...FILES,
    '.github/workflows/fix-issue.yml': caller,
    '.github/fix-issue.yml': stringify({ sandbox: 'none', transcripts: false, ...provider, ...lenses, ...config, ci }),
    ...options.files,
  };
  const github = await startGitHub({ ...options, files });
  github.setCi(GREEN);
  const { number } = github.openIssue({ user: 'stranger', ...ISSUE, ...options.issue });

  let closed: Promise<void> | undefined;
  const close = () => {
    closed ??= Promise.all([github.close(), models.close()]).then(() => {
      assert.deepEqual([...github.violations, ...models.violations], []);
      assert.deepEqual(
        github.pushes.filter(({ forced }) => forced),
        [],
      );
    });
    return closed;
  };
  const statusOn = (on: number) =>
    github.commentsOn(on).find(({ body, user }) => opensWithLedger(body) && user !== 'stranger');

  return {
    github,
    models,
    number,
    close,
    /** Change a part at any time. */
    script,
    /** Plays the same script on another model server. */
    answer,
    /** Every model request so far, or those of one kind. */
    asked: (kind?: Kind) => asked.filter((request) => !kind || request.kind === kind),
    /** What people see of the status comment. */
    status: (on = number) => statusOn(on)?.body.replace(/^.*\n/, '') ?? '',
    ledger: (on = number) => decodeLedger(statusOn(on)?.body ?? ''),
    /** Comments anywhere that carry a marker, such as `fix-issue:plan` or `fix-bug-escalation`. */
    marked: (marker: string) => github.comments.filter(({ body }) => body.includes(`<!-- ${marker}`)),
    label: (user = 'maintainer') => github.label(number, 'fix-issue', { user }),
    say: (body: string, { user = 'maintainer', on = number } = {}) => github.comment(on, body, { user }),
  };
}
