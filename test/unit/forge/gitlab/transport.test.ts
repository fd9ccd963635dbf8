import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer, type RequestListener, type Server } from 'node:http';
import { createServer as createSecureServer } from 'node:https';
import { type AddressInfo, connect as openSocket } from 'node:net';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { z } from 'zod';
import { moment } from '../../../../src/core/clock.ts';
import { marker } from '../../../../src/core/ledger/markers.ts';
import { issueThread } from '../../../../src/core/thread.ts';
import { Api } from '../../../../src/forge/gitlab/api.ts';
import { gitlab as adapter } from '../../../../src/forge/gitlab/index.ts';
import { type Fault, tooManyRequests } from '../../../support/gitlab/index.ts';
import { temporaryFolder } from '../../workspace/clone.ts';
import { connect, startProject } from './connect.ts';

const ISSUE = issueThread(1);

async function listen(server: Server): Promise<number> {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  return (server.address() as AddressInfo).port;
}
const serve = async (answer: RequestListener) => `http://127.0.0.1:${await listen(createServer(answer))}`;
const stopOf = (request: Promise<unknown>) =>
  request.then(
    () => 'no stop',
    (stop) => `${stop.code}: ${JSON.stringify(stop.remedy)} ${stop.message}`,
  );

/** Strikes once at each route that matches. */
function oncePerRoute(routes: RegExp, fault: Fault) {
  const struck = new Set<string>();
  return ({ route }: { route: string }) =>
    routes.test(route) && !struck.has(route) && struck.add(route) ? fault : undefined;
}

test('the token follows no redirect to another server, and an upload is fetched there without it', async () => {
  const { gitlab, forge } = await startProject();
  const seen: unknown[] = [];
  const elsewhere = await serve((request, response) => {
    seen.push(request.headers['private-token'] ?? request.headers.authorization ?? 'no token');
    response.end('the file');
  });
  const headers = { location: `${elsewhere}/api/v4/user` };
  gitlab.beforeRequest(({ route }) => (/issues|uploads/.test(route) ? { status: 302, text: '', headers } : undefined));
  for (const request of [() => forge.readIssue(ISSUE), () => forge.addComment(ISSUE, 'Hello.')])
    expect(await stopOf(request())).toMatch(/^usage.*GITLAB_HOST.*redirects/);
  expect(seen).toEqual([]);

  const url = new URL(gitlab.url + gitlab.upload('a.txt', 'the file').url);
  const signal = new AbortController().signal;
  expect(`${await forge.attachments.download({ url, source: { thread: ISSUE }, maxBytes: 100, signal })}`).toBe(
    'the file',
  );
  expect(seen).toEqual(['no token']);
});

test('a project that has moved is still read and written', async () => {
  const { gitlab } = await startProject();
  const location = `${gitlab.host}/api/v4/projects/${gitlab.id}`;
  gitlab.beforeRequest(({ path }) =>
    path.includes('old') ? { status: 301, text: '', headers: { location } } : undefined,
  );
  const { forge } = adapter({ serverUrl: `${gitlab.host}/`, project: 'acme/old', token: gitlab.token() });
  await forge.addComment(ISSUE, 'Hello.');
  expect([(await forge.readRepository()).name, gitlab.commentsOn('#1').length]).toEqual([gitlab.path, 1]);
});

test('requests go through the proxy that the environment names', async () => {
  const { gitlab } = await startProject();
  const tunnels: unknown[] = [];
  const proxy = createServer().on('connect', (request, client) => {
    tunnels.push(request.url);
    const server = openSocket(Number(new URL(gitlab.host).port), '127.0.0.1');
    client.write('HTTP/1.1 200 OK\r\n\r\n');
    client.pipe(server).pipe(client);
    for (const socket of [client, server]) socket.on('error', () => {});
  });
  vi.stubEnv('http_proxy', `http://127.0.0.1:${await listen(proxy)}`);
  vi.stubEnv('no_proxy', 'other.test');
  onTestFinished(() => void vi.unstubAllEnvs());
  const { readViewer } = adapter({ serverUrl: 'http://gitlab.test:8080', project: gitlab.path, token: gitlab.token() });
  expect([await readViewer(), tunnels]).toEqual(['maintainer', ['gitlab.test:8080']]);
});

test('a private certificate authority, and a site that is not GitLab, each have their remedy', async () => {
  const pem = join(temporaryFolder(), 'site.pem');
  const options = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=site'.split(' ');
  execFileSync('openssl', [...options, '-keyout', `${pem}.key`, '-out', pem], { stdio: 'ignore' });
  const port = await listen(createSecureServer({ key: readFileSync(`${pem}.key`), cert: readFileSync(pem) }));
  const viewerAt = (serverUrl: string) => stopOf(adapter({ serverUrl, project: 'a/b', token: 'x' }).readViewer());
  expect(await viewerAt(`https://127.0.0.1:${port}`)).toMatch(/^usage.*NODE_EXTRA_CA_CERTS/);
  const plain = await serve((_, response) => response.end('<html>'));
  expect(await viewerAt(plain)).toMatch(/^usage.*GITLAB_HOST/);
  expect(await viewerAt(plain.replace('http', 'https'))).toMatch(/^usage.*does not answer over HTTPS/);
  expect(await viewerAt(await serve((_, response) => response.end('{"id":"7"}')))).toContain('unexpected form');
});

