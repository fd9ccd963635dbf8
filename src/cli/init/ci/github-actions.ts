// Reads the GitHub Actions jobs that run for an ordinary pull request. Local workflows are read in place.

import { posix } from 'node:path';
import { z } from 'zod';
import type { ProjectFiles } from '../../../features/doctor/project-files.js';
import {
  matchesPush,
  type PullBranches,
  type Workflow,
  type WorkflowJob,
} from '../../../forge/github/workflow-file.js';
import { fill, fillAll, holds, type Scope } from './expressions.js';
import { inputsFor, LOCAL, MAX_DEPTH, readSteps, secretsIn } from './github-steps.js';
import {
  type ActionStep,
  type Ci,
  type CiJob,
  type CiService,
  type CiStep,
  isKnown,
  originOf,
  UNKNOWN,
} from './job.js';
import { ordinaryLegs } from './legs.js';
import { isUnusual, taskOf } from './matrix.js';

const AGENT_SETUP = 'copilot-setup-steps';
const CHECKOUT_ACTION = /^[\w-]+\/checkout(-action)?@/;

interface Reading {
  files: ProjectFiles;
  workflows: Workflow[];
  /** Every tool version that the gating workflows name outside a matrix. */
  usualVersions: string[];
  unreadable: string[];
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

const usesAction = (steps: CiStep[], name: RegExp): boolean =>
  steps.some((step) => 'uses' in step && name.test(step.uses));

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

/** The steps of the jobs that this one needs and that upload files. */
function preparationOf(reading: Reading, workflow: Workflow, job: WorkflowJob, scope: Scope): CiStep[] {
  return (job.needs ?? []).flatMap((id) => {
    const earlier = workflow.jobs[id];
    if (!earlier) return [];
    const leg = ordinaryLegs(earlier, scope, reading.usualVersions)[0] ?? scope;
    const steps = earlier.steps.map((step) => ({ ...workflow.defaults?.run, ...earlier.defaults?.run, ...step }));
    const origin = originOf({ file: workflow.path, id });
    const read = readSteps(reading.files, steps, { ...leg, env: fillAll({ ...workflow.env, ...earlier.env }, leg) });
    return usesAction(read, /\/upload-artifact@/)
      ? read.map((step) => ('run' in step ? { ...step, origin } : step))
      : [];
  });
}

function readJob(reading: Reading, workflow: Workflow, id: string, leg: Scope): CiJob[] {
  const job = workflow.jobs[id] as WorkflowJob;
  const shared = fillAll(workflow.env, leg);
  const env = { ...shared, ...fillAll(job.env, leg) };
  const services = readServices(job, { ...leg, env });
  const scope = { ...leg, job: jobContext(services) };
  const defaults = { ...workflow.defaults?.run, ...job.defaults?.run };
  const steps = readSteps(
    reading.files,
    job.steps.map((step) => ({ ...defaults, ...step })),
    { ...scope, env, outputs: {} },
  );
  const runner = fill(`${job['runs-on']}`, leg);
  // Where all of a workflow runs on ARM, that says nothing about one job.
  const hasUsualRunner = Object.values(workflow.jobs).some((each) => !isUnusual(each['runs-on']));
  const image = z.union([z.string(), z.object({ image: z.string() }).transform((each) => each.image)]).catch('');
  return [
    {
      file: workflow.path,
      id,
      title: job.name && fill(job.name, scope),
      task: taskOf(leg.matrix ?? {}),
      steps,
      preparation: usesAction(steps, /\/download-artifact@/) ? preparationOf(reading, workflow, job, leg) : undefined,
      obstacle: obstacleTo(job, steps),
      services,
      isOutdated: /ubuntu-(1\d|20)\.04/.test(runner),
      isForOtherSystem: leg.os !== undefined,
      hasMatrix: job.strategy !== undefined,
      isUnusual: isUnusual([id.replace(/^ma(in|ster)$/, ''), leg.matrix, hasUsualRunner ? runner : '']),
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
        [scope, { ...scope, isFromOwnBranch: true }].some((each) => holds(condition, each)) &&
          (/(always|cancelled|failure)\(\)/.test(condition) || needs.every(runs)),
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
        preparation: each.preparation?.length === 0 ? preparationOf(reading, workflow, job, leg) : each.preparation,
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
