// Runs the workflow's steps without act: each action in a process of its own, with its job's token and its inputs.

import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import { stagesOf } from '../../src/core/ledger/pass-table.ts';
import { Job, STAGE_NAMES, type StageName } from '../../src/core/ledger/sequence.ts';
import type { Run, WebhookEvent } from '../../test/support/github/index.ts';
import { measureProcess } from '../process.ts';
import { type Family, watchFamily } from './family.ts';
import { KEY, type Site, WORKFLOW } from './site.ts';

export interface Step {
  stage: StageName;
  wallMs: number;
  cpuMs: number;
  /** Of the stage together with all that it started. */
  peakMb: number;
  child: Family['child'];
}

interface Turn {
  run: Run;
  event: WebhookEvent;
  job: Job;
  stage: StageName;
  /** The job's `RUNNER_TEMP`. */
  temporary: string;
  results: Map<string, string>;
}

const yamlAt = ({ kit }: Site, path: string) => parse(readFileSync(join(kit.product, path), 'utf8'));

/** The action's defaults, and those of the workflow's inputs that have a value here. */
function inputsOf(site: Site, { run, job, stage, results }: Turn): Record<string, string> {
  const { permissions, steps } = yamlAt(site, WORKFLOW).jobs[job];
  const wired: Record<string, unknown> = steps.find(({ id }: { id?: string }) => id === stage).with;
  const declared: Record<string, { default?: string }> = yamlAt(site, `actions/${stage}/action.yml`).inputs;
  const inputs = Object.fromEntries(Object.entries(declared).map(([name, input]) => [name, input.default ?? '']));
  for (const [name, value] of Object.entries(wired)) {
    if (STAGE_NAMES.includes(name as StageName)) inputs[name] = results.get(name) ?? 'skipped';
    else if (name === 'anthropic-api-key') inputs[name] = KEY;
    else if (!`${value}`.includes('${{')) inputs[name] = `${value}`;
  }
  inputs['github-token'] = site.github.actionsToken(permissions, { job, runId: run.id });
  return Object.fromEntries(Object.entries(inputs).map(([name, value]) => [`INPUT_${name.toUpperCase()}`, value]));
}

async function runStep(site: Site, turn: Turn): Promise<{ step: Step; outputs: Map<string, string> }> {
  const { kit, github, checkout } = site;
  const { run, event, job, stage, temporary } = turn;
  const file = (name: string, text = '') => {
    writeFileSync(join(temporary, name), text);
    return join(temporary, name);
  };
  const env = {
    PATH: process.env.PATH,
    HOME: join(site.folder, 'home'),
    ...github.env,
    ...inputsOf(site, turn),
    ACTIONS_RUNTIME_TOKEN: github.runtimeToken(run.id, job),
    ANTHROPIC_BASE_URL: site.models.url,
    GITHUB_ACTOR: run.actor,
    GITHUB_EVENT_NAME: event.name,
    GITHUB_EVENT_PATH: file('event.json', JSON.stringify(event.payload)),
    GITHUB_OUTPUT: file('output'),
    GITHUB_RUN_ID: `${run.id}`,
    GITHUB_STEP_SUMMARY: file('summary'),
    GITHUB_WORKSPACE: checkout,
    RUNNER_TEMP: temporary,
  };
  mkdirSync(env.HOME, { recursive: true });

  let endWatch = (): Family => {
    throw new Error(`${stage} did not start.`);
  };
  const { status, stdout, stderr, wallMs, cpuMs, peakMb } = await measureProcess(
    [kit.node, join(kit.product, 'actions', stage, 'index.js')],
    { cwd: checkout, env, onStart: (timer) => (endWatch = watchFamily(timer)) },
  );
  const { togetherMb, child } = endWatch();
  if (status !== 0) throw new Error(`${stage} failed:\n${stdout.slice(-4000)}${stderr.slice(-4000)}`);
  const written = readFileSync(env.GITHUB_OUTPUT, 'utf8').matchAll(/^([\w-]+)<<(\S+)\n(.*?)\n\2$/gms);
  return {
    step: { stage, wallMs, cpuMs, peakMb: Math.max(peakMb, togetherMb), child },
    outputs: new Map([...written].map(([, name = '', , value = '']) => [name, value])),
  };
}

/** One run, as far as the `last` job. A step that fails is an error, since nothing here is meant to. */
export async function runOnce(site: Site, event: WebhookEvent & { runId?: number }, last?: Job): Promise<Step[]> {
  const { github } = site;
  const origin = { name: 'fix-issue', path: WORKFLOW, event: event.name, actor: event.payload.sender.login };
  const run = github.startRun({ ...(event.runId && { id: event.runId }), ...origin, attempt: 1 });
  const steps: Step[] = [];
  const results = new Map<string, string>();
  let routed = new Map([['jobs', '["route"]']]);
  for (const job of Job.options) {
    if (!routed.get('jobs')?.includes(`"${job}"`)) continue;
    const temporary = mkdtempSync(join(site.folder, 'job-'));
    site.renewCheckout();
    for (const stage of stagesOf(job, routed.get('pass'))) {
      const { step, outputs } = await runStep(site, { run, event, job, stage, temporary, results });
      steps.push(step);
      results.set(stage, outputs.get('result') ?? '');
      // The lenses' findings are held back until the judge has seen them.
      if (outputs.has('review-lens')) results.set('review-lens', outputs.get('review-lens') ?? '');
      if (stage === 'route') routed = outputs;
    }
    rmSync(temporary, { recursive: true });
    if (job === last) break;
  }
  github.finishRun(run.id, 'success');
  return steps;
}

/** The event's run, and then every run that is dispatched. */
export async function deliver(site: Site, event: WebhookEvent): Promise<Step[]> {
  const { github } = site;
  const steps = await runOnce(site, event);
  for (;;) {
    const next = github.dispatches.find(({ runId }) => github.run(runId).status === 'queued');
    if (!next) return steps;
    if (github.dispatches.length > 10) throw new Error('The runs keep dispatching one another.');
    steps.push(...(await runOnce(site, github.dispatchEvent(next))));
  }
}
