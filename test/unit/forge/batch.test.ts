// The batched GraphQL query must give the same results as the REST requests that it replaces.
import { expect, onTestFinished, test } from 'vitest';
import { moment } from '../../../src/core/clock.ts';
import { issueThread, pullThread } from '../../../src/core/thread.ts';
import { Actor, User } from '../../../src/forge/github/api.ts';
import { github as connect } from '../../../src/forge/github/index.ts';
import { startGitHub } from '../../support/github/index.ts';

const CONFIG = '.github/fix-issue.yml';
const [ISSUE, PULL] = [issueThread(1), pullThread(2)];
const CALLER = '.github/workflows/ours.yml';

async function connected() {
  const github = await startGitHub({ files: { [CONFIG]: '\uFEFFbudget: 3\n', [CALLER]: 'elsewhere.yml' } });
  onTestFinished(async () => {
    await github.close();
    expect(github.violations).toEqual([]);
  });
  const { owner, repo, apiUrl, serverUrl } = github;
  const connection = { owner, repo, apiUrl, serverUrl, graphqlUrl: `${apiUrl}/graphql` };
  const forgeWith = (scopes: object = { contents: 'read', issues: 'read', 'pull-requests': 'read' }) =>
    connect({ ...connection, token: github.actionsToken(scopes), workflowRef: `octo/demo/${CALLER}@refs/heads/main` })
      .forge;
  github.openIssue({ title: 'A bug', body: 'Words.' });
  return { github, forgeWith };
}

async function withPull() {
  const { github, forgeWith } = await connected();
  const head = github.commit('fix', { 'a.txt': 'a\n' });
  github.openPull({ head: 'fix', title: 'A fix', body: 'Fixes #1', user: 'maintainer' });
  /** The routes of the requests that an action makes. */
  async function routesOf(action: () => Promise<unknown>) {
    const before = github.requests.length;
    await action();
    return github.requests.slice(before).map(({ route }) => route);
  }
  return { github, forgeWith, head, routesOf };
}

test.each([{ pull: 2, settings: true }, { settings: true }])(
  'with the hints %j, one request gives what the separate reads give',
  async (hints) => {
    const { github, forgeWith, head } = await withPull();
    github.label(1, 'bug');
    github.comment(1, 'Hello.', { user: 'github-actions[bot]' });
    github.comment(2, 'Once.', { user: 'stranger' });
    github.editComment(github.comments[1].id, 'Twice.');
    github.review(2, { event: 'REQUEST_CHANGES', user: 'octo', body: 'No.' });

    const [forge, rest, since] = [forgeWith(), forgeWith(), moment()];
    const readAll = async (from: typeof forge, polling: boolean) => ({
      thread: await from.readThread(ISSUE, { ...hints, polling }),
      pull: await from.readPullState(2, { since, polling }),
      settings: [await from.readRepository(), await from.readFile(CONFIG)],
    });
    const batched = await readAll(forge, false);
    expect(github.requests).toHaveLength(1);
    const separate = await readAll(rest, true);
    expect(github.requests.filter(({ route }) => route.startsWith('graphql'))).toHaveLength(1);
    expect(batched).toEqual({ ...separate, pull: { ...separate.pull, branchHead: head, baseHead: github.head() } });
    expect(await forge.readThread(PULL)).toEqual(await rest.readThread(PULL, { polling: true }));
    const firstComments = [batched.thread, batched.pull].map(({ comments }) => comments[0]);
    expect(await Promise.all(firstComments.map(forge.wasEdited))).toEqual([false, true]);

    // One line may be a symlink's target.
    await forge.readFile(CALLER);
    expect(github.requests.at(-1)?.route).toContain('/contents/');
  },
);

test('a batched pull request is used again only if it is as new as the caller asks', async () => {
  const { forgeWith, routesOf } = await withPull();
  const [forge, since] = [forgeWith(), moment()];
  await forge.readThread(PULL);
  expect(await routesOf(() => forge.readPullState(2, { since }))).toEqual([]);
  expect(await routesOf(() => forge.readPull(2, { since }))).toEqual([]);
  expect(await routesOf(() => forge.readPullState(2, { since: moment() }))).toEqual(['graphql repository']);
  expect(await routesOf(() => forge.readPullState(2))).toEqual(['graphql repository']);
});

test('what it cannot read in full is left to REST', async () => {
  const { github, forgeWith } = await connected();
  const forge = forgeWith();
  await expect(forge.readThread(issueThread(7))).rejects.toThrow('octo/demo has no issue 7');
  expect((await forgeWith({ issues: 'read' }).readThread(ISSUE, { settings: true })).issue.title).toBe('A bug');

  for (let count = 0; count <= 100; count++) github.comment(1, 'Me too.');
  for (const _time of [1, 2]) expect((await forge.readThread(ISSUE)).comments).toHaveLength(101);
  expect(github.requests.filter(({ route }) => route.startsWith('graphql'))).toHaveLength(3);
});

test('a query that takes GitHub too long is left to REST, and not repeated', async () => {
  const { github, forgeWith } = await connected();
  const tooSlow = { status: 502, message: "We couldn't respond to your request in time" };
  github.beforeRequest(({ route }) => (route.includes('graphql') ? tooSlow : undefined));
  expect([(await forgeWith().readThread(ISSUE)).issue.title, github.requests.length]).toEqual(['A bug', 3]);
});

test("an imported post's author is not mistaken for the account of that name", () => {
  const login = 'maintainer';
  const authors = [Actor.parse({ login, __typename: 'Mannequin' }), User.parse({ login, type: 'Mannequin' })];
  expect(authors.map(({ login }) => login)).toEqual(['ghost', 'ghost']);
});
