// A scene's events, run under act with the model key as the caller's only secret.
import { expect, vi } from 'vitest';
import { stringify } from 'yaml';
import type { WebhookEvent } from '../github/index.ts';
import { KEY, type Scene } from '../scene/index.ts';
import { BRANCH, FIXED } from '../scene/project.ts';
import { followDispatches, type RunOptions, type RunResult, runWorkflow } from './index.ts';

// Several passes of ten processes each can outlast the usual limit on a busy machine.
vi.setConfig({ testTimeout: 360_000 });

type Options = Partial<Omit<RunOptions, 'github' | 'event'>>;

const optionsFor = ({ github, models }: Scene, options: Options) => ({
  github,
  secrets: { ANTHROPIC_API_KEY: KEY },
  env: { ANTHROPIC_BASE_URL: models.url },
  ...options,
});

export const runOnce = (scene: Scene, event: WebhookEvent, options: Options = {}) =>
  runWorkflow({ ...optionsFor(scene, options), event });

/** The event's run, and then every run that is dispatched. */
export async function deliver(scene: Scene, event: WebhookEvent, options: Options = {}): Promise<RunResult[]> {
  return [await runOnce(scene, event, options), ...(await followDispatches(optionsFor(scene, options)))];
}

/** The jobs that started, such as `route plan! finalize`. A `!` marks one that failed. */
export function jobsOf({ jobs }: RunResult): string {
  const started = Object.entries(jobs).filter(([, result]) => result !== 'skipped');
  return started.map(([job, result]) => (result === 'success' ? job : `${job}!`)).join(' ');
}

export const logsOf = (runs: RunResult[]) => runs.map(({ log }) => log).join('\n\n');

/** What the last step that uses one of our actions gave. */
export const outputsOf = ({ steps }: RunResult, action: string) =>
  steps.findLast(({ uses }) => uses?.replace(/@.*/, '').endsWith(`/actions/${action}`))?.outputs;

export const setupAction = (run: string) => ({
  '.github/actions/fix-issue-setup/action.yml': stringify({
    runs: { using: 'composite', steps: [{ shell: 'bash', run }] },
  }),
});

/** The workflow commands that GitHub would show as errors. */
export const errorsOf = ({ log }: RunResult) => log.split('\n').filter((line) => line.includes('::error'));

export const FIRST_PASS = 'route plan implement validate publish review finalize';
export const FIX_PASS = 'route implement validate publish review finalize';

export function expectNothingPublished({ github }: Scene): void {
  expect({ pushes: github.pushes, pulls: github.pulls }).toEqual({ pushes: [], pulls: [] });
}

/** One pull request, out of draft, with the bug fixed at its head. */
export function expectReady(scene: Scene): void {
  const { github } = scene;
  expect(github.pulls, scene.status()).toMatchObject([{ head: BRANCH, base: 'main', state: 'open', draft: false }]);
  expect(github.readFile('mean.js', BRANCH)).toContain(FIXED);
  expect(scene.ledger()).toMatchObject({ owner: null, work: { outcome: 'ready', promoted: github.head(BRANCH) } });
}
