// Reads the GitHub Actions jobs that run for an ordinary pull request. Local actions and workflows are read in place.

import { posix } from 'node:path';
import { parseDocument } from 'yaml';
import { z } from 'zod';
import type { ProjectFiles } from '../../../features/doctor/project-files.js';
import {
  matchesPush,
  type PullBranches,
  type Workflow,
  type WorkflowJob,
  WorkflowStep,
} from '../../../forge/github/workflow-file.js';
import { fill, fillAll, holds, type Scope } from './expressions.js';
import {
  type ActionStep,
  CHECKOUT,
  type Ci,
  type CiJob,
  type CiService,
  type CiStep,
  isKnown,
  SECRET,
  UNKNOWN,
  type Variables,
} from './job.js';
import { ordinaryLegs } from './legs.js';
import { isUnusual, taskOf } from './matrix.js';

const AGENT_SETUP = 'copilot-setup-steps';
/** Ends a cycle of actions or workflows that call each other. */
const MAX_DEPTH = 4;
const LOCAL = /^[.$]\//;
const CHECKOUT_ACTION = /^[\w-]+\/checkout(-action)?@/;

const Inputs = z.record(
  z.string(),
  z.object({ default: z.unknown().optional(), type: z.unknown().optional() }).catch({}),
);
const CompositeAction = z.object({ inputs: Inputs.catch({}), runs: z.object({ steps: z.array(WorkflowStep) }) });

interface Reading {
  files: ProjectFiles;
  workflows: Workflow[];
  /** Every tool version that the gating workflows name outside a matrix. */
  usualVersions: string[];
  unreadable: string[];
}

function inputsFor(declared: unknown, given: Variables, scope: Scope): Scope['inputs'] {
  const entries = Object.entries(Inputs.catch({}).parse(declared)).map(([name, input]) => {
    const value = given[name] ?? fill(`${input.default ?? ''}`, scope);
    return [name, input.type === 'boolean' ? value === 'true' : value];
  });
  return { ...given, ...Object.fromEntries(entries) };
}

function secretsIn(env: Variables, scope: Scope): string[] {
  return Object.keys(env).filter((name) => fill(env[name] ?? '', scope).includes(SECRET));
}

function readAction(files: ProjectFiles, folder: string): z.infer<typeof CompositeAction> | undefined {
  const text = files.read(`${folder}/action.yml`) ?? files.read(`${folder}/action.yaml`) ?? '';
  try {
    return CompositeAction.parse(parseDocument(text, { logLevel: 'silent' }).toJS());
  } catch {
    return undefined;
  }
}

