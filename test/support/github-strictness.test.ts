import { expect, test } from 'vitest';
import { clientFor, repo, startScenario } from './github/scenario.ts';

test.each([
  ['GET /repos/octo/demo/nonsense', {}, 'no such route'],
  ['GET /repos/octo/demo/tags', {}, 'lacks repos/list-tags'],
  ['GET /repos/octo/demo/issues/one', {}, 'issue_number must be integer'],
  ['GET /repos/octo/demo/pulls', { state: 'merged' }, 'state must be equal to one of'],
  ['GET /repos/octo/demo/pulls', { branch: 'x' }, 'no query parameter branch'],
  ['GET /repos/octo/demo/actions/runs', { actor: 'x' }, 'cannot honour the query parameter actor'],
  ['POST /repos/octo/demo/labels', { name: 1 }, '/name must be string'],
  ['POST /repos/octo/demo/labels', { name: 'x', colour: 'ffffff' }, 'unknown fields: colour'],
])('%s with %j is a violation', async (route, parameters, reason) => {
  const { github, octokit } = await startScenario();
  await expect(octokit.request(route, parameters)).rejects.toMatchObject({ status: 400 });
  expect(github.violations).toEqual([expect.stringContaining(reason)]);
});

test('a request without the API version is a violation', async () => {
  const { github } = await startScenario();
  const headers = { authorization: `token ${github.userToken()}` };
  expect((await fetch(`${github.apiUrl}/repos/octo/demo`, { headers })).status).toBe(400);
  expect(github.violations).toEqual([expect.stringContaining('X-GitHub-Api-Version')]);
});

test('a reply that breaks the description is a violation', async () => {
  const { github, rest } = await startScenario();
  github.setCheck('main', { name: 'lint', conclusion: 'great' });
  await expect(rest.checks.listForRef({ ...repo, ref: 'main' })).rejects.toMatchObject({ status: 400 });
  expect(github.violations).toEqual([expect.stringContaining('the reply breaks')]);
});

test.each([
  ['{ repository(owner: "octo", name: "demo") { nonsense } }', 'Cannot query field'],
  ['{ repository(owner: "octo", name: "demo") { description } }', 'lacks Repository.description'],
])('the query %s is a violation', async (query, reason) => {
  const { github, octokit } = await startScenario();
  await expect(octokit.graphql(query)).rejects.toThrow(reason);
  expect(github.violations).toHaveLength(1);
});

test('tokens are held to their scopes and people to their roles', async () => {
  const { github, rest } = await startScenario();
  const { number } = github.openIssue({ title: 'Broken' });
  const label = (token: string) =>
    clientFor(github, token).rest.issues.addLabels({ ...repo, issue_number: number, labels: ['bug'] });

  await expect(label('wrong')).rejects.toMatchObject({ status: 401 });
  await expect(label(github.actionsToken({ issues: 'read' }))).rejects.toMatchObject({ status: 403 });
  await expect(label(github.actionsToken({ 'pull-requests': 'write' }))).rejects.toMatchObject({ status: 403 });
  await expect(label(github.userToken('stranger'))).rejects.toMatchObject({ status: 403 });
  expect(github.issue(number).labels).toEqual([]);
  await label(github.userToken('triager'));
  expect(github.issue(number).labels).toEqual(['bug']);

  await expect(rest.users.getAuthenticated()).rejects.toMatchObject({ status: 403 });
  const maintainer = clientFor(github, github.userToken('maintainer')).rest;
  expect((await maintainer.users.getAuthenticated()).data.login).toBe('maintainer');
  expect((await maintainer.repos.get(repo)).data.permissions).toMatchObject({ push: true, admin: false });
  const { data } = await rest.repos.getCollaboratorPermissionLevel({ ...repo, username: 'triager' });
  expect(data).toMatchObject({ permission: 'read', role_name: 'triage' });
  expect(github.violations).toEqual([]);
});

test('a hook fails a request before or after it takes effect, and the log says so', async () => {
  const { github } = await startScenario();
  const { number } = github.openIssue({ title: 'Broken' });
  const { rest } = clientFor(github, github.actionsToken({ issues: 'write' }, { job: 'route' }));
  const comment = () => rest.issues.createComment({ ...repo, issue_number: number, body: 'Hello' });

  const unhook = github.beforeRequest(() => ({ status: 502 }));
  await expect(comment()).rejects.toMatchObject({ status: 502 });
  expect(github.comments).toHaveLength(0);
  unhook();
  github.afterRequest(() => 'drop');
  await expect(comment()).rejects.toThrow();
  expect(github.comments).toHaveLength(1);

  const route = 'POST /repos/{owner}/{repo}/issues/{issue_number}/comments';
  expect(github.requests).toMatchObject([
    { route, write: true, actor: 'github-actions[bot]', job: 'route', status: 502 },
    { route, status: 0 },
  ]);
});
