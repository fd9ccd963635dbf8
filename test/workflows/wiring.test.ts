import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { jobsOf, PassName, stagesOf } from '../../src/core/ledger/pass-table.ts';
import { type Job, SEQUENCE, STAGE_NAMES } from '../../src/core/ledger/sequence.ts';
import { PaidJob } from '../../src/core/ledger/spend.ts';
import type { Permissions } from '../support/github/index.ts';

interface Step {
  if?: string;
  uses?: string;
  run?: string;
  with?: Record<string, unknown>;
}

interface Definition {
  if?: string;
  needs?: Job[];
  steps: Step[];
  permissions: Permissions;
  outputs?: Record<string, string>;
  'cache-mode'?: string;
}

const read = (path: string) => parse(readFileSync(new URL(`../../${path}`, import.meta.url), 'utf8'));
const workflow = read('.github/workflows/fix-issue.yml');
const { doctor, 'doctor-checks': doctorChecks, ...ofThePass } = workflow.jobs;
const jobs: Record<Job, Definition> = ofThePass;
const names = Object.keys(jobs) as Job[];
const everyStep: Step[] = [
  ...Object.values(jobs).flatMap(({ steps }) => steps),
  ...read('action.yml').runs.steps,
  ...read('examples/review-only.yml').jobs.review.steps,
];

const actionOf = ({ uses }: Step) => /^\$\/actions\/(.+)/.exec(uses ?? '')?.[1];
const ancestorsOf = (job: Job): Job[] => (jobs[job].needs ?? []).flatMap((need) => [need, ...ancestorsOf(need)]);

test('the jobs and their actions are the sequence that the in-process runner follows', () => {
  const wired = names.map((job) => [job, jobs[job].steps.flatMap((step) => actionOf(step) ?? [])]);
  expect(wired).toEqual(Object.entries(SEQUENCE));
});

test.each(PassName.options)('in the %s pass, the workflow runs the stages that the pass table names', (pass) => {
  const holds = (condition: string): boolean => {
    const [, operator, name] = /^needs\.route\.outputs\.pass ([=!]=) '(.+)'$/.exec(condition) ?? [];
    expect(operator, condition).toBeDefined();
    return (name === pass) === (operator === '==');
  };
  for (const job of [...jobsOf(pass), 'route'] as const) {
    const running = jobs[job].steps.filter((step) => actionOf(step) && (step.if?.split(' && ').every(holds) ?? true));
    expect(running.map(actionOf)).toEqual(stagesOf(job, pass));
  }
});

test.each(names)('%s waits for every job before it, and needs each that it names', (job) => {
  const before = job === 'ask' ? ['route'] : names.slice(0, names.indexOf(job));
  expect(new Set(ancestorsOf(job))).toEqual(new Set(before));
  const named = [...JSON.stringify(jobs[job]).matchAll(/needs\.(\w+)\./g)].map(([, name]) => name);
  expect(jobs[job].needs ?? []).toEqual(expect.arrayContaining(named));
});

test.each(names)('each action in %s is handed every result that it declares, from the step that made it', (job) => {
  for (const step of jobs[job].steps.filter(actionOf)) {
    const { inputs } = read(`actions/${actionOf(step)}/action.yml`);
    expect(Object.keys(inputs)).toEqual(expect.arrayContaining(Object.keys(step.with ?? {})));
    for (const stage of STAGE_NAMES.filter((name) => name in inputs)) {
      const maker = names.find((name) => (SEQUENCE[name] as readonly string[]).includes(stage)) as Job;
      const made = `steps.${stage}.outputs.result`;
      expect(step.with?.[stage]).toContain(maker === job ? made : `needs.${maker}.outputs.${stage}`);
      expect(jobs[maker].outputs?.[stage]).toContain(made);
    }
  }
});

test.each(PaidJob.options.filter((job) => job !== 'finalize'))('finalize is told when %s never started', (job) => {
  for (const stage of SEQUENCE[job]) {
    expect(jobs[job].outputs?.[stage]).toContain(`|| steps.${stage}.outcome`);
    expect(jobs.finalize.steps.at(-1)?.with?.[stage]).toContain(`|| needs.${job}.result`);
  }
});

test.each([
  ['plan', ['approve', 'implement', 'validate']],
  ['implement', ['validate']],
] as const)('a question in %s fails no job, so %j must test for it', (asker, later) => {
  expect(jobs[asker].outputs?.asked).toContain(`steps.${asker}.outputs.asked`);
  for (const job of later) expect(jobs[job].if).toContain(`&& needs.${asker}.outputs.asked != 'true'`);
});

test.each(['implement', 'validate', 'review'] as const)('%s can write neither the repository nor its cache', (job) => {
  expect(new Set(Object.values(jobs[job].permissions))).toEqual(new Set(['read']));
  expect(JSON.stringify(jobs[job])).not.toContain('push-token');
  expect(jobs[job]['cache-mode']).toBe('read');
});

test("only jobs that cannot write run the repository's setup action", () => {
  const setUp = names.filter((job) => jobs[job].steps.some(({ uses }) => uses?.startsWith('./')));
  expect(setUp).toEqual(['implement', 'validate', 'review']);
});

test('the model key, the push token and the App reach only the jobs that use them', () => {
  const holders = (secret: string) => names.filter((job) => JSON.stringify(jobs[job]).includes(`secrets.${secret}`));
  expect(holders('anthropic-api-key')).toEqual([...PaidJob.options, 'ask']);
  for (const secret of ['push-token', 'app-id', 'app-private-key', 'delegate-token'])
    expect(holders(secret)).toEqual(['publish', 'finalize']);
});

test('`setup-env` reaches the actions that run the setup, and no others', () => {
  const given = everyStep.filter((step) => step.with?.['setup-env']).map(actionOf);
  expect(given).toEqual(['implement', 'validate', 'triage', 'run']);
});

test.each(['single-job.yml', 'review-only.yml'])('the job of %s cannot write the cache', (example) => {
  expect(Object.values(read(`examples/${example}`).jobs)).toMatchObject([{ 'cache-mode': 'read' }]);
});

test("the doctor's jobs cannot write, and the one that runs the repository's code has only the setup's secret", () => {
  for (const { permissions } of [doctor, doctorChecks])
    expect(new Set(Object.values(permissions))).toEqual(new Set(['read']));
  expect(JSON.stringify(doctorChecks).match(/secrets\.[\w-]+/g)).toEqual(['secrets.setup-env']);
  expect(doctorChecks['cache-mode']).toBe('read');
  expect(doctorChecks.steps[0].with['persist-credentials']).toBe(false);
  expect(doctor.steps.map((step: Step) => step.with?.only ?? step.uses?.split('@')[0])).toEqual([
    'actions/checkout',
    'settings',
  ]);
});

test('no checkout leaves its token behind', () => {
  const checkouts = everyStep.filter(({ uses }) => uses?.startsWith('actions/checkout@'));
  expect(new Set(checkouts.map((step) => step.with?.['persist-credentials']))).toEqual(new Set([false]));
});

test('no step is a script', () => {
  expect(everyStep.filter(({ run, uses }) => run !== undefined || !uses)).toEqual([]);
});

test.each(['fix-issue.yml', 'single-job.yml'])('%s grants exactly the union of what the jobs ask for', (example) => {
  const union: Permissions = {};
  for (const [scope, level] of names.flatMap((job) => Object.entries(jobs[job].permissions))) {
    if (union[scope] !== 'write') union[scope] = level;
  }
  expect(workflow.permissions).toEqual({});
  expect(read(`examples/${example}`).jobs['fix-issue'].permissions).toEqual(union);
});
