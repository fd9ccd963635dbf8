import { generateKeyPairSync } from 'node:crypto';
import { expect, test } from 'vitest';
import { stopLine, stopRecord } from '../../src/core/stop.ts';
import { GITHUB_WORDING } from '../../src/core/wording.ts';
import { Api } from '../../src/forge/github/api.ts';
import { type App, appTokenProvider } from '../../src/forge/github/app.ts';
import { redact } from '../../src/text/redact.ts';
import type { GitHub } from '../support/github/index.ts';
import { everyScope, startScenario } from '../support/github/scenario.ts';
import { deliver } from '../support/scene/in-process.ts';
import { setScene } from '../support/scene/index.ts';
import { BRANCH } from '../support/scene/project.ts';

const GRANT = { contents: 'write', 'pull-requests': 'write', administration: 'write' } as const;

const connectionTo = ({ owner, repo, apiUrl, serverUrl }: GitHub) => ({
  token: '',
  owner,
  repo,
  apiUrl,
  serverUrl,
  graphqlUrl: `${apiUrl}/graphql`,
});

test("an App's token is made for each write that starts CI, with only that write's scopes, and revoked after it", async () => {
  const scene = await setScene({
    config: { approval: 'none', review: 'none' },
    settings: { actionsCanCreatePulls: false },
  });
  const { github } = scene;
  const { clientId: id, key, login } = github.addApp(GRANT);
  await deliver(scene, scene.label(), { app: { id, key } });
  expect(github.pull(2), scene.status()).toMatchObject({ user: login, draft: false });
  expect(github.ciRun(BRANCH)?.actor).toBe(login);

  const writes = github.requests.filter(({ actor, write }) => actor === login && write);
  const lent = (permissions: object, route: string) => [
    { repositories: ['demo'], permissions },
    route,
    'DELETE /installation/token',
  ];
  expect(writes.map(({ route, body }) => (route.endsWith('/access_tokens') ? body : route))).toEqual([
    ...lent({ contents: 'write' }, 'git push'),
    ...lent({ contents: 'read', pull_requests: 'write' }, 'POST /repos/{owner}/{repo}/pulls'),
    ...lent({ contents: 'write', pull_requests: 'write' }, 'graphql markPullRequestReadyForReview'),
  ]);
  expect(github.liveTokens(login)).toBe(0);

  // The App's pull request and commit are ours: a command there finds the work, and nobody seems to have pushed.
  await deliver(scene, scene.say('/fix-issue fix Add a comment.', { on: 2 }), { app: { id, key } });
  expect(scene.ledger().work).toMatchObject({
    outcome: 'ready',
    pause: null,
    pull: { ours: true },
    counts: { pushes: 2 },
  });
});

test("with an installation's token as the only one, its own comments count, another App's do not, and nobody asks who the user is", async () => {
  const scene = await setScene({ config: { review: 'none' }, users: { 'other[bot]': 'none' } });
  const { github } = scene;
  const { login } = github.addApp(everyScope);
  const token = github.appToken(everyScope);
  scene.say('<!-- fix-issue:ledger {} -->', { user: 'other[bot]' });
  await deliver(scene, scene.label(), { token });
  await deliver(scene, scene.say('/fix-issue approve'), { token });
  expect(github.pulls).toMatchObject([{ user: login, draft: false }]);
  expect(scene.marked('fix-issue:ledger').map(({ user }) => user)).toEqual(['other[bot]', login]);
  expect(github.requests.filter(({ route }) => route === 'GET /user')).toEqual([]);
});

test('each mistake in setting an App up gets its cause and its remedy', async () => {
  const { github } = await startScenario();
  const { id, key } = github.addApp();
  const tried = (app: Partial<App>) =>
    appTokenProvider(connectionTo(github), { id: `${id}`, key, ...app })(
      { contents: 'write' },
      async () => 'written',
    ).catch((error) => stopLine(stopRecord(error), GITHUB_WORDING));
  const other = generateKeyPairSync('rsa', { modulusLength: 1024 }).privateKey.export({ type: 'pkcs8', format: 'pem' });
  expect(await tried({ key: undefined })).toMatch(/`app-private-key` is empty\. Give both/);
  expect(await tried({ id: undefined })).toMatch(/`app-id` is empty\. Give both/);
  expect(await tried({ key: key.slice(0, 200) })).toMatch(/not an RSA private key\. Store the whole/);
  expect(await tried({ key: `${other}` })).toMatch(/does not accept.*the same App/);
  expect(await tried({})).toMatch(/not installed on octo\/demo\. Install it/);
  github.addApp({ contents: 'read' });
  expect(await tried({})).toMatch(/not granted.*write access to contents and pull requests/);
  github.addApp(GRANT);
  expect(await tried({ key: key.replaceAll('\n', '\\n') })).toBe('written');
});

test('a token is secret, is replaced if it expires before its write, and is revoked when the write fails', async () => {
  const { github } = await startScenario();
  const { clientId: id, key, login } = github.addApp(GRANT);
  const connection = connectionTo(github);
  const tokens: string[] = [];
  const writing = appTokenProvider(connection, { id, key })({ contents: 'write' }, (token) => {
    if (tokens.push(token) === 1) github.revokeToken(token);
    return new Api({ ...connection, token }).write('POST', '/git/refs', { ref: 'refs/heads/main', sha: github.head() });
  });
  await expect(writing).rejects.toThrow('Reference already exists');
  expect(tokens.map((token) => redact(btoa(token)))).toEqual(['[REDACTED]', '[REDACTED]']);
  expect(github.liveTokens(login)).toBe(0);
});
