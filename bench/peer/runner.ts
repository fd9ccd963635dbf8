// A runner's part, without act in the way: each step is a shipped action in a process of its own, on a fresh machine.
import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import { SEQUENCE, type StageName } from '../../src/core/ledger/sequence.ts';
import type { GitHub, WebhookEvent } from '../../test/support/github/index.ts';
import type { Kit } from '../figure.ts';
import { measureProcess, type Usage } from '../process.ts';
import { KEY, type Session } from './server.ts';

export const CALLER = '.github/workflows/fix-issue.yml';

export interface Machine {
  folder: string;
  checkout: string;
  env: Record<string, string | undefined>;
}

/** A shallow checkout, an empty home and an empty temporary folder, so that no run is helped by an earlier one. */
export function freshMachine({ scratch }: Kit, github: GitHub): Machine {
  const folder = mkdtempSync(join(scratch, 'm'));
  const [checkout, HOME, TMPDIR] = [join(folder, 'w'), join(folder, 'home'), join(folder, 'tmp')];
  for (const each of [HOME, TMPDIR]) mkdirSync(each);
  const env = { PATH: process.env.PATH, HOME, TMPDIR };
  execFileSync('git', ['clone', '--quiet', '--depth=1', `file://${github.git.path}`, checkout], { env });
  return { folder, checkout, env };
}

export interface Step extends Usage {
  checkout: string;
  outputs: Record<string, string>;
}

export interface StepOptions {
  inputs?: Record<string, string>;
  models?: Session;
  env?: Record<string, string>;
  /** The job's, if it is not a job of our workflow. */
  permissions?: Record<string, string>;
}

export type Run = ReturnType<typeof startRun>;

export function startRun(kit: Kit, github: GitHub, event: WebhookEvent) {
  const { jobs } = parse(readFileSync(join(kit.product, CALLER), 'utf8'));
  const actor = event.payload.sender.login;
  const { id } = github.startRun({ name: 'fix-issue', path: CALLER, event: event.name, actor, attempt: 1 });
  /** The `result` of each step that has succeeded, which later steps are given as the workflow gives it. */
  const results: Record<string, string> = {};

  /** Runs one action, which must succeed. */
  async function step(action: StageName, { inputs, models, permissions, env: more }: StepOptions = {}): Promise<Step> {
    const [job = ''] = Object.entries(SEQUENCE).find(([, stages]) => stages.some((stage) => stage === action)) ?? [];
    const { folder, checkout, env } = freshMachine(kit, github);
    const temporary = mkdtempSync(join(folder, 'runner'));
    const file = (name: string, content = ''): string => {
      writeFileSync(join(temporary, name), content);
      return join(temporary, name);
    };
    const token = github.actionsToken(permissions ?? jobs[job].permissions, { job, runId: id });
    const declared = parse(readFileSync(join(kit.product, 'actions', action, 'action.yml'), 'utf8')).inputs;
    const given = Object.entries({ ...results, 'github-token': token, 'anthropic-api-key': KEY, ...inputs });
    const variables = {
      ...env,
      ...github.env,
      ...more,
      ...Object.fromEntries(
        given.filter(([name]) => name in declared).map(([name, value]) => [`INPUT_${name.toUpperCase()}`, value]),
      ),
      ACTIONS_RUNTIME_TOKEN: github.runtimeToken(id, job),
      ANTHROPIC_BASE_URL: models?.url,
      GITHUB_ACTOR: actor,
      GITHUB_EVENT_NAME: event.name,
      GITHUB_EVENT_PATH: file('event.json', JSON.stringify(event.payload)),
      GITHUB_OUTPUT: file('output'),
      GITHUB_RUN_ID: `${id}`,
      GITHUB_STEP_SUMMARY: file('summary'),
      GITHUB_WORKSPACE: checkout,
      RUNNER_TEMP: temporary,
    };
    const command = [kit.node, join(kit.product, 'actions', action, 'index.js')];
    const usage = await measureProcess(command, { cwd: checkout, env: variables });
    const written = readFileSync(variables.GITHUB_OUTPUT, 'utf8').matchAll(/^([\w-]+)<<(\S+)\n(.*?)\n\2$/gms);
    const faults = [...github.violations, ...(models?.faults ?? [])];
    if (faults.length > 0) throw new Error(`${action} was refused: ${faults.join('; ')}`);
    if (usage.status !== 0) throw new Error(`${action} failed:\n${usage.stdout}${usage.stderr}`);
    const outputs = Object.fromEntries([...written].map(([, name, , value]) => [name, value]));
    results[action] = outputs.result ?? '';
    return { ...usage, checkout, outputs };
  }

  return { step, finish: () => github.finishRun(id) };
}
