import { expect, test } from 'vitest';
import { BOT } from './index.ts';
import { startScenario } from './scenario.ts';

test('quick actions run when a note is made and when it is edited, with the poster’s rights', async () => {
  const { gitlab, api, id, call } = await startScenario();
  const issue = gitlab.openIssue();
  gitlab.comment('#1', '/close', { user: 'stranger' });
  expect(issue.state).toBe('opened');

  const note = await api.IssueNotes.create(id, 1, 'Done.\n/close\n');
  expect(note).toMatchObject({ body: 'Done.', commands_changes: { state_event: 'close' } });
  expect(issue.state).toBe('closed');
  expect((await call(`PUT /issues/1/notes/${note.id}`, { body: { body: '/reopen' } })).status).toBe(202);
  expect((await call('POST /issues/1/notes', { body: { body: '/title New' } })).status).toBe(202);
  expect([issue.state, issue.title, gitlab.commentsOn('#1')]).toEqual(['opened', 'New', []]);
  expect(gitlab.effectsOf(BOT).map(({ what }) => what)).toEqual(['/close', '/reopen', '/title New']);
  expect((await api.IssueStateEvents.all(id, 1)).map(({ state }) => state)).toEqual(['closed', 'reopened']);
});

test('a description runs commands and notifies too, and harmless text does nothing', async () => {
  const { gitlab, api, id } = await startScenario();
  await api.Issues.create(id, 'Quiet', { description: '`@all` @nobody\n\n/fix-issue\n\n```\n/close\n```' });
  expect(gitlab.effects).toEqual([]);
  gitlab.addLabel('bug');
  const issue = await api.Issues.create(id, 'Loud', { description: 'For @owner\n/label ~bug ~unknown' });
  expect(issue).toMatchObject({ description: 'For @owner', labels: ['bug'] });
  const edited = await api.Issues.edit(id, 2, { description: 'For @owner and @acme/tools\n/duplicate #1' });
  expect(edited).toMatchObject({ state: 'closed', _links: { closed_as_duplicate_of: expect.stringMatching(/\/1$/) } });
  expect(gitlab.effects.map(({ what }) => what)).toEqual([
    '@owner',
    '/label ~bug ~unknown',
    '@acme/tools',
    '/duplicate #1',
  ]);
});

test('a maintainer can rewrite a note, and only GraphQL’s lastEditedBy tells', async () => {
  const { gitlab, api, id, call, query } = await startScenario();
  gitlab.openIssue();
  const note = await api.IssueNotes.create(id, 1, 'Mine');
  const read = async () =>
    (await query(`{ note(id: "gid://gitlab/Note/${note.id}") { lastEditedAt lastEditedBy { username } } }`)).data.note;
  await api.IssueNoteAwardEmojis.award(id, 1, note.id, 'eyes');
  expect((await call(`POST /issues/1/notes/${note.id}/award_emoji`, { body: { name: 'eyes' } })).status).toBe(404);
  expect(await read()).toEqual({ lastEditedAt: expect.any(String), lastEditedBy: null });

  const edit = (user: string) => call(`PUT /issues/1/notes/${note.id}`, { user, body: { body: 'Theirs' } });
  expect((await edit('developer')).status).toBe(403);
  expect((await edit('maintainer')).body).toMatchObject({ body: 'Theirs', author: { username: BOT } });
  expect((await read()).lastEditedBy).toEqual({ username: 'maintainer' });
});

test('labels are created as they are used, events tell who added them, and a guest’s are dropped', async () => {
  const { gitlab, api, id, call, clientOf } = await startScenario();
  gitlab.openIssue({ user: 'guest' });
  expect((await clientOf('guest').Issues.edit(id, 1, { addLabels: 'a' })).labels).toEqual([]);
  await clientOf('reporter').Issues.edit(id, 1, { addLabels: 'a,b' });
  expect((await api.Issues.edit(id, 1, { removeLabels: 'a' })).labels).toEqual(['b']);
  const events = await api.IssueLabelEvents.all(id, 1);
  expect(events.map(({ user, action, label }) => `${user.username} ${action} ${label.name}`)).toEqual([
    'reporter add a',
    'reporter add b',
    `${BOT} remove a`,
  ]);
  expect((await call('POST /labels', { body: { name: 'a', color: '#ffffff' } })).status).toBe(409);
  expect((await call('POST /labels', { body: { name: 'c', color: 'ffffff' } })).status).toBe(400);
});

test('a confidential issue is hidden from outsiders in reads, searches, links and mentions', async () => {
  const { gitlab, call } = await startScenario();
  gitlab.openIssue({ title: 'A crash on start' });
  gitlab.openIssue({ title: 'A secret crash', description: 'Like #1', confidential: true });
  gitlab.link('#1', 'is_blocked_by', '#2');
  const read = async (path: string, user: string) => (await call(`GET ${path}`, { user })).body;
  expect(await read('/issues/2', 'guest')).toEqual({ message: '404 Not found' });
  expect(await read('/search?scope=issues&search=crash', 'guest')).toMatchObject([{ iid: 1 }]);
  expect(await read('/issues?search=crash', 'reporter')).toMatchObject([{ iid: 2 }, { iid: 1 }]);
  expect(await read('/issues/1/links', 'guest')).toEqual([]);
  expect(await read('/issues/1/links', 'reporter')).toMatchObject([{ iid: 2, link_type: 'is_blocked_by' }]);
  expect(await read('/issues/1/notes', 'guest')).toEqual([]);
  expect(JSON.stringify(gitlab.issue(1))).not.toContain('secret');
  expect(await read('/issues/1/notes?sort=asc', 'reporter')).toMatchObject([{ body: 'mentioned in issue #2' }, {}]);
});

test('a private project’s upload is served by the API, and not at its web address', async () => {
  const { gitlab, api, id, call } = await startScenario({ settings: { visibility: 'private' } });
  const { url, full_path } = await api.Projects.uploadForReference(id, {
    content: new Blob(['text']),
    filename: 'a b.log',
  });
  expect((await call(`GET ${url}`)).body).toBe('text');
  const web = await fetch(gitlab.host + full_path, { headers: { 'private-token': gitlab.token() } });
  expect(web.url).toBe(`${gitlab.host}/users/sign_in`);
});

test('one query lists a hundred issues with their notes, within the limit on complexity', async () => {
  const { gitlab, query } = await startScenario();
  gitlab.at('2020-01-01', () => gitlab.openIssue());
  for (let count = 0; count < 101; count++) gitlab.comment(gitlab.openIssue(), `Note ${count}`);
  const list = (args: string, fields = 'body author { username bot }') =>
    query(`{ project(fullPath: "${gitlab.path}") { issues(first: 500, ${args}) {
      pageInfo { hasNextPage endCursor } nodes { iid notes(filter: ONLY_COMMENTS) { nodes { ${fields} } } } } } }`);
  const { nodes, pageInfo } = (await list('createdAfter: "2021-01-01"')).data.project.issues;
  expect([nodes.length, nodes[0].notes.nodes[0].body, pageInfo.hasNextPage]).toEqual([100, 'Note 100', true]);
  const rest = await list(`createdAfter: "2021-01-01", after: "${pageInfo.endCursor}"`);
  expect(rest.data.project.issues.nodes).toMatchObject([{ iid: '2' }]);

  await list('iids: ["1"]', Array.from({ length: 20 }, (_, index) => `a${index}: body`).join(' '));
  await list('state: opened', 'edited');
  expect(gitlab.violations.splice(0)).toEqual([
    expect.stringContaining('max complexity'),
    expect.stringContaining('"edited"'),
  ]);
});
