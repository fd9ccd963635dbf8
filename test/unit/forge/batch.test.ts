// The batched GraphQL query must give the same results as the REST requests that it replaces.
import { expect, onTestFinished, test } from 'vitest';
import { Actor, User } from '../../../src/forge/github/api.ts';
import { github as connect } from '../../../src/forge/github/index.ts';
import { startGitHub } from '../../support/github/index.ts';

const CONFIG = '.github/fix-issue.yml';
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
    connect({ ...connection, token: github.actionsToken(scopes), workflowRef: `octo/demo/${CALLER}@refs/heads/main` });
  github.openIssue({ title: 'A bug', body: 'Words.' });
  return { github, forgeWith };
}

test('a batched read equals the separate reads, and caches the settings', async () => {
  const { github, forgeWith } = await connected();
  const head = github.commit('fix', { 'a.txt': 'a\n' });
  github.openPull({ head: 'fix', title: 'A fix', body: 'Fixes #1', user: 'maintainer' });
  github.label(1, 'bug');
  github.comment(1, 'Hello.', { user: 'github-actions[bot]' });
  github.comment(2, 'Once.', { user: 'stranger' });
  github.editComment(github.comments[1].id, 'Twice.');
  github.review(2, { event: 'REQUEST_CHANGES', user: 'octo', body: 'No.' });

  const [forge, rest] = [forgeWith(), forgeWith()];
  const batch = await forge.readBatch(1, { pull: 2, settings: true });
  const settings = async (from: typeof forge) => [await from.readRepository(), await from.readFile(CONFIG)];
  const known = await settings(forge);
  expect(github.requests).toHaveLength(1);
  expect(known).toEqual(await settings(rest));
  const pull = {
    number: 2,
    pull: await rest.readPull(2),
    comments: await rest.listComments(2),
    reviews: await rest.listReviews(2),
  };
  expect(batch).toEqual({
    issue: await rest.readIssue(1),
    comments: await rest.listComments(1),
    pull: { ...pull, branch: { name: 'fix', head }, baseHead: github.head() },
  });
  expect(await forge.readBatch(2)).toEqual({
    issue: await rest.readIssue(2),
    comments: pull.comments,
    pull: batch?.pull,
  });
  expect(await forge.readBatch(1, { settings: true })).toEqual(batch);
  expect([await forge.wasEdited(batch.comments[0]), await forge.wasEdited(pull.comments[0])]).toEqual([false, true]);

  // One line may be a symlink's target.
  await forge.readFile(CALLER);
  expect(github.requests.at(-1)?.route).toContain('/contents/');
});

test('what it cannot read in full is left to REST', async () => {
  const { github, forgeWith } = await connected();
  const forge = forgeWith();
  expect(await forge.readBatch(7)).toBeUndefined();
  expect(await forgeWith({ issues: 'read' }).readBatch(1, { settings: true })).toBeUndefined();

  for (let count = 0; count <= 100; count++) github.comment(1, 'Me too.');
  expect([await forge.readBatch(1), await forge.readBatch(1)]).toEqual([undefined, undefined]);
  expect(github.requests).toHaveLength(3);
});

test('a query that takes GitHub too long is left to REST, and not repeated', async () => {
  const { github, forgeWith } = await connected();
  github.beforeRequest(() => ({ status: 502, message: "We couldn't respond to your request in time" }));
  expect([await forgeWith().readBatch(1), github.requests.length]).toEqual([undefined, 1]);
});

test("an imported post's author is not mistaken for the account of that name", () => {
  const login = 'maintainer';
  const authors = [Actor.parse({ login, __typename: 'Mannequin' }), User.parse({ login, type: 'Mannequin' })];
  expect(authors.map(({ login }) => login)).toEqual(['ghost', 'ghost']);
});
