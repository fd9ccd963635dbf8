import { expect, onTestFinished, test, vi } from 'vitest';
import { BOT, dieAtWrite, enforceLimits } from './index.ts';
import { startScenario } from './scenario.ts';

test('a project in nested groups is found under a prefix, by those who may see it', async () => {
  const { gitlab, api, id, call } = await startScenario({ prefix: '/code/gitlab' });
  expect(await api.Projects.show(id)).toMatchObject({ web_url: `${gitlab.host}/acme/tools/demo` });
  const statuses = async (request: string) => {
    const callers = [{ token: '' }, { user: 'stranger' }, { user: 'guest' }, { user: 'reporter' }];
    return Promise.all(callers.map(async (caller) => (await call(request, caller)).status));
  };
  expect(await statuses('GET /repository/tree')).toEqual([200, 200, 200, 200]);
  expect(await statuses('GET /labels')).toEqual([401, 200, 200, 200]);
  gitlab.settings.visibility = 'internal';
  expect(await statuses('GET /repository/tree')).toEqual([404, 200, 200, 200]);
  gitlab.settings.visibility = 'private';
  expect(await statuses('GET /repository/tree')).toEqual([404, 404, 403, 200]);
});

test('only /members/all has inherited members, and only a user’s own record tells a bot', async () => {
  const { gitlab, api, id, call } = await startScenario();
  const [maintainer, stranger, bot] = ['maintainer', 'stranger', BOT].map((name) => gitlab.user(name).id);
  expect(await api.ProjectMembers.show(id, maintainer, { includeInherited: true })).toMatchObject({ access_level: 40 });
  expect((await call(`GET /members/${maintainer}`)).status).toBe(404);
  expect((await call(`GET /members/all/${stranger}`)).status).toBe(404);
  expect(await api.ProjectMembers.show(id, bot)).not.toHaveProperty('bot');
  expect(await api.Users.show(bot)).toMatchObject({ bot: true });
});

test('tokens are held to their scopes and dates', async () => {
  const { gitlab, call } = await startScenario();
  const token = gitlab.token(BOT, { scopes: ['read_api'] });
  expect((await call('GET /issues', { token })).status).toBe(200);
  expect(await call('POST /issues', { token, body: { title: 'A' } })).toMatchObject({
    status: 403,
    body: { error: 'insufficient_scope' },
  });
  gitlab.revokeToken(token);
  for (const bad of [token, 'wrong', gitlab.token(BOT, { expiresAt: '2020-01-01' })])
    expect((await call('GET /issues', { token: bad })).status).toBe(401);
});

test.each([
  ['GET /issues?lables=bug', 'does not know the parameter lables'],
  ['GET /issues?state=open', 'state is missing or invalid'],
  ['GET /pulls', 'no such route'],
  ['GET /api/v4/projects/acme/tools/demo', 'no such route'],
  ['GET /repository/files/README.md', 'ref is missing'],
])('%s is a violation', async (request, message) => {
  const { gitlab, call } = await startScenario();
  expect((await call(request)).status).toBe(400);
  expect(gitlab.violations.splice(0)).toEqual([expect.stringContaining(message)]);
});

test('notes come newest first, and a page can be empty while more follow', async () => {
  const { gitlab, api, id, call } = await startScenario({ settings: { maxPerPage: 1, pageTotals: false } });
  gitlab.openIssue();
  gitlab.comment('#1', 'First');
  gitlab.systemNote('#1', 'mentioned in issue other/place#1', { hidden: true });
  gitlab.comment('#1', 'Secret', { internal: true });
  const { body, headers } = await call('GET /issues/1/notes?per_page=100&page=2');
  expect([body, headers.get('x-next-page'), headers.get('x-total')]).toEqual([[], '3', null]);
  expect((await api.IssueNotes.all(id, 1)).map(({ body }) => body)).toEqual(['Secret', 'First']);
  expect((await call('GET /issues/1/notes', { user: 'guest' })).body).toEqual([]);
});

test('the limit on notes sends no Retry-After, and the limit on requests does', async () => {
  const { gitlab, call } = await startScenario();
  const clock = vi.spyOn(Date, 'now').mockReturnValue(Math.ceil(Date.now() / 60_000) * 60_000);
  onTestFinished(() => clock.mockRestore());
  gitlab.openIssue();
  enforceLimits(gitlab, { requests: 2, notes: 1 });
  const post = async () => {
    const { status, headers } = await call('POST /issues/1/notes', { body: { body: 'A' } });
    return [status, headers.get('retry-after')];
  };
  expect([await post(), await post(), await post()]).toEqual([
    [201, null],
    [429, null],
    [429, '60'],
  ]);
});

test.each([
  ['before', ['0']],
  ['after', ['0', '1']],
] as const)('a client can die %s a write', async (when, stored) => {
  const { gitlab, call } = await startScenario();
  const crash = dieAtWrite(gitlab, 1, when);
  const statuses = [];
  for (const title of ['0', '1', '2']) statuses.push((await call('POST /issues', { body: { title } })).status);
  expect(statuses).toEqual([201, 403, 403]);
  expect(crash.fatal).toMatchObject({ route: 'POST /projects/:id/issues', actor: BOT, body: { title: '1' } });
  crash.revive();
  expect((await call('GET /issues?sort=asc')).body.map(({ title }) => title)).toEqual(stored);
});
