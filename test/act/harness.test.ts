import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { findProgram } from '../../scripts/tools.mjs';
import { followDispatches, isTriggered, runWorkflow } from '../support/act/index.ts';
import type { Files } from '../support/github/index.ts';
import { startScenario } from '../support/github/scenario.ts';

const CHECKOUT = 'actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1';
const SETUP = './.github/actions/fix-issue-setup';

const setupAction = {
  '.github/actions/fix-issue-setup/action.yml': stringify({
    runs: { using: 'composite', steps: [{ shell: 'bash', run: 'echo TOOLCHAIN=ready >> "$GITHUB_ENV"' }] },
  }),
};

const expression = (text: string) => `\${{ ${text} }}`;
const probe = (deeds: string, value = '') => ({
  id: 'probe',
  uses: 'acme/fix-issue/actions/probe@v1',
  with: { do: deeds, value },
});
const job = (steps: object[], rest = {}) => ({ 'runs-on': 'ubuntu-24.04', steps, ...rest });
const callLine = (permissions: object) => ({
  call: {
    uses: 'OWNER/fix-issue/.github/workflows/line.yml@v1',
    permissions,
    secrets: { word: expression('secrets.WORD') },
  },
});

async function startWith(jobs: object, files: Files = {}) {
  const on = { issues: { types: ['labeled'] }, pull_request: null, workflow_dispatch: { inputs: { from: {} } } };
  const { github } = await startScenario({
    files: { '.github/workflows/fix-issue.yml': stringify({ on, jobs }), ...files },
  });
  return {
    github,
    event: github.label(github.openIssue({ title: 'Broken' }).number, 'fix-issue'),
    product: fileURLToPath(new URL('../support/act/fixture', import.meta.url)),
    secrets: { WORD: 'sesame' },
    env: { ARTIFACT_LIBRARY: new URL('../../node_modules/@actions/artifact/lib/artifact.js', import.meta.url).href },
  };
}

test('each job of a called workflow has its own scopes and workspace, and a failed one keeps its outputs', async () => {
  const options = await startWith(callLine({ contents: 'read', issues: 'write' }), setupAction);
  const { github } = options;
  const statuses: string[] = [];
  const run = await runWorkflow({ ...options, attempt: 2, beforeJob: (_, id) => statuses.push(github.run(id).status) });

  expect(run.jobs, run.log).toEqual({ first: 'success', reader: 'failure', unreached: 'skipped', last: 'success' });
  const files = '.git .github';
  expect(run.steps).toMatchObject([
    { job: 'first', uses: CHECKOUT },
    { job: 'first', uses: SETUP },
    { job: 'first', uses: undefined },
    { job: 'first', uses: '$/actions/probe', outputs: { files, toolchain: 'ready', status: '201', sandboxed: 'yes' } },
    { job: 'reader', result: 'failure', outputs: { files: '', status: '403', run: `${run.runId}.2` } },
    { job: 'last', result: 'success', outputs: { value: 'failure, left behind' } },
  ]);
  expect(run.steps[3]?.outputs.node).toMatch(findProgram('node24') ? /^v24\./ : process.version);
  expect(run.summaries).toEqual({ first: '# Done\n' });
  expect(github.comments).toMatchObject([{ body: 'From first' }]);
  expect(github.requests.filter(({ write }) => write)).toMatchObject([
    { job: 'first' },
    { job: 'reader', status: 403 },
  ]);
  expect(statuses).toEqual(['in_progress', 'in_progress', 'in_progress']);
  expect(github.run(run.runId)).toMatchObject({ status: 'completed', conclusion: 'failure' });
  expect(github.violations).toEqual([]);
});

test('a called job that asks for more than the caller grants fails the whole run', async () => {
  const run = await runWorkflow(await startWith(callLine({ contents: 'read', issues: 'read' })));
  expect(run).toMatchObject({ conclusion: 'startup_failure', exitCode: 1, steps: [] });
  expect(run.log).toBe("The nested job 'first' is requesting 'issues: write', but is only allowed 'issues: read'.");
});

test("a skipped job's outputs are empty", async () => {
  const outputs = { value: expression('steps.probe.outputs.value') };
  const steps = [
    { ...probe('echo', expression("needs.idle.outputs.value || 'fallback'")), id: 'one' },
    { ...probe('parse', expression('toJSON(needs)')), id: 'all' },
    { if: 'needs.idle.outputs.value', run: 'false' },
  ];
  const idle = job([probe('echo', 'never')], { if: 'github.run_attempt == 9', outputs });
  const run = await runWorkflow(await startWith({ idle, next: job(steps, { needs: 'idle', if: 'always()' }) }));
  expect(run.jobs, run.log).toEqual({ idle: 'skipped', next: 'success' });
  expect(run.steps[0]?.outputs).toEqual({ value: 'fallback' });
  expect(JSON.parse(run.steps[1]?.outputs.value ?? '')).toEqual({
    idle: { result: 'skipped', outputs: { value: '' } },
  });
});

