import { expect, test } from 'vitest';
import { marker } from '../../../../src/core/ledger/markers.ts';
import { linksBlock } from '../../../../src/render/umbrella.ts';
import { PULL, startProject } from './connect.ts';

const SUMMARY = `${marker('review')}\nSummary.`;
const numbered = (from: number, to: number) =>
  Array.from({ length: to - from + 1 }, (_, index) => `line ${from + index}\n`).join('');

test.for([
  ['[Draft] (draft) DRAFT: Tidy', '', 'Draft: Tidy'],
  ['Fix #1: crash', linksBlock({ issue: 1 }), 'Draft: Fix #1: crash'],
  ['Fix #1: crash', linksBlock({ issue: 1, partial: true }), 'Draft: F\u2060ix #1: crash'],
  ['x'.repeat(255), '', /^Draft: x+.$/],
] as const)('title %# is made a draft that closes no more than its description', async ([title, body, stored]) => {
  const { gitlab, forge, openPull } = await startProject();
  const { number } = await openPull(undefined, { title, body });
  expect(gitlab.mergeRequest(number).title).toMatch(stored);
  await forge.setDraft(number, false);
  expect((await forge.readPull(number)).draft).toBe(false);
});

test("an edit keeps a person's mentions and closing words, and adds none", async () => {
  const { gitlab, forge, openPull } = await startProject();
  await openPull(undefined, { body: linksBlock({ issue: 1 }) });
  const theirs = 'Closes #7, thanks @owner';
  gitlab.edit('!1', { description: `${theirs}\n\n${linksBlock({ issue: 1 })}` });
  await forge.editPull(1, `${theirs}\n\n${linksBlock({ issue: 1, partial: true })}\n\nFixes #1\n\n@all`);
  const { body } = await forge.readPull(1);
  expect(body.split('\n')[0]).toBe(theirs);
  expect([forge.syntax.issuesClosedBy(body), gitlab.effectsOf('developer')]).toMatchObject([[{ number: 7 }], []]);
});

test('marking ready warns of an issue that GitLab would close, and that the description does not name', async () => {
  const { gitlab, forge, openPull, warnings } = await startProject();
  gitlab.openIssue({ title: 'Another' });
  await openPull(undefined, { body: linksBlock({ issue: 1 }) });
  await forge.setDraft(1, false);
  expect(warnings).toEqual([]);
  await forge.setDraft(1, true);
  gitlab.commit(PULL.branch, { 'b.txt': 'b\n' }, { message: 'Closes #2' });
  await forge.setDraft(1, false);
  expect(warnings).toEqual([expect.stringMatching(/^Merging !1 would also close http\S+\/2\. /)]);
});

test("a fork's branch of the same name is not ours, and a second try finds the open merge request", async () => {
  const { gitlab, forge, openPull } = await startProject();
  const fork = gitlab.fork('stranger');
  const head = fork.commit(PULL.branch, { 'b.txt': 'b\n' }, { user: 'stranger' });
  gitlab.openMergeRequest({ branch: PULL.branch, from: fork, user: 'stranger' });
  expect(await forge.readPull(1)).toMatchObject({ fork: true, head });
  expect(await forge.compare('main', head)).toMatchObject({ ahead: 1, behind: 0 });
  expect(await forge.listPulls(PULL.branch)).toEqual([]);
  expect([(await openPull()).number, (await forge.openPull(PULL)).number]).toEqual([2, 2]);
});

test('a conflict is reported once GitLab has worked it out', async () => {
  const { gitlab, forge, openPull } = await startProject({ settings: { diffDelay: 2, mergeStatusDelay: 2 } });
  gitlab.commit(PULL.branch, { 'a.txt': 'ours\n' });
  gitlab.commit('main', { 'a.txt': 'theirs\n' });
  expect((await openPull()).conflicted).toBe(false);
  expect((await forge.readPull(1)).conflicted).toBe(true);
});

