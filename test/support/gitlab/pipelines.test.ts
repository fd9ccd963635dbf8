import { expect, test } from 'vitest';
import type { JobScript } from './index.ts';
import { startScenario } from './scenario.ts';

test('a pipeline’s status follows from its jobs', async () => {
  const { gitlab } = await startScenario();
  const statusOf = (...jobs: Omit<JobScript, 'name'>[]) => {
    gitlab.setCi(jobs.map((job) => ({ name: 'job', ...job })));
    return gitlab.pipelineStatus(gitlab.runPipeline('main'));
  };
  const failing: JobScript[] = [{ name: 'child', status: 'failed' }];
  expect(statusOf({ status: 'failed', allowFailure: true })).toBe('success');
  expect(statusOf({}, { status: 'manual' })).toBe('success');
  expect(statusOf({ status: 'manual' })).toBe('skipped');
  expect(statusOf({}, { status: 'manual', allowFailure: false })).toBe('manual');
  expect(statusOf({ status: 'failed' }, { seconds: 600 })).toBe('running');
  expect(statusOf({ downstream: { jobs: failing } })).toBe('success');
  expect(statusOf({ downstream: { jobs: failing, strategy: 'depend' } })).toBe('failed');
});

test('a merged-results pipeline tests a real merge, and head_pipeline can be stale', async () => {
  const { gitlab, api, id } = await startScenario();
  const head = gitlab.commit('fix', { a: 'a' });
  const base = gitlab.commit('main', { b: 'b' });
  gitlab.setCi(({ read }) => [{ name: `${read('a')}${read('b')}` }], ['merged results']);
  gitlab.openMergeRequest({ branch: 'fix' });
  const [pipeline] = await api.MergeRequests.allPipelines(id, 1);
  expect(pipeline).toMatchObject({ ref: 'refs/merge-requests/1/merge', source: 'merge_request_event' });
  expect((await api.Commits.show(id, pipeline.sha)).parent_ids).toEqual([base, head]);
  expect(await api.Jobs.all(id, { pipelineId: pipeline.id })).toMatchObject([{ name: 'ab' }]);
  expect(await api.Pipelines.all(id, { sha: head })).toEqual([]);

  gitlab.commit('fix', { b: 'conflict' });
  expect((await api.MergeRequests.show(id, 1)).head_pipeline.id).toBe(pipeline.id);
  expect((await api.MergeRequests.show(id, 1)).head_pipeline.ref).toBe('refs/merge-requests/1/head');
});

test('child pipelines are found only through their trigger jobs, and one may be unreadable', async () => {
  const { gitlab, api, id, call } = await startScenario();
  const jobs = [{ name: 'inner' }];
  gitlab.setCi([
    { name: 'child', downstream: { jobs } },
    { name: 'deploy', downstream: { jobs, unreadable: 'refused' } },
  ]);
  const parent = gitlab.runPipeline('main');
  gitlab.setStatus('main', 'other service', 'failed');
  expect(await api.Pipelines.all(id)).toMatchObject([{ id: parent.id, status: 'failed' }]);
  expect(await api.Jobs.all(id, { pipelineId: parent.id })).toEqual([]);
  expect((await api.Commits.allStatuses(id, gitlab.head())).map(({ name }) => name)).toEqual([
    'child',
    'deploy',
    'other service',
  ]);
  const statuses = [];
  for (const { downstream_pipeline: child } of await api.Jobs.allPipelineBridges(id, parent.id))
    statuses.push((await call(`GET /api/v4/projects/${child.project_id}/pipelines/${child.id}/jobs`)).status);
  expect(statuses).toEqual([404, 200]);
});

test('a retry makes a new job, and the old one keeps its log', async () => {
  const { gitlab, api, id } = await startScenario();
  gitlab.setCi([{ name: 'lint' }, { name: 'test', status: 'failed', log: `not ok\n${'x'.repeat(9000)}`, onRetry: {} }]);
  gitlab.commit('fix', { a: '' });
  const pipelineId = gitlab.pipelines[0].id;
  const [failed] = await api.Jobs.all(id, { pipelineId, scope: 'failed' });
  expect((await api.Pipelines.retry(id, pipelineId)).status).toBe('running');
  const jobs = await api.Jobs.all(id, { pipelineId });
  expect(jobs.map(({ name, status }) => `${name} ${status}`)).toEqual(['test success', 'lint success']);
  expect(jobs[0].id).not.toBe(failed.id);

  const log = await api.Jobs.showLog(id, failed.id);
  for (const line of log.trimEnd().split('\n')) expect(line).toMatch(/^[\d-]{10}T[\d:]{8}\.\d{6}Z 0[01][OE][ +]/);
  for (const part of [':step_script\r\x1b[0K\n', ' 01O not ok\n', ' 01O+xxx', 'ERROR: Job failed: exit code 1'])
    expect(log).toContain(part);
});