test('a refusal names the token, the role or the setting that caused it', async () => {
  const { gitlab } = await startProject({ settings: { visibility: 'private' } });
  const comment = (options: object) => stopOf(connect(gitlab, options).addComment(ISSUE, 'Hello.'));
  expect(await comment({ token: gitlab.token('developer', { expiresAt: '2020-01-01' }) })).toMatch(/^usage.*expired/);
  expect(await comment({ token: gitlab.token('developer', { scopes: ['read_api'] }) })).toMatch(/^usage.*`api` scope/);
  expect(await comment({ user: 'stranger' })).toContain('has no project acme/tools/demo');
  gitlab.commit('fix', { 'a.txt': 'a\n' });
  const open = (user: string) =>
    stopOf(connect(gitlab, { user }).openPull({ branch: 'fix', base: 'main', title: 'A', body: '' }));
  expect(await open('reporter')).toContain('Developer role');
  gitlab.settings.archived = true;
  expect(await open('developer')).toMatch(/^usage.*is archived/);
  Object.assign(gitlab.settings, { archived: false, issuesEnabled: false });
  expect(await stopOf(connect(gitlab).readIssue(ISSUE))).toMatch(/^usage.*Issues are turned off/);
  gitlab.settings.mergeRequestsEnabled = false;
  expect(await open('developer')).toMatch(/^usage.*Merge requests are turned off/);
});

test('a list is read past empty pages, without totals', async () => {
  const { gitlab, forge } = await startProject({ settings: { maxPerPage: 2, pageTotals: false } });
  for (let count = 0; count < 5; count++) gitlab.systemNote('#1', 'mentioned in a private issue', { hidden: true });
  for (const body of ['One', 'Two', 'Three', 'Four']) gitlab.comment('#1', body);
  expect((await forge.listComments(ISSUE)).map(({ body }) => body)).toEqual(['One', 'Two', 'Three', 'Four']);
});

test.for([
  ['no paging headers', {}, [[1, 2], [3]], [1, 2, 3]],
  ['no X-Next-Page', { 'x-per-page': '2' }, [[1, 2], [3]], [1, 2, 3]],
  ['no pages', {}, [[1], [1], [1]], [1]],
] as const)('a list with %s is read whole, and once', async ([, headers, pages, all]) => {
  const port = await listen(
    createServer(({ url = '' }, response) => {
      const page = /[?&]page=(\d+)/.exec(url)?.[1];
      const project = { id: 1, path_with_namespace: 'a/b', web_url: 'https://example.com/a/b', visibility: 'public' };
      response.writeHead(200, headers).end(JSON.stringify(page ? (pages[Number(page) - 1] ?? []) : project));
    }),
  );
  const api = new Api({ serverUrl: `http://127.0.0.1:${port}`, project: 'a/b', token: 'token' });
  expect(await api.list(z.int(), (gitlab, project, page) => gitlab.ProjectLabels.all(project, page))).toEqual(all);
});

test.for([
  [7, 7000],
  [undefined, 60_000],
] as const)('a rate limit with Retry-After %s is waited out for %i ms', async ([seconds, wait]) => {
  const { gitlab, forge, waits, warnings } = await startProject();
  const before = moment();
  gitlab.beforeRequest(oncePerRoute(/^POST .*notes$/, tooManyRequests(seconds)));
  await forge.addComment(ISSUE, 'Hello.');
  expect([waits, gitlab.commentsOn('#1').length, forge.hasWaitedSince(before)]).toEqual([[wait], 1, true]);
  expect(warnings).toEqual([expect.stringContaining("GitLab's rate limit")]);
  gitlab.beforeRequest(() => tooManyRequests(seconds));
  expect(await stopOf(forge.readIssue(ISSUE))).toMatch(/^rate-limited/);
});

test.for([
  ['afterRequest', { status: 502 }],
  ['afterRequest', 'drop'],
  ['beforeRequest', { status: 502 }],
] as const)('with a fault at %s (%o), each thing is made once', async ([hook, fault]) => {
  const { gitlab, forge, openPull } = await startProject();
  gitlab.setCi([{ name: 'test', status: 'failed' }]);
  const body = `${marker('reply')}\nHello @all.`;
  gitlab.comment('#1', body, { user: 'stranger' });
  gitlab[hook](oncePerRoute(/^POST \/projects/, fault));

  expect((await forge.addComment(ISSUE, body)).author.login).toBe('developer');
  await forge.tracker.openIssue({ title: 'Slow for @all', body: '/close\n' });
  const { number, head } = await openPull();
  const inline = [{ id: 'one', path: 'a.txt', line: 1, body: 'Here.' }];
  expect(await forge.postReview(number, { head, body: `${marker('review')}\nOne.`, inline })).toEqual({ refused: [] });
  await forge.reviewThreads.reply(number, (await forge.reviewThreads.list(number))[0], 'Here.');
  expect(await forge.ci.rerunFailedJobs(gitlab.pipelines[0].id, 1)).toBe(true);
  const made = [
    gitlab.commentsOn('#1'),
    gitlab.issues,
    gitlab.mergeRequests,
    gitlab.commentsOn('!1'),
    gitlab.pipelines[0].jobs,
  ];
  expect(made.map(({ length }) => length)).toEqual([2, 2, 1, 3, 2]);
});

test.for([
  [202, { commands_changes: {}, summary: ['Closed this issue.'] }],
  [201, { id: 1, commands_changes: { state_event: 'close' } }],
] as const)('a note that is answered %i with commands is a fault, and is not sent again', async ([status, reply]) => {
  const { gitlab, forge } = await startProject();
  const comment = await forge.addComment(ISSUE, 'Hello.');
  gitlab.beforeRequest(({ write }) => (write ? { status, text: JSON.stringify(reply) } : undefined));
  expect(await stopOf(forge.addComment(ISSUE, 'Again.'))).toContain('as a quick action');
  expect(await stopOf(forge.editComment(comment, 'Again.'))).toContain('as a quick action');
  expect(gitlab.requests.filter(({ write }) => write)).toHaveLength(3);
});
