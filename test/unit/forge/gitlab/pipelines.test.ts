import { expect, test } from 'vitest';
import { ciVerdict } from '../../../../src/core/ci/verdict.ts';
import { parseConfig } from '../../../../src/core/config/config-file.ts';
import type { GitLabOptions } from '../../../support/gitlab/index.ts';
import { connect, PULL, startProject } from './connect.ts';

async function start(options: GitLabOptions = { files: { '.gitlab-ci.yml': 'test: {}\n' } }) {
  const project = await startProject(options);
  const { gitlab } = project;
  /** The verdict on the newest merge request, so many minutes after its push. */
  async function verdict(minutes = 20) {
    const { iid: number, sourceBranch: branch } = gitlab.mergeRequests.at(-1);
    const pull = { number, author: { login: 'developer', bot: false }, pushedByWorkflowToken: false };
    const facts = await connect(gitlab).ci.read({ head: gitlab.head(branch), branch, base: 'main' }, { pull });
    const time = { now: minutes * 60_000, clock: { since: 0, until: 30 * 60_000 } };
    const settings = parseConfig('', 'config').ci;
    const { state, checks } = ciVerdict(facts, { settings, conflicted: false, lastDraftRun: 0, ...time });
    return [state, ...checks.map(({ name, cause }) => (cause ? `${name} (${cause})` : name))].join(': ');
  }
  return { ...project, verdict };
}

test.for([
  [{ 'README.md': '' }, null, 'none', 'none'],
  [{ '.gitlab-ci.yml': '' }, null, 'pending: .gitlab-ci.yml', 'not-started: .gitlab-ci.yml (no-run)'],
  [{ 'ci/main.yml': '' }, 'ci/main.yml', 'pending: ci/main.yml', 'not-started: ci/main.yml (no-run)'],
  [{ 'README.md': '' }, 'a.yml@acme/ci', 'pending: a.yml@acme/ci', 'not-started: a.yml@acme/ci (no-run)'],
] as const)('without a pipeline, a CI file is waited for: %o, %s', async ([files, ciConfigPath, early, late]) => {
  const { forge, openPull, verdict } = await start({ files, settings: { ciConfigPath } });
  await openPull();
  expect([await verdict(2), await verdict()]).toEqual([early, late]);
  expect((await forge.readRepository()).ciConfigPath).toBe(ciConfigPath ?? undefined);
});

test.for(['detached', 'merged results'] as const)(
  "an earlier head's %s pipeline says only that one is due",
  async (kind) => {
    const { gitlab, openPull, verdict } = await start();
    gitlab.setCi([{ name: 'test' }], [kind]);
    await openPull();
    expect(await verdict()).toBe('green: test');
    gitlab.setCi([{ name: 'lint' }], ['branch']);
    gitlab.commit(PULL.branch, { 'b.txt': 'b\n' });
    expect(await verdict(2)).toBe('pending: merge request pipeline');
  },
);

test.for(['refused', 'hidden'] as const)('a downstream pipeline that is %s is not green', async (unreadable) => {
  const { gitlab, openPull, verdict } = await start();
  gitlab.setCi([{ name: 'test' }, { name: 'e2e', downstream: { jobs: [{ name: 'run' }], unreadable } }]);
  await openPull();
  expect(await verdict()).toBe('not-started: e2e (unreadable)');
});

test("another service's status counts, and is waited for where it usually reports", async () => {
  const { gitlab, openPull, verdict } = await start();
  gitlab.setCi([{ name: 'test' }]);
  gitlab.commit('earlier', { 'c.txt': 'c\n' });
  gitlab.setStatus('earlier', 'jenkins', 'success');
  gitlab.mergeMergeRequest(gitlab.openMergeRequest({ branch: 'earlier' }).iid);
  await openPull();
  expect(await verdict(2)).toBe('pending: jenkins');
  gitlab.setStatus(PULL.branch, 'jenkins', 'failed');
  expect(await verdict()).toBe('red: jenkins');
  gitlab.setStatus(PULL.branch, 'jenkins', 'success');
  expect(await verdict(2)).toBe('green: test: jenkins');
});

test('a retry shows as the next attempt, and a run that died does not make it again', async () => {
  const { gitlab, forge, openPull } = await start();
  gitlab.setCi([{ name: 'child', downstream: { strategy: 'depend', jobs: [{ name: 'test', status: 'failed' }] } }]);
  const pull = await openPull();
  const read = async () => (await forge.ci.read(pull)).checks.map(({ run }) => run);
  const [parent, child] = gitlab.pipelines;
  expect(await read()).toMatchObject([{ id: child.id, attempt: 1 }]);
  for (const { ci } of [forge, connect(gitlab)]) expect(await ci.rerunFailedJobs(child.id, 1)).toBe(true);
  expect(await read()).toMatchObject([{ attempt: 2 }]);
  expect([await forge.ci.rerunFailedJobs(parent.id, 1), child.jobs.length]).toEqual([false, 2]);
});
