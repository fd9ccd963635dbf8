import { expect, test } from 'vitest';
import { gitEnvironment } from '../forge/git-repository.ts';
import { launch } from '../launcher.ts';
import { BOT } from './index.ts';
import { startScenario } from './scenario.ts';

async function git(cwd: string, command: string) {
  const env = { ...gitEnvironment, GIT_TERMINAL_PROMPT: '0' };
  const { exitCode, stdout, stderr } = await launch(['git', ...command.split(' ')], { cwd, env });
  return exitCode === 0 ? stdout.toString().trim() : `failed: ${stderr}`;
}

test('a push is held to the role, the scope and the protected branches', async () => {
  const { gitlab } = await startScenario({ prefix: '/gitlab', settings: { visibility: 'private' } });
  gitlab.setCi([{ name: 'test' }]);
  const { path } = gitlab.clone({ user: BOT });
  await git(path, 'commit --allow-empty -m [skip-ci]');
  expect(await git(path, 'push origin main')).toContain('not allowed to push code to protected branches');
  expect(await git(path, 'push origin main:refs/merge-requests/1/head')).toContain('hidden ref');
  expect(await git(path, 'push origin main:fix')).toBe('');
  expect(gitlab.pushes).toMatchObject([{ actor: BOT, ref: 'refs/heads/fix', forced: false }]);
  expect(gitlab.pipelines.map(gitlab.pipelineStatus)).toEqual(['skipped']);
  expect(gitlab.effects).toMatchObject([{ kind: 'skipped pipeline', user: BOT }]);

  const as = (token: string) => `${gitlab.url.replace('//', `//oauth2:${token}@`)}.git`;
  expect(await git(path, `push ${as(gitlab.token('reporter'))} main:other`)).toContain('403');
  expect(await git(path, `push ${as(gitlab.token(BOT, { scopes: ['read_repository'] }))} main:other`)).toContain('403');
  expect(await git(path, `ls-remote ${as(gitlab.token('stranger'))}`)).toContain('not found');
  expect(await git(path, `ls-remote ${as('wrong')}`)).toContain('Authentication failed');
  gitlab.commit('main', { a: '' });
  expect(await git(path, `push --force ${as(gitlab.token('owner'))} main`)).toContain('not allowed to force push');
});

test('a fork’s merge request has the same branch name, and is fetched by its refs', async () => {
  const { gitlab, api, id } = await startScenario();
  const fork = gitlab.fork('stranger');
  const head = fork.commit('fix', { a: '' }, { user: 'stranger' });
  gitlab.openMergeRequest({ branch: 'fix', from: fork, user: 'stranger' });
  expect(await api.MergeRequests.all({ projectId: id, sourceBranch: 'fix' })).toMatchObject([
    { source_project_id: fork.id },
  ]);
  const { path } = gitlab.clone();
  await git(path, 'fetch origin refs/merge-requests/1/*:refs/theirs/*');
  expect(await git(path, 'rev-parse theirs/head theirs/merge^2')).toBe(`${head}\n${head}`);
  expect(gitlab.branches()).toEqual(['main']);
});

test('REST reads the real repository', async () => {
  const files = { 'src/a b.js': 'one\n', '.gitlab/merge_request_templates/Default.md': '## What\n' };
  const { gitlab, api, id, call } = await startScenario({ files });
  const base = gitlab.head();
  const commits = ['two\n', 'three\n'].map((text) => gitlab.commit('fix/1', { 'src/a b.js': text }));
  gitlab.commit('main', { other: '' });
  expect(await api.RepositoryFiles.showRaw(id, 'src/a b.js', 'fix/1')).toBe('three\n');
  expect(await api.RepositoryFiles.show(id, 'src/a b.js', 'HEAD')).toMatchObject({
    content: btoa('one\n'),
    last_commit_id: base,
  });
  expect((await call('GET /repository/files/none?ref=main')).body).toEqual({ message: '404 File Not Found' });
  expect(await api.Repositories.allRepositoryTrees(id, { path: 'src', recursive: true })).toMatchObject([
    { path: 'src/a b.js' },
  ]);
  expect(await api.Branches.show(id, 'fix/1')).toMatchObject({ commit: { id: commits[1] }, can_push: true });
  expect(await api.Repositories.compare(id, 'main', 'fix/1')).toMatchObject({
    commits: commits.map((id) => ({ id })),
    diffs: [{ new_path: 'src/a b.js', diff: '@@ -1 +1 @@\n-one\n+three\n' }],
  });
  expect(await api.Repositories.mergeBase(id, ['main', 'fix/1'])).toMatchObject({ id: base });
  expect(await api.Commits.all(id, { refName: 'main..fix/1' })).toHaveLength(2);
  expect((await call('GET /templates/merge_requests/Default')).body).toEqual({ name: 'Default', content: '## What\n' });
});
