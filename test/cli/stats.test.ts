import { copyFileSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ACTIONS_BOT } from '../support/github/index.ts';
import { setGitLabScene } from '../support/scene/gitlab.ts';
import { deliver, labelAndApprove } from '../support/scene/in-process.ts';
import { twoPassScene } from '../support/scene/maintainer.ts';
import { fixIssue, localProject } from './terminal.ts';

const version1 = (name: string) => new URL(`../formats/v1/${name}`, import.meta.url);

test('stats reports on the ledgers that real runs wrote, with a read-only token and no model key', async () => {
  const scene = await twoPassScene();
  const { github } = scene;
  await deliver(scene, scene.label());
  await deliver(scene, scene.say('/fix-issue restart'));
  await labelAndApprove(scene);
  const { earlier, work } = scene.ledger();
  // Nothing tells the ledger of the merge.
  const { mergeSha } = github.mergePull(2, { method: 'squash' }) && github.pull(2);
  github.commit('main', { 'mean.js': '' }, { message: `Revert it\n\nThis reverts commit ${mergeSha}.` });
  const old = readFileSync(version1('status-comment.md'), 'utf8').replace('"number":2', '"number":404');
  github.comment(github.openIssue({ title: 'From the first release' }).number, old, { user: ACTIONS_BOT });
  github.comment(github.openIssue({ title: 'Damaged' }).number, old.slice(0, 200), { user: ACTIONS_BOT });

  const GH_TOKEN = github.actionsToken({ contents: 'read', issues: 'read', 'pull-requests': 'read' });
  const invocation = { cwd: github.clone().path, env: { ...github.env, GH_TOKEN } };
  const json = (await fixIssue(['stats', '--json', '--since', '30d'], invocation)).json();
  const spent = work.account.charges.reduce((sum, { usd }) => sum + usd, earlier[0].spent);
  expect(json.cost).toBeCloseTo(spent + 0.11, 4);
  expect(json).toMatchObject({
    started: 3,
    ready: { value: 1 },
    merged: { value: 1, known: 2, of: 3 },
    mergedUnchanged: { value: 1 },
    reverted: { value: 1 },
    secondsToPlan: { known: 2, of: 3 },
    secondsToReady: { known: 1, of: 1 },
    findings: { lenses: [{ lens: 'correctness', fixed: 1 }], known: 2, of: 3 },
    stops: expect.arrayContaining([{ cause: 'replaced', count: 1 }]),
    unreadable: [{ number: 4, code: 'damaged' }],
    error: null,
  });

  const table = await fixIssue(['stats'], invocation);
  expect(table).toMatchObject({ code: 0, stderr: expect.stringContaining('read 3 of 3 issues') });
  expect(table.said).toMatch(/Merged 1 2 of 3 .*1 ledger could not be read.*#4: The hidden data.*█+░+/);
  const markdown = await fixIssue(['stats', '--markdown'], invocation);
  expect(markdown.stdout).toMatch(
    /^## fix-issue in octo\/demo\n.*\| Later reverted \| 1 \|.*```mermaid\nxychart-beta\n/s,
  );

  const refused = await fixIssue(['stats', '--json'], { ...invocation, env: github.env });
  expect([refused.code, refused.json()]).toMatchObject([
    2,
    { cost: null, error: { mend: expect.stringContaining('--local') } },
  ]);
});

test('stats works on GitLab', async () => {
  const { gitlab, run } = await setGitLabScene({ prefix: '/gitlab', config: { review: 'none' } });
  await run();
  gitlab.mergeMergeRequest(1, { squash: true });
  const GITLAB_TOKEN = gitlab.token('reporter', { scopes: ['read_api', 'read_repository'] });
  const { said } = await fixIssue(['stats'], {
    cwd: gitlab.clone().path,
    env: { GITLAB_HOST: gitlab.host, GITLAB_TOKEN },
  });
  expect(said).toMatch(
    /Started 1 Ready 1 Merged 1 Merged unchanged 1 Later reverted 0 .*Cost per merged merge request \$0\.\d\d/,
  );
  expect(said).not.toContain('pull request');
});

test("stats counts a clone's local work", async () => {
  const { root, git, run } = await localProject();
  const { branch, cost } = (await run(['--approve', '--json'])).json();
  git('merge', '--quiet', '--squash', branch);
  git('commit', '--quiet', '--message', 'Fix the mean');
  git('branch', '--quiet', '-D', branch);
  const folder = join(root, '.git/fix-issue/work');
  writeFileSync(join(folder, '2.json'), '{');
  expect((await fixIssue(['stats', '--local', '--json'], { cwd: root })).json()).toMatchObject({
    cost,
    work: [{ number: 1, state: 'merged', ready: true, unchanged: true, reverted: false }],
    unreadable: [{ number: 2 }],
  });

  copyFileSync(version1('local-work.json'), join(folder, '1.json'));
  const { said } = await fixIssue(['stats'], { cwd: root });
  expect(said).toMatch(/Started 1 Ready 1 Merged not known 0 of 1/);
});