test('comments land on added and unchanged lines of a renamed file, once the diff has caught up', async () => {
  const { gitlab, forge, openPull } = await startProject({
    files: { 'old.txt': numbered(1, 30) },
    settings: { diffDelay: 3 },
  });
  const path = 'R&D/new.txt';
  await openPull({ 'old.txt': null, [path]: numbered(1, 30) });
  const head = gitlab.commit(PULL.branch, { [path]: `${numbered(1, 4)}-- added\n${numbered(8, 30)}` });
  const inline = [4, 5, 6].map((line) => ({ id: `${line}`, path, line, body: `On ${line}.` }));
  const outside = [
    { ...inline[0], id: 'far', line: 25 },
    { ...inline[0], id: 'removed', path: 'old.txt' },
  ];
  const post = (comments: typeof inline) => forge.postReview(1, { head, body: SUMMARY, inline: comments });
  expect(await post([...inline, ...outside])).toEqual({ refused: ['far', 'removed'] });
  expect(await post(inline)).toEqual({ refused: [] });
  expect(gitlab.threads(1).map(({ position }) => position)).toMatchObject(
    [
      [4, 4],
      [null, 5],
      [8, 6],
    ].map(([old_line, new_line]) => ({ old_path: 'old.txt', new_path: path, old_line, new_line })),
  );
  expect(gitlab.commentsOn('!1').at(-1)?.body).toBe(SUMMARY);
});

test('a comment is refused if the head has moved, if GitLab fails at it, or if its suggestion would be altered', async () => {
  const { gitlab, forge, openPull } = await startProject();
  const { head } = await openPull();
  const post = async (body: string) =>
    (await forge.postReview(1, { head, body: SUMMARY, inline: [{ id: 'one', path: 'a.txt', line: 1, body }] })).refused;
  expect(await post('>>>\n\n```suggestion:-0+0\n@Override\n```')).toEqual(['one']);
  const heal = gitlab.beforeRequest(({ write }) => (write ? { status: 500 } : undefined));
  expect(await post('Here.')).toEqual(['one']);
  heal();
  gitlab.commit(PULL.branch, { 'a.txt': 'zero\none\n' });
  gitlab.settle();
  expect([await post('Here.'), gitlab.commentsOn('!1')]).toEqual([['one'], []]);
});

test('a thread that a push resolved has no resolver, and one that a person resolved has', async () => {
  const { gitlab, forge, openPull } = await startProject({ settings: { resolveOutdatedThreads: true } });
  await openPull();
  const [, byPerson] = [1, 2].map((line) => gitlab.commentOnLine(1, 'Here.', { path: 'a.txt', line }));
  gitlab.at(new Date(Date.now() - 300_000), () => gitlab.resolveThread(byPerson.id, { user: 'owner' }));
  gitlab.commit(PULL.branch, { 'a.txt': 'three\n' });
  gitlab.settle();
  expect(await forge.reviewThreads.list(1)).toMatchObject([
    { resolved: true, resolvedBy: null, comments: { length: 1 } },
    { resolved: true, resolvedBy: { login: 'owner' } },
  ]);
});

test("each request for changes is a new review, with its author's public comments", async () => {
  const { gitlab, forge, openPull } = await startProject();
  await openPull();
  gitlab.comment('!1', 'requested changes', { user: 'owner' });
  gitlab.systemNote('!1', 'requested changes', { user: 'owner' });
  expect(await forge.listReviews(1)).toEqual([]);

  gitlab.comment('!1', 'Rename it.');
  gitlab.comment('!1', 'For Initech.', { internal: true });
  gitlab.review(1, 'requested_changes');
  const [first] = await forge.listReviews(1);
  expect(first).toMatchObject({ author: { login: 'maintainer' }, requestsChanges: true, body: 'Rename it.' });
  gitlab.review(1, 'approved');
  expect(await forge.listReviews(1)).toMatchObject([{ requestsChanges: false, approves: true }]);
  gitlab.comment('!1', 'One more thing.');
  gitlab.review(1, 'requested_changes');
  const [second, ...others] = await forge.listReviews(1);
  expect([second.id > first.id, second.body, others]).toEqual([true, 'One more thing.', []]);
});

test.for([
  ['premium', ['acme/team', 'nobody'], ['owner', 'maintainer']],
  ['free', ['maintainer', 'acme/team', 'nobody'], ['owner']],
] as const)("on the %s tier, a request for reviews keeps a person's reviewer", async ([tier, refused, reviewers]) => {
  const { gitlab, forge, openPull } = await startProject({ settings: { tier } });
  await openPull();
  gitlab.review(1, 'unreviewed', { user: 'owner' });
  expect(await forge.requestReviews(1, ['maintainer', 'acme/team', 'nobody'])).toEqual(refused);
  expect(gitlab.mergeRequest(1).reviewers.map(({ user }) => user)).toEqual(reviewers);
});
