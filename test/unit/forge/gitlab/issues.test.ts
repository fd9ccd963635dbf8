import { expect, test } from 'vitest';
import { downloadAttachments } from '../../../../src/context/issue-context/attachments.ts';
import { marker } from '../../../../src/core/ledger/markers.ts';
import { issueThread } from '../../../../src/core/thread.ts';
import { referencesIn } from '../../../../src/text/issue/references.ts';
import { BOT } from '../../../support/gitlab/index.ts';
import { connect, startProject } from './connect.ts';

const ISSUE = issueThread(1);

test("a maintainer is an active Developer or above, and no bot but the token's own", async () => {
  const users = {
    blocked: { role: 'owner', state: 'blocked' },
    relay: { role: 'owner', bot: true },
    planner: 'planner',
  } as const;
  const { gitlab, forge } = await startProject({ users });
  const names = [
    'owner',
    'developer',
    'reporter',
    'planner',
    'guest',
    'stranger',
    'blocked',
    'relay',
    BOT,
    'nobody',
    'a/b',
  ];
  const maintainersFor = async ({ canWrite }: typeof forge) => {
    const answers = await Promise.all(names.map(canWrite));
    return names.filter((_, index) => answers[index]);
  };
  expect(await maintainersFor(forge)).toEqual(['owner', 'developer']);
  expect(await maintainersFor(connect(gitlab, { user: BOT }))).toEqual(['owner', 'developer', BOT]);
  gitlab.comment('#1', 'Built.', { user: 'relay' });
  expect(await forge.listComments(ISSUE)).toMatchObject([{ author: { login: 'relay', bot: true } }]);
});

test("a note's author is judged by id, although a maintainer has taken the name since", async () => {
  const { gitlab, forge } = await startProject();
  gitlab.comment('#1', '/fix-issue approve', { user: 'stranger' });
  const [{ author }] = await forge.listComments(ISSUE);
  gitlab.project.site.users.delete('stranger');
  gitlab.setUser('stranger', 'owner');
  expect([await forge.canWrite(author.login), await connect(gitlab).canWrite('stranger')]).toEqual([false, true]);
});

test('system notes and internal notes are not comments, and only a change of text is an edit', async () => {
  const { gitlab, forge } = await startProject();
  gitlab.systemNote('#1', `${marker('plan')}\nchanged the title`);
  const internal = gitlab.comment('#1', '/fix-issue approve', { internal: true });
  const [touched, rewritten] = ['One', 'Two'].map((body) => gitlab.comment('#1', body, { user: 'developer' }));
  touched.updatedAt = gitlab.project.site.now();
  gitlab.editNote(rewritten.id, 'Three', { user: 'owner' });
  const comments = await forge.listComments(ISSUE);
  expect(comments.map(({ body }) => body)).toEqual(['One', 'Three']);
  expect(await forge.readComment({ thread: ISSUE, id: internal.id })).toBeUndefined();
  expect(await Promise.all(comments.map(forge.wasEdited))).toEqual([false, true]);
  gitlab.beforeRequest(({ route }) => (route.startsWith('graphql') ? { status: 403 } : undefined));
  expect(await forge.wasEdited(comments[0])).toBe(true);
});

test('label and state events come in one order, with who made them', async () => {
  const { gitlab, forge } = await startProject();
  gitlab.label('#1', 'blocked', { user: 'reporter' });
  gitlab.closeItem('#1');
  gitlab.reopen('#1');
  gitlab.unlabel('#1', 'blocked', { user: BOT });
  expect(await forge.tracker.listChanges(1)).toMatchObject([
    { kind: 'labeled', label: 'blocked', by: 'reporter', bot: false },
    { kind: 'reopened', by: 'maintainer' },
    { kind: 'unlabeled', by: BOT, bot: true },
  ]);
});

