import { expect, test } from 'vitest';
import { BOT } from './index.ts';
import { startScenario } from './scenario.ts';

const lines = (...numbers: (number | string)[]) => `${numbers.join('\n')}\n`;

test('what the API says of a merge request lags behind its creation and each push', async () => {
  const { gitlab, api, id, call } = await startScenario();
  gitlab.openIssue();
  const first = gitlab.commit('fix', { 'README.md': 'One\n' });
  const created = await api.MergeRequests.create(id, 'fix', 'main', '[DRAFT] A fix');
  expect(created).toMatchObject({ iid: 1, draft: true, diff_refs: null });
  const again = await call('POST /merge_requests', {
    body: { title: 'B', source_branch: 'fix', target_branch: 'main' },
  });
  expect(again.status).toBe(409);
  const read = async () => {
    const { diff_refs, detailed_merge_status, has_conflicts } = await api.MergeRequests.show(id, 1);
    return [diff_refs?.head_sha, detailed_merge_status, has_conflicts];
  };
  expect([await read(), await read(), await read()]).toEqual([
    [undefined, 'preparing', false],
    [first, 'checking', false],
    [first, 'draft_status', false],
  ]);

  expect(await api.MergeRequests.edit(id, 1, { title: 'A fix' })).toMatchObject({ draft: false });
  gitlab.commit('main', { 'README.md': 'Other\n' });
  const second = gitlab.commit('fix', { 'README.md': 'Two\n' });
  expect([await read(), await read(), await read()]).toEqual([
    [first, 'unchecked', false],
    [second, 'checking', false],
    [second, 'conflict', true],
  ]);
  gitlab.commit('fix', { a: '' }, { message: 'fixup! A change' });
  expect(gitlab.mergeRequest(1).title).toBe('Draft: A fix');
});

test('a position is checked against the real diff, and a push moves or resolves its thread', async () => {
  const files = { 'a.txt': lines(1, 2, 3, 4, 5, 6, 7, 8, 9) };
  const { gitlab, api, id, call } = await startScenario({ files, settings: { resolveOutdatedThreads: true } });
  gitlab.commit('fix', { 'a.txt': lines(1, 'x', 'y', 3, 4, 5, 6, 7, 8, 9) });
  gitlab.openMergeRequest({ branch: 'fix' });
  const { diff_refs } = await api.MergeRequests.show(id, 1);
  const file = { ...diff_refs, position_type: 'text', old_path: 'a.txt', new_path: 'a.txt' };
  const post = async (place: object) =>
    (await call('POST /merge_requests/1/discussions', { body: { body: 'Hm', position: { ...file, ...place } } }))
      .status;
  for (const wrong of [
    { new_line: 1 },
    { old_line: 2, new_line: 2 },
    { old_line: 3, new_line: 3 },
    { old_line: 10, new_line: 11 },
  ])
    expect(await post(wrong)).toBe(400);
  for (const right of [{ new_line: 2 }, { old_line: 2 }, { old_line: 9, new_line: 10 }])
    expect(await post(right)).toBe(201);
  // This client sends the position as a form.
  const thread = await api.MergeRequestDiscussions.create(id, 1, 'Two\nlines', {
    position: { ...file, new_line: '3' },
  });
  expect(thread.notes).toMatchObject([{ body: 'Two\nlines', type: 'DiffNote', resolved: false }]);

  gitlab.commit('fix', { 'a.txt': lines(0, 1, 'z', 'y', 3, 4, 5, 6, 7, 8, 9) }, { user: 'developer' });
  gitlab.settle();
  expect(gitlab.threads(1).map(({ position, resolution }) => [position?.new_line, resolution?.by])).toEqual([
    [2, 'developer'],
    [null, undefined],
    [11, undefined],
    [4, undefined],
  ]);
  const resolve = (user: string) =>
    call(`PUT /merge_requests/1/discussions/${thread.id}`, { user, body: { resolved: true } });
  expect((await resolve('reporter')).status).toBe(403);
  await api.MergeRequestDiscussions.addNote(id, 1, thread.id, 'Fixed');
  expect((await resolve(BOT)).body.notes).toMatchObject([{ resolved_by: { username: BOT } }, { resolved: true }]);
});

test('merging closes the issues that the description and the commits name', async () => {
  const { gitlab, api, id } = await startScenario();
  for (let count = 0; count < 3; count++) gitlab.openIssue();
  gitlab.commit('fix', { a: '' }, { message: 'Implements #1' });
  gitlab.openMergeRequest({ branch: 'fix', description: '`Fixing #2`, and see #3' });
  expect((await api.MergeRequests.allIssuesClosed(id, 1)).map(({ iid }) => iid)).toEqual([2, 1]);
  expect(await api.Issues.allRelatedMergeRequests(id, 3)).toMatchObject([{ iid: 1 }]);
  await api.MergeRequestNotes.create(id, 1, 'Go\n/merge');
  expect([gitlab.mergeRequest(1).state, gitlab.effectsOf(BOT).length]).toEqual(['opened', 1]);

  gitlab.comment('!1', '/merge');
  expect(gitlab.issues.map(({ state }) => state)).toEqual(['closed', 'closed', 'opened']);
  expect(await api.Commits.allMergeRequests(id, gitlab.head())).toMatchObject([{ iid: 1, state: 'merged' }]);
});

test('a review shows as a reviewer’s state, and the free tier drops a second reviewer', async () => {
  const { gitlab, api, id, call, query } = await startScenario();
  gitlab.commit('fix', { a: '' });
  gitlab.openMergeRequest({ branch: 'fix', user: BOT });
  const reviewerIds = ['developer', 'owner'].map((name) => gitlab.user(name).id);
  expect((await api.MergeRequests.edit(id, 1, { reviewerIds })).reviewers).toMatchObject([{ username: 'developer' }]);
  gitlab.review(1, 'requested_changes', { user: 'developer' });
  gitlab.review(1, 'approved');
  expect((await call('GET /merge_requests/1/reviewers')).body).toMatchObject([
    { state: 'requested_changes' },
    { state: 'approved' },
  ]);
  expect((await call('GET /merge_requests/1/approvals')).body.approved_by).toMatchObject([
    { user: { username: 'maintainer' } },
  ]);
  const { data } = await query(`{ project(fullPath: "${id}") { mergeRequests(sourceBranches: ["fix"]) {
    nodes { diffHeadSha approvedBy { nodes { username } } notes { nodes { system } } } } } }`);
  expect(data.project.mergeRequests.nodes).toMatchObject([
    { diffHeadSha: gitlab.head('fix'), notes: { nodes: { length: 3 } } },
  ]);
});
