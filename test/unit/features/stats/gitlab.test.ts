import { expect, test } from 'vitest';
import { enforceLimits } from '../../../support/gitlab/index.ts';
import { statsOf, statusWith } from '../../../support/ledgers.ts';
import { connect, startProject } from '../../forge/gitlab/connect.ts';

async function project(options = {}) {
  const { gitlab } = await startProject(options);
  const token = gitlab.token('reporter', { scopes: ['read_api', 'read_repository'] });
  const stats = () => statsOf(connect(gitlab, { token }), { url: `${gitlab.url}.git`, token, user: 'oauth2' });
  return { gitlab, stats };
}

test('500 pieces of work among 6,000 other issues take at most 100 requests for a team of 60, with those of git', async () => {
  const users = Object.fromEntries(Array.from({ length: 60 }, (_, index) => [`dev${index}`, 'developer']));
  const { gitlab, stats } = await project({ users });
  const pushed = gitlab.commit('fix', { 'a.txt': 'a\n' });
  gitlab.openMergeRequest({ branch: 'fix' });
  gitlab.mergeMergeRequest(1);
  gitlab.comment('#1', 'Me too.', { user: 'developer' });
  const [[issue], [merged], [note]] = [gitlab.issues, gitlab.mergeRequests, gitlab.commentsOn('#1')];
  // Without a merge commit it takes the most requests.
  merged.merged.commit = null;
  const status = statusWith({ pull: 999_999, stats: { started: 1, pushed } });
  let id = 1_000_000;
  const copy = (items, item, bodies: string[]) => {
    const notes = bodies.map((body) => ({ ...note, id: id++, body, author: `dev${items.length % 60}` }));
    items.push(Object.assign(Object.create(item), { id: id++, iid: items.length + 1, notes }));
  };
  for (let count = 0; count < 500; count++) {
    copy(gitlab.mergeRequests, merged, ['Pushed.']);
    const talk = count % 100 === 0 ? Array(230).fill('Me too.') : [];
    copy(gitlab.issues, issue, [...talk, status.replace('999999', `${gitlab.mergeRequests.length}`)]);
    for (let other = 0; other < 12; other++) copy(gitlab.issues, issue, other % 4 ? [] : ['Try fix-issue.']);
  }
  enforceLimits(gitlab);
  expect(await stats()).toMatchObject({
    started: 500,
    merged: { value: 500 },
    mergedUnchanged: { value: 500 },
    reverted: { value: 0, known: 500 },
  });
  expect(gitlab.requests.length).toBeLessThanOrEqual(100);
  expect(gitlab.requests.filter(({ write, status }) => write || status === 429)).toEqual([]);
});

test('a confidential issue counts without its title, a hidden note does not, and a failed search loses nothing', async () => {
  const { gitlab, stats } = await project();
  const pushed = gitlab.commit('fix', { 'a.txt': 'a\n' });
  gitlab.openMergeRequest({ branch: 'fix' });
  gitlab.mergeMergeRequest(1, { squash: true });
  // As after a squash and a fast-forward.
  const { merged } = gitlab.mergeRequest(1);
  merged.commit = null;
  gitlab.commit('main', { 'a.txt': null }, { message: `Undo it\n\nThis reverts commit ${merged.squashCommit}` });
  gitlab.openIssue({ title: 'A secret', confidential: true });
  gitlab.comment('#2', statusWith({ usd: 2, pull: 1, stats: { started: 1, pushed } }));
  gitlab.comment('#1', statusWith({ usd: 100 }), { user: 'reporter' });
  gitlab.comment('#1', statusWith({ usd: 100 }), { internal: true });

  const found = await stats();
  expect(found.work).toMatchObject([{ number: 2, title: null, cost: 2, unchanged: true, reverted: true }]);
  expect(found.unreadable).toMatchObject([{ number: 1, code: 'untrusted' }]);
  expect(JSON.stringify(found)).not.toContain('secret');
  gitlab.beforeRequest(({ route }) => (route.endsWith('/search') ? { status: 408 } : undefined));
  expect(await stats()).toEqual(found);
});
