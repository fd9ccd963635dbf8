// Starts an action from the built bundle: where its code is loaded from, and how it reaches GitHub.
import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { type AddressInfo, connect } from 'node:net';
import { basename, join } from 'node:path';
import { promisify } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import { KEY, type Scene, setScene } from '../../support/scene/index.ts';
import { PRODUCT, temporaryFolder } from '../workspace/clone.ts';

/** Runs `classify` by itself, and gives the name of each file of `dist/` that it loaded. */
async function classify({ github, models, number }: Scene, more: NodeJS.ProcessEnv = {}, product = PRODUCT) {
  const folder = temporaryFolder();
  const [event, output, summary, loaded] = ['event', 'output', 'summary', 'loaded'].map((name) => {
    writeFileSync(join(folder, name), '{}');
    return join(folder, name);
  }) as [string, string, string, string];
  const env = {
    ...github.env,
    'INPUT_ANTHROPIC-API-KEY': KEY,
    'INPUT_GITHUB-TOKEN': github.actionsToken({ contents: 'read', issues: 'read' }),
    INPUT_ISSUE: `${number}`,
    ANTHROPIC_BASE_URL: models.url,
    GITHUB_EVENT_NAME: 'workflow_dispatch',
    GITHUB_EVENT_PATH: event,
    GITHUB_OUTPUT: output,
    GITHUB_RUN_ID: `${github.startRun().id}`,
    GITHUB_STEP_SUMMARY: summary,
    GITHUB_WORKSPACE: folder,
    LOADED_SCRIPTS: loaded,
    RUNNER_TEMP: folder,
    ...more,
  };
  const scripts = [join(PRODUCT, 'test/support/loaded-scripts.cjs'), join(product, 'actions/classify/index.js')];
  const { stderr } = await promisify(execFile)(process.execPath, ['--require', ...scripts], { env });
  expect(stderr).toBe('');
  expect(readFileSync(output, 'utf8')).toMatch(/^type<<.*\nbug$/m);
  const urls: string[] = JSON.parse(readFileSync(loaded, 'utf8'));
  return urls.filter((url) => url.includes('/dist/')).map((url) => basename(url));
}

test('an action that lies outside the checkout runs from where it is', async () => {
  expect((await classify(await setScene())).length).toBeGreaterThan(2);
});

test('an action that lies in the checkout runs from a copy, which no later commit can replace', async () => {
  const checkout = temporaryFolder();
  for (const part of ['dist', 'actions/classify', 'package.json'])
    cpSync(join(PRODUCT, part), join(checkout, 'vendor', part), { recursive: true });
  const fromCheckout = await classify(await setScene(), { GITHUB_WORKSPACE: checkout }, join(checkout, 'vendor'));
  // The entry, and the chunk that makes the copy.
  expect(fromCheckout).toHaveLength(2);
});

test("requests to GitHub go through the runner's proxy", async () => {
  const scene = await setScene();
  const tunnels: string[] = [];
  const proxy = createServer().on('connect', ({ url = '' }, client) => {
    tunnels.push(url);
    const server = connect(Number(new URL(scene.github.apiUrl).port), '127.0.0.1');
    client.on('error', () => server.destroy()).write('HTTP/1.1 200 OK\r\n\r\n');
    client.pipe(server.on('error', () => client.destroy())).pipe(client);
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void proxy.close());

  // An address on loopback is never proxied.
  const { serverUrl } = scene.github;
  await classify(scene, {
    GITHUB_API_URL: serverUrl,
    GITHUB_GRAPHQL_URL: `${serverUrl}/graphql`,
    http_proxy: `http://127.0.0.1:${(proxy.address() as AddressInfo).port}`,
  });
  expect(tunnels).toContain(new URL(serverUrl).host);
});