/** What a script appends to one of the runner's files. A value that is computed is unknown. */
function valuesWrittenTo(file: string, script: string): Variables {
  const lines = script.matchAll(new RegExp(`^(.*?)echo ["']?([\\w-]+)=(.*?)["']? *>> *"?\\$\\{?${file}`, 'gm'));
  const entries = [...lines].flatMap(([, before, name, value = '']) => {
    // It is under a condition, and the usual case is the one that sets nothing.
    if (before) return [];
    return [[name, /[$`]/.test(value.replaceAll(CHECKOUT, '')) ? UNKNOWN : value]];
  });
  return Object.fromEntries(entries);
}

function readSteps(files: ProjectFiles, steps: WorkflowStep[], outer: Scope, depth = 0): CiStep[] {
  return steps.flatMap((step): CiStep[] => {
    const env = { ...outer.env, ...fillAll(step.env, outer) };
    const scope = { ...outer, env };
    if (step.if !== undefined && !holds(step.if, scope)) return [];
    const mayFail = holds(step['continue-on-error'] ?? 'false', scope);
    const { uses, run = '', shell = '' } = step;
    if (!uses) {
      const cwd = fill(step['working-directory'] ?? '.', scope);
      const language = /^(python|node|ruby|perl|php|Rscript|julia)/.exec(shell)?.[0];
      const script = fill(language ? `${language} <<'END'\n${run}\nEND` : run, scope);
      // Later steps see what this one exports.
      Object.assign(outer.env, valuesWrittenTo('GITHUB_ENV', script));
      const folder = /^echo ["']?\$\{?(?:GITHUB_WORKSPACE|PWD)\}?(\/[\w./-]+)["']? *>> *"?\$\{?GITHUB_PATH/m.exec(
        script,
      );
      if (folder) outer.env.PATH = `${CHECKOUT}${folder[1]}:$PATH`;
      if (step.id && outer.outputs) outer.outputs[step.id] = valuesWrittenTo('GITHUB_OUTPUT', script);
      return [{ name: step.name, run: script, cwd, env, secrets: secretsIn(step.env, outer), mayFail }];
    }
    const given = fillAll(step.with, scope);
    if (!LOCAL.test(uses)) return [{ uses, with: given, env, mayFail }];
    const action = depth < MAX_DEPTH ? readAction(files, uses.slice(2)) : undefined;
    if (!action) return [{ uses, with: given, env, mayFail }];
    const inner = { ...scope, env: { ...env }, outputs: {}, inputs: inputsFor(action.inputs, given, scope) };
    const ownFolder = /\$\{\{ *github\.action_path *\}\}|\$\{?GITHUB_ACTION_PATH\}?/g;
    const located = action.runs.steps.map((each) => ({
      ...each,
      run: each.run?.replace(ownFolder, `.${uses.slice(1)}`),
    }));
    return readSteps(files, located, inner, depth + 1).map((each) => ({ ...each, mayFail: each.mayFail || mayFail }));
  });
}

function readServices(job: WorkflowJob, scope: Scope): Record<string, CiService> {
  const entries = Object.entries(job.services).map(([id, { image, env, ports, options = '', ...others }]) => [
    id,
    {
      image: fill(image, scope),
      env: fillAll(env, scope),
      ports: ports?.map((port) => fill(port, scope)),
      options: fill(options, scope),
      otherKeys: Object.keys(others),
    },
  ]);
  return Object.fromEntries(entries);
}

/** `job.services.ID.ports`. Where CI lets Docker pick the outer port, we use the inner one. */
function jobContext(services: Record<string, CiService>): object {
  const portsOf = ({ ports = [] }: CiService): object =>
    Object.fromEntries(
      ports.map((port) => port.replace('/tcp', '').split(':')).map((p) => [p.at(-1), p.at(-2) ?? p[0]]),
    );
  return { services: Object.fromEntries(Object.entries(services).map(([id, each]) => [id, { ports: portsOf(each) }])) };
}

const usesAction = (steps: WorkflowStep[], name: RegExp): boolean => steps.some(({ uses }) => name.test(uses ?? ''));

function obstacleTo({ environment }: WorkflowJob, steps: CiStep[]): string | undefined {
  const checkouts = steps.filter((step) => 'uses' in step).filter(({ uses }) => CHECKOUT_ACTION.test(uses));
  const isOther = (step: ActionStep): boolean => isKnown(step.with.repository || UNKNOWN);
  const folders = checkouts.filter(isOther).map((step) => posix.normalize(step.with.path || '.'));
  if (environment !== undefined) return 'runs in a deployment environment';
  if (steps.some((step) => 'run' in step && folders.includes(posix.normalize(step.cwd ?? '.'))))
    return 'tests another repository';
  const isElsewhere = checkouts.length > 0 && checkouts.every((step) => step.with.path || isOther(step));
  return isElsewhere ? 'needs another layout of the checkout' : undefined;
}

function preparationOf(reading: Reading, workflow: Workflow, job: WorkflowJob, scope: Scope): CiStep[] | undefined {
  if (!usesAction(job.steps, /\/download-artifact@/)) return undefined;
  return (job.needs ?? []).flatMap((id) => {
    const earlier = workflow.jobs[id];
    if (!earlier || !usesAction(earlier.steps, /\/upload-artifact@/)) return [];
    const leg = ordinaryLegs(earlier, scope, reading.usualVersions)[0] ?? scope;
    const steps = earlier.steps.map((step) => ({ ...workflow.defaults?.run, ...earlier.defaults?.run, ...step }));
    return readSteps(reading.files, steps, { ...leg, env: fillAll({ ...workflow.env, ...earlier.env }, leg) });
  });
}

function readJob(reading: Reading, workflow: Workflow, id: string, leg: Scope): CiJob[] {
  const job = workflow.jobs[id] as WorkflowJob;
  const shared = fillAll(workflow.env, leg);
  const services = readServices(job, { ...leg, env: shared });
  const scope = { ...leg, job: jobContext(services) };
  const defaults = { ...workflow.defaults?.run, ...job.defaults?.run };
  const steps = readSteps(
    reading.files,
    job.steps.map((step) => ({ ...defaults, ...step })),
    { ...scope, env: { ...shared, ...fillAll(job.env, scope) }, outputs: {} },
  );
  const image = z.union([z.string(), z.object({ image: z.string() }).transform((each) => each.image)]).catch('');
  return [
    {
      file: workflow.path,
      id,
      title: job.name && fill(job.name, scope),
      task: taskOf(leg.matrix ?? {}),
      steps,
      preparation: preparationOf(reading, workflow, job, leg),
      obstacle: obstacleTo(job, steps),
      services,
      isOutdated: /ubuntu-(1\d|20)\.04/.test(fill(`${job['runs-on']}`, leg)),
      isForOtherSystem: leg.os !== undefined,
      hasMatrix: job.strategy !== undefined,
      isUnusual: isUnusual([id.replace(/^ma(in|ster)$/, ''), leg.matrix, fill(`${job['runs-on']}`, leg)]),
      secrets: secretsIn(job.env, scope),
      container: fill(image.parse(job.container), scope) || undefined,
      hasSubmodules: steps.some((step) => 'uses' in step && /^(true|recursive)$/.test(step.with.submodules ?? '')),
    },
  ];
}

function readJobs(reading: Reading, workflow: Workflow, scope: Scope, depth = 0): CiJob[] {
  const verdicts = new Map<string, boolean>();
  function runs(id: string): boolean {
    if (!verdicts.has(id)) {
      verdicts.set(id, false);
      const { if: condition = 'true', needs = [] } = workflow.jobs[id] ?? {};
      verdicts.set(
        id,
        holds(condition, scope) && (/(always|cancelled|failure)\(\)/.test(condition) || needs.every(runs)),
      );
    }
    return verdicts.get(id) === true;
  }
  return Object.entries(workflow.jobs).flatMap(([id, job]) =>
    (runs(id) ? ordinaryLegs(job, scope, reading.usualVersions) : []).flatMap((leg) => {
      if (!job.uses) return readJob(reading, workflow, id, leg);
      const path = LOCAL.test(job.uses) && posix.normalize(job.uses.slice(2));
      const called = reading.workflows.find((each) => each.path === path);
      if (!called) reading.unreadable.push(job.uses.replace(/@.*/, ''));
      if (!called || depth >= MAX_DEPTH) return [];
      const inputs = inputsFor(called.on.workflow_call?.inputs, fillAll(job.with, leg), leg);
      const jobs = readJobs(reading, called, { ...scope, inputs }, depth + 1);
      return jobs.map((each) => ({
        ...each,
        caller: id,
        task: each.task || taskOf(leg.matrix ?? {}),
        hasMatrix: each.hasMatrix || job.strategy !== undefined,
      }));
    }),
  );
}

/** `gating` are those of the repository's workflows that start for a pull request. */
export function readGitHubActions(files: ProjectFiles, gating: Workflow[], branches: PullBranches): Ci {
  const workflows = files.workflows();
  const usualVersions = gating.flatMap(({ text }) =>
    [...text.matchAll(/^ +[\w-]+-version: *["']?(\d[\w.]*)/gm)].map(([, version = '']) => version),
  );
  const reading: Reading = { files, workflows, usualVersions, unreadable: [] };
  const scopeFor = (event: Scope['event']): Scope => ({ event, branches, matrix: {}, env: {}, inputs: {} });
  const agent = workflows.find(({ jobs }) => AGENT_SETUP in jobs);

  const isForOtherBranches = ({ path, on: { pull_request: pull, push } }: Workflow): boolean =>
    !gating.some((each) => each.path === path) && Boolean(pull?.branches ?? push?.branches);

  const jobs = gating.flatMap((workflow) => {
    const { pull_request: pull, push } = workflow.on;
    // A job may skip one event because the other also starts it.
    const onPull = pull ? readJobs(reading, workflow, scopeFor('pull_request')) : [];
    const onPush = push && matchesPush(push, branches.branch) ? readJobs(reading, workflow, scopeFor('push')) : [];
    return [...onPull, ...onPush.filter(({ id }) => !onPull.some((job) => job.id === id))]
      .filter(({ id }) => id !== AGENT_SETUP)
      .map((job) => ({ ...job, paths: (pull ?? push)?.paths }));
  });
  return {
    jobs,
    otherJobs: workflows
      .filter(isForOtherBranches)
      .flatMap((workflow) => readJobs({ ...reading, unreadable: [] }, workflow, scopeFor('push'))),
    agentSetup: agent && readJob(reading, agent, AGENT_SETUP, scopeFor('pull_request'))[0],
    unreadable: [...new Set(reading.unreadable)],
  };
}
