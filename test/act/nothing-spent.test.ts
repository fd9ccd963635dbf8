import { expect, test } from 'vitest';
import { errorsOf, expectNothingPublished, jobsOf, runOnce, setupAction } from '../support/act/scene.ts';
import { setScene } from '../support/scene/index.ts';

test('a missing key gives one clear message, and nothing counts as spent', async () => {
  const scene = await setScene({ config: { approval: 'none' } });
  const run = await runOnce(scene, scene.label(), { secrets: {} });

  expect(jobsOf(run), run.log).toBe('route plan! finalize');
  expect(errorsOf(run)).toEqual([expect.stringMatching(/There is no model key\. Put an Anthropic API key in/)]);
  expect(run.log).not.toMatch(/\bat .*:\d+:\d+/);
  expect(scene.status()).toContain('There is no model key.');
  expect(scene.ledger()?.work.account).toEqual({ budget: 15, charges: [], reserved: {} });
  expect(scene.github.dispatches).toEqual([]);
  expectNothingPublished(scene);
});

test('a failing setup action stops the pass, and the implementer has spent nothing', async () => {
  const scene = await setScene({ config: { approval: 'none' }, files: setupAction('exit 1') });
  const run = await runOnce(scene, scene.label());

  expect(jobsOf(run), run.log).toBe('route plan implement! finalize');
  expect(scene.status()).toContain('The implement job failed before `implement` could start.');
  const account = scene.ledger()?.work.account;
  expect(new Set(account?.charges.map(({ stage }) => stage))).toEqual(new Set(['classify', 'plan']));
  expect(account?.reserved).toEqual({});
  expect(scene.github.dispatches).toEqual([]);
  expectNothingPublished(scene);
});

test('a job that is skipped after its allowance was reserved has spent nothing', async () => {
  const scene = await setScene();
  const { github } = scene;
  github.setEnvironment('fix-issue', { reviewers: ['maintainer'] });
  // The approval and the reservation are saved, but the job is told otherwise.
  github.afterRequest(({ job, write }) => (job === 'approve' && write ? { status: 422 } : undefined));
  const run = await runOnce(scene, scene.label(), {
    beforeJob: (job, runId) => job === 'approve' && github.approveRun(runId, { user: 'maintainer' }),
  });

  expect(jobsOf(run), run.log).toBe('route plan approve! finalize');
  const work = scene.ledger()?.work;
  expect(work?.approval).toMatchObject({ by: 'maintainer' });
  expect(new Set(work?.account.charges.map(({ stage }) => stage))).toEqual(new Set(['classify', 'plan']));
  expect(work?.account.reserved).toEqual({});
});
