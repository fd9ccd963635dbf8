import { expect, test } from 'vitest';
import type { BeforeJob } from '../support/act/job-desk.ts';
import { deliver, expectNothingPublished, jobsOf, logsOf } from '../support/act/scene.ts';
import { setScene } from '../support/scene/index.ts';

test('a rejection with a reason gives a new plan, and a gated job with no record of an approval lets nothing through', async () => {
  const scene = await setScene();
  scene.github.setEnvironment('fix-issue', { reviewers: ['maintainer'] });
  const rejectFirstPlan: BeforeJob = (job, runId) => {
    if (job !== 'approve' || scene.asked('plan').length > 1) return undefined;
    scene.github.rejectRun(runId, { user: 'maintainer', comment: 'Handle an empty list too.' });
    return 'fail';
  };
  const runs = await deliver(scene, scene.label(), { beforeJob: rejectFirstPlan });

  expect(runs.map(jobsOf), logsOf(runs)).toEqual(['route plan approve! finalize', 'route plan approve! finalize']);
  expect(scene.marked('fix-issue:plan')).toHaveLength(2);
  expect(scene.asked('plan')[1]?.instruction).toContain('Handle an empty list too.');
  expect(scene.status()).toMatch(/no record that anybody approved.*approval: comment/s);
  expect(scene.asked('implement')).toEqual([]);
  expectNothingPublished(scene);
});
