// What `fix-issue run` chooses to work on in a clone of a GitLab project.
import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { WorkLock } from '../../../../src/cli/project/work-lock.ts';
import { resolveWork } from '../../../../src/cli/run/resolve-work.ts';
import { stopLine, stopRecord } from '../../../../src/core/stop.ts';
import { GITLAB_WORDING } from '../../../../src/forge/gitlab/wording.ts';
import { Repository } from '../../../../src/workspace/git/repository.ts';
import { OF_GITHUB, onGitLab } from '../../../cli/on-gitlab.ts';
import { Screen } from '../../../setup/clone.ts';
import { serveGit } from '../../workspace/git-server.ts';

async function setUp() {
  const scene = await onGitLab();
  const { root } = scene.clone();
  function resolve(argument: string, { env = {}, answers = undefined, ...flags } = {}) {
    const screen = Object.defineProperty(new Screen(answers), 'interactive', { value: answers !== undefined });
    return resolveWork(screen, { ...scene.inProcess(root, env), argument, approve: false, ...flags });
  }
  const refusal = (argument: string, options = {}) =>
    resolve(argument, options)
      .then((work) => work.openWork())
      .then(
        () => 'accepted',
        (error) => stopLine(stopRecord(error), GITLAB_WORDING),
      );
  return { ...scene, resolve, refusal };
}

test('a description stays local unless a person or `--gitlab` says otherwise', async () => {
  const { gitlab, otherHost, resolve, writes } = await setUp();
  const unasked = [
    { env: { GITLAB_TOKEN: '' }, answers: [] },
    { env: otherHost, answers: [] },
    { approve: true, answers: [] },
    {},
  ];
  for (const options of unasked) expect((await resolve('It crashes', options)).isLocal).toBe(true);
  expect(gitlab.requests).toEqual([]);
  expect((await resolve('It crashes', { answers: ['local'] })).isLocal).toBe(true);
  expect(await (await resolve('The mean is too high', { answers: ['y'] })).openWork()).toMatchObject({ number: 1 });
  expect(writes()).toEqual([]);
  expect(await (await resolve('It crashes', { destination: 'gitlab' })).openWork()).toEqual({
    kind: 'issue',
    number: 2,
  });
});

test('each mistake gets one message, and nothing is written', async () => {
  const { gitlab, otherHost, refusal, writes } = await setUp();
  const mistakes = [
    ['99', {}, /99/],
    ['!1', {}, /merge request.*1/i],
    ['acme/tools/absent#1', {}, /no project acme\/tools\/absent/],
    ['1', { env: { GITLAB_TOKEN: '' } }, /needs a token\. Set GITLAB_TOKEN/],
    ['1', { env: { GITLAB_TOKEN: 'not-a-token' } }, /GitLab refused the token\. Set GITLAB_TOKEN/],
    ['1', { env: { GITLAB_TOKEN: gitlab.token('reporter') } }, /reporter does not have write access.*Developer role/],
    ['1', { env: otherHost }, /looks like GitLab, but GITLAB_TOKEN is sent only to http:..localhost/],
    ['It crashes', { answers: ['n'] }, /Nothing was written to GitLab\. Add `--gitlab`/],
  ];
  for (const [argument, options, message] of mistakes) {
    const said = await refusal(argument, options);
    expect.soft(said).toMatch(message);
    expect.soft(said).not.toMatch(OF_GITHUB);
  }
  expect(await refusal('1', { destination: 'github' })).toMatch(/^There is no GitHub remote here/);
  expect(await refusal('a/b!1', { destination: 'github' })).toMatch(/^That is on GitLab\. Leave out `--github`/);
  expect(writes()).toEqual([]);
});

test('a confidential issue is refused however it is reached, and its remedy gives local work', async () => {
  const { gitlab, resolve, refusal, writes } = await setUp();
  gitlab.openIssue({ title: 'The login leaks', description: 'A secret text.', confidential: true });
  expect(await refusal('2')).toMatch(/^Issue 2 is confidential.* `fix-issue run URL --local`/);
  expect(await refusal('Something else\n\nIn more words.', { answers: ['2'] })).toMatch(/^Issue 2 is confidential/);
  const local = await resolve(`${gitlab.url}/-/issues/2`, { destination: 'local' });
  const issue = await local.forge.readIssue(await local.openWork());
  expect([local.isLocal, local.remote, writes()]).toEqual([true, { url: '.' }, []]);
  expect(issue).toMatchObject({ title: 'The login leaks', body: 'A secret text.' });
});

test('an issue and the merge request with its number have a lock each, named for the host', async () => {
  const { gitlab, resolve } = await setUp();
  gitlab.commit('topic', { 'NEWS.md': '' });
  gitlab.openMergeRequest({ branch: 'topic' });
  const [issue, request] = [await resolve('1'), await resolve('!1')];
  const locks = [];
  for (const work of [issue, request]) locks.push(await WorkLock.acquire(work, await work.openWork(), ''));
  const names = readdirSync(`${issue.stateFolder}/runs`).filter((name) => name.endsWith('.lock'));
  for (const lock of locks) lock.release();
  const project = `@127.0.0.1_${new URL(gitlab.host).port}/code/acme/tools/demo`;
  expect(names.map(decodeURIComponent).sort()).toEqual([`${project}!1.lock`, `${project}#1.lock`]);
});

test('neither the API nor git follows a redirect to another server', async () => {
  const { gitlab, resolve, refusal } = await setUp();
  const elsewhere = await serveGit({});
  const { git, remote } = await resolve('1');
  const repository = new Repository(git, remote);
  expect(await repository.readRemoteHead('main')).toBe(gitlab.head());
  gitlab.beforeRequest(({ path }) => ({ status: 302, headers: { location: `${elsewhere.url}${path}` } }));
  await expect(repository.readRemoteHead('main')).rejects.toThrow('302');
  expect(await refusal('1')).toContain('redirects');
  expect(elsewhere.visits).toEqual([]);
});