test('a label that GitLab would split or drop is warned of, and other labels stay', async () => {
  const { gitlab, forge, warnings } = await startProject();
  gitlab.label('#1', 'theirs');
  await forge.labels.set(ISSUE, 'ours', true);
  await forge.labels.set(ISSUE, 'one, two', true);
  expect(gitlab.issue(1).labels.toSorted()).toEqual(['ours', 'theirs']);
  gitlab.openIssue({ user: 'guest' });
  const { labels } = connect(gitlab, { user: 'guest', warnings });
  expect(await labels.ensure('new', { color: 'ededed', description: 'New' })).toBe(false);
  await labels.set(issueThread(2), 'ours', true);
  expect(warnings).toEqual(
    ['no comma', 'create the label', 'did not change'].map((part) => expect.stringContaining(part)),
  );
});

test('a search ranks issues that have only some of the words, and shows nothing confidential', async () => {
  const { gitlab, forge } = await startProject();
  gitlab.openIssue({ title: 'The parser crashes on empty input' });
  gitlab.openIssue({ title: 'Parser crashes on empty passwords', confidential: true });
  gitlab.openIssue({ title: 'Slow start' });
  const found = await forge.tracker.searchIssues({ text: 'Empty input: parser segfault' });
  expect(found.map(({ number }) => number)).toEqual([2, 1]);
  expect(await forge.tracker.findIssue(issueThread(3))).toMatchObject({ title: '(confidential)', confidential: true });
});

test("blockers and other projects' issues are found, by a path of any depth", async () => {
  const { gitlab, forge } = await startProject({ settings: { tier: 'premium' } });
  const other = gitlab.neighbour('up/stream/lib');
  gitlab.neighbour('up/secret', { settings: { visibility: 'private' } }).openIssue();
  gitlab.link(other.openIssue({ title: 'First this' }), 'blocks', '#1');
  gitlab.link('#1', 'blocks', gitlab.openIssue());
  expect(await forge.tracker.listBlockers(1)).toMatchObject([{ repository: 'up/stream/lib', title: 'First this' }]);
  expect(await forge.tracker.findIssue(ISSUE, 'up/secret')).toBeUndefined();
  expect(await Promise.all(['up/stream/lib', 'up/secret'].map(forge.tracker.isPublic))).toEqual([true, false]);
});

test('where only members can read the issues of a public project, each counts as confidential', async () => {
  const { gitlab } = await startProject();
  const read = async () => (await connect(gitlab).readIssue(ISSUE)).confidential;
  gitlab.settings.issuesForMembersOnly = true;
  expect(await read()).toBe(true);
  gitlab.settings.visibility = 'private';
  expect(await read()).toBeUndefined();
});

test('a merge request that only members can read is not quoted in an issue that anybody can', async () => {
  const { gitlab, openPull } = await startProject();
  const pull = await openPull();
  const readTitle = async () => (await connect(gitlab).tracker.findIssue(pull)).title;
  gitlab.settings.mergeRequestsForMembersOnly = true;
  expect(await readTitle()).toBe('(confidential)');
  gitlab.settings.visibility = 'private';
  expect(await readTitle()).toBe(pull.title);
});

test("a private project's uploads are read, and another project's are not", async () => {
  const { gitlab, forge } = await startProject({ prefix: '/code', settings: { visibility: 'private' } });
  const other = gitlab.neighbour('acme/payroll', { settings: { visibility: 'private' } });
  const text = [
    gitlab.upload('a.txt', 'relative').markdown,
    `${gitlab.host}/-/project/${gitlab.id}${gitlab.upload('b.txt', 'by id').url}`,
    other.url + other.upload('c.txt', 'salaries').url,
  ].join('\n\n');
  const links = referencesIn(text, forge.syntax).addresses.map((link) => ({ ...link, source: { thread: ISSUE } }));
  expect(await downloadAttachments(forge, links, new AbortController().signal)).toMatchObject({
    files: [{ text: 'relative' }, { text: 'by id' }],
    leftOut: [expect.stringContaining('belongs to another project')],
  });
});