test('a test can fail a job before it does anything', async () => {
  const options = await startWith(callLine({ contents: 'read', issues: 'write' }));
  const run = await runWorkflow({ ...options, beforeJob: (id) => id === 'reader' && 'fail' });
  expect(run.jobs, run.log).toMatchObject({ first: 'success', reader: 'failure', last: 'success' });
  expect(run.steps.map(({ uses }) => uses)).not.toContain(SETUP);
  expect(options.github.requests.filter((request) => request.job === 'reader')).toEqual([]);
});

test.each([
  ['with', setupAction, [SETUP, undefined], 'ready'],
  ['without', {}, [], 'none'],
])('a composite root action runs %s a setup action', async (_, files, setupSteps, toolchain) => {
  const permissions = { contents: 'read', issues: 'write' };
  const run = await runWorkflow(await startWith({ all: job([{ uses: 'acme/fix-issue@v1' }], { permissions }) }, files));
  expect(run.jobs, run.log).toEqual({ all: 'success' });
  expect(run.steps.map(({ uses }) => uses)).toEqual(['acme/fix-issue@v1', CHECKOUT, ...setupSteps, '$/actions/probe']);
  expect(run.steps.at(-1)?.outputs).toMatchObject({ toolchain, status: '201' });
});

test('an artifact reaches a later job, and a dispatched run', async () => {
  const artifact = expression('needs.make.outputs.id');
  const options = await startWith({
    make: job([probe('upload')], {
      if: "github.event_name == 'issues'",
      outputs: { id: expression('steps.probe.outputs.artifact') },
    }),
    use: job([probe('download', artifact)], { needs: 'make' }),
    pass: job([probe('dispatch', `${artifact} ${expression('github.run_id')}`)], {
      needs: 'make',
      permissions: { actions: 'write' },
    }),
    later: job([probe('download', expression('inputs.from'))], { if: 'inputs.from', permissions: { actions: 'read' } }),
  });
  const first = await runWorkflow(options);
  expect(first.jobs, first.log).toEqual({ make: 'success', use: 'success', pass: 'success', later: 'skipped' });
  expect(first.steps.find((step) => step.job === 'use')?.outputs).toEqual({ note: 'A note' });

  const followed = await followDispatches(options);
  expect(followed, followed[0]?.log).toMatchObject([{ steps: [{ job: 'later', outputs: { note: 'A note' } }] }]);
  expect(followed[0]?.runId).not.toBe(first.runId);
  expect(options.github.violations).toEqual([]);
});

test('checkout gives a pull request its trial merge, shallow and without credentials', async () => {
  const checks = 'test -f ours -a -f theirs -a -f .git/shallow && ! grep -i authorization .git/config';
  const steps = [{ uses: CHECKOUT, with: { 'persist-credentials': false } }, { run: checks }];
  const deep = [{ uses: CHECKOUT, with: { ref: 'topic', 'fetch-depth': 0 } }, { run: 'git diff origin/main...topic' }];
  const options = await startWith({ merge: job(steps), deep: job(deep), blind: job(steps, { permissions: {} }) });
  options.github.commit('topic', { theirs: 'text\n' });
  options.github.commit('main', { ours: 'text\n' });
  const run = await runWorkflow({ ...options, event: options.github.openPull({ head: 'topic' }) });
  expect(run.jobs, run.log).toEqual({ merge: 'success', deep: 'success', blind: 'failure' });
});

test('cancelling a run interrupts its step', async () => {
  const options = await startWith({ slow: job([probe('cancel wait')], { permissions: { actions: 'write' } }) });
  const run = await runWorkflow(options);
  expect(run, run.log).toMatchObject({ conclusion: 'cancelled', jobs: { slow: 'failure' } });
});

test('an event that the caller does not listen for starts no run', async () => {
  const options = await startWith({ any: job([probe('echo')]) });
  const closed = { ...options, event: options.github.closeIssue(1) };
  expect([isTriggered(options), isTriggered(closed)]).toEqual([true, false]);
  await expect(runWorkflow(closed)).rejects.toThrow('does not listen for issues closed');
  expect(options.github.runs).toEqual([]);
});
