import { expect, test } from 'vitest';
import { issueThread } from '../../../src/core/thread.ts';
import { startScenario } from '../../support/github/scenario.ts';
import { connect } from './connect.ts';

test.each(['hybrid', 'lexical'] as const)(
  'a %s search finds the nearest issues, whatever the words',
  async (search) => {
    const { github } = await startScenario({ settings: { search } });
    github.openIssue({ title: 'Slow start' });
    github.closeIssue(github.openIssue({ title: 'Parser is old' }).number);
    github.openIssue({ title: 'Parser crashes on empty input', user: 'stranger' });
    const tracker = connect(github).tracker;
    const words = `parser crashes repo:other/secret NOT "x" -(y) ${'長'.repeat(300)} ${Array.from({ length: 200 }, (_, n) => `w${n}`)}`;

    expect((await tracker.searchIssues({ text: words })).map(({ number }) => number)).toEqual([3, 2]);
    expect(await tracker.searchIssues({ text: words, onlyOpen: true })).toMatchObject([
      {
        number: 3,
        repository: 'octo/demo',
        url: `${github.serverUrl}/octo/demo/issues/3`,
        author: { login: 'stranger' },
      },
    ]);
    expect(await tracker.searchIssues({ text: words, pulls: true })).toEqual([]);
    expect(await tracker.searchIssues({ text: 'the ?!' })).toEqual([]);
    expect(github.violations).toEqual([]);
  },
);

test('an issue is filed here, or elsewhere with a token that may, and is listed before a search knows it', async () => {
  const { github } = await startScenario({ settings: { search: 'lagging' } });
  const upstream = github.neighbour('up/lib');
  github.neighbour('up/secret', { private: true }).openIssue({ title: 'Hidden' });
  const tracker = connect(github).tracker;
  const issue = { title: 'Parser crashes', body: 'On empty input.' };

  expect(await tracker.openIssue(issue)).toMatchObject({ ...issue, number: 1, open: true });
  expect(await tracker.searchIssues({ text: 'parser' })).toEqual([]);
  expect(await tracker.listNewestIssues()).toMatchObject([issue]);

  const elsewhere = { ...issue, repository: 'up/lib' };
  await expect(tracker.openIssue(elsewhere)).rejects.toThrow('POST up/lib/issues with 403');
  await connect(github, { pushToken: github.userToken() }).tracker.openIssue(elsewhere);
  expect(upstream.issues).toMatchObject([issue]);
  expect(await tracker.findIssue(issueThread(1), 'up/lib')).toMatchObject(elsewhere);
  expect(await tracker.findIssue(issueThread(1), 'up/secret')).toBeUndefined();
  const filer = connect(github, { upstreamToken: github.userToken() }).tracker;
  github.settings.search = 'lexical';
  expect(await filer.listNewestIssues('up/secret')).toMatchObject([{ title: 'Hidden' }]);
  expect(await filer.searchIssues({ text: 'hidden', repository: 'up/secret' })).toHaveLength(1);
  expect(await filer.findIssue(issueThread(1), 'up/secret')).toBeUndefined();
  await expect(tracker.findIssue(issueThread(1), 'up/..')).rejects.toThrow("not a repository's name");
  expect(github.violations).toEqual([]);
});
