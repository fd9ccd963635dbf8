// What the GitHub client does when a request fails, a reply is lost, or a limit is reached.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { describe, expect, onTestFinished, test } from 'vitest';
import { Stop } from '../../src/core/stop.ts';
import { github as connect } from '../../src/forge/github/index.ts';
import { type Fault, startGitHub } from '../support/github/index.ts';
import { skipWaits } from '../support/skip-waits.ts';

const SCOPES = {
  contents: 'write',
  issues: 'write',
  'pull-requests': 'write',
  actions: 'write',
  checks: 'read',
  statuses: 'read',
} as const;
const ISSUE = { kind: 'issue', number: 1 } as const;
const PULL = { branch: 'fix', base: 'main', title: 'A fix', body: 'Words.' };
const SECONDARY = { status: 403, message: 'You have exceeded a secondary rate limit' };

const hourly = (minutes: number): Fault => ({
  status: 403,
  message: 'API rate limit exceeded for installation',
  headers: { 'x-ratelimit-remaining': '0', 'x-ratelimit-reset': `${Math.ceil(Date.now() / 1000) + minutes * 60}` },
});

async function connected(signal = new AbortController().signal) {
  const waits = skipWaits();
  const github = await startGitHub();
  onTestFinished(async () => {
    await github.close();
    expect(github.violations).toEqual([]);
  });
  const { owner, repo, apiUrl, serverUrl } = github;
  const notes: string[] = [];
  const waiting = { signal, note: (line: string) => void notes.push(line) };
  const token = github.actionsToken(SCOPES);
  const { forge } = connect({ token, owner, repo, apiUrl, serverUrl, graphqlUrl: `${apiUrl}/graphql`, waiting });
  github.openIssue({ title: 'A bug', body: '' });
  /** Answers the next requests with these faults. */
  const refuse = (...faults: Fault[]) => github.beforeRequest(() => faults.shift());
  return { github, forge, waits, notes, refuse };
}

describe('a failure', () => {
  test('is tried again after ever longer pauses, and then stops the work with its cause', async () => {
    const { forge, waits, refuse } = await connected();
    refuse({ status: 502 }, 'drop', { status: 500 });
    expect(await forge.readIssue(ISSUE)).toMatchObject({ title: 'A bug' });
    expect(waits).toEqual([1000, 4000, 9000]);
    refuse(...Array(4).fill({ status: 503, message: 'Unavailable' }));
    await expect(forge.readIssue(ISSUE)).rejects.toMatchObject({
      reason: 'forge',
      message: expect.stringContaining('issues/1 with 503: Unavailable'),
    });
  });

  test.each(['beforeRequest', 'afterRequest'] as const)('%s leaves each write made exactly once', async (hook) => {
    const { github, forge } = await connected();
    github.setCi([{ name: 'test', conclusion: 'failure' }]);
    const head = github.commit('fix', { 'a.txt': 'a\n' });
    // A stranger's copy is never taken for the comment whose reply was lost.
    github.comment(1, 'Hello.', { user: 'stranger' });
    let count = 0;
    github[hook](({ write }) =>
      write && count++ % 2 === 0 ? (count % 4 === 1 ? 'drop' : { status: 502 }) : undefined,
    );
    const next = <T>(write: () => Promise<T>) => {
      count += count % 2;
      return write();
    };

    const comment = await next(() => forge.addComment(ISSUE, 'Hello.'));
    expect(comment.author.login).toBe('github-actions[bot]');
    await next(() => forge.editComment(comment, 'Edited.'));
    await next(() => forge.react(comment, 'eyes'));
    await next(() => forge.labels.set(ISSUE, 'stuck', true));
    await next(() => forge.labels.set(ISSUE, 'stuck', false));
    const { number } = await next(() => forge.openPull(PULL));
    const inline = [{ id: 'one', path: 'a.txt', line: 1, body: 'Here.' }];
    expect(await next(() => forge.postReview(number, { head, body: 'A review.', inline }))).toEqual({ refused: [] });
    await next(async () => forge.reviewThreads.resolve(number, (await forge.reviewThreads.list(number))[0].id));
    await next(() => forge.setDraft(number, false));
    expect(await next(() => forge.ci.rerunFailedJobs(github.ciRun(head).id, 1))).toBe(true);
    const filed = await next(() => forge.tracker.openIssue({ title: 'Another bug', body: 'Words.' }));

    expect([filed.number, (await forge.tracker.listNewestIssues()).length]).toEqual([3, 2]);
    expect(github.comments.map(({ body }) => body)).toEqual(['Hello.', 'Edited.']);
    expect(github.issue(1).labels).toEqual([]);
    expect(github.pulls).toMatchObject([{ draft: false }]);
    expect([github.reviews.length, github.ciRun(head).attempt]).toEqual([1, 2]);
    expect(github.threads).toMatchObject([{ resolved: true }]);
  });
});

describe('a rate limit', () => {
  test('is waited out as told, by a write too, and the wait is announced', async () => {
    const { github, forge, waits, notes, refuse } = await connected();
    refuse({ ...SECONDARY, headers: { 'retry-after': '17' } }, { status: 429 }, hourly(55));
    await forge.addComment(ISSUE, 'Hello.');
    expect(waits.slice(0, 2)).toEqual([17_000, 120_000]);
    expect(waits[2] / 60_000).toBeCloseTo(55 - 137 / 60, 0);
    expect(notes[0]).toMatch(/^GitHub's rate limit is reached; waiting until \d\d:\d\d:\d\d UTC$/);
    expect(github.comments).toHaveLength(1);
  });

  test('on writes is outlasted, though it takes the hour and each refusal names a minute', async () => {
    const { github, forge } = await connected();
    const began = Date.now();
    github.beforeRequest(() =>
      Date.now() < began + 59 * 60_000 ? { ...SECONDARY, headers: { 'retry-after': '60' } } : undefined,
    );
    await forge.addComment(ISSUE, 'Hello.');
    expect(github.comments).toHaveLength(1);
  });

  test('stops the work at once when the wait would outlast the job', async () => {
    const { forge, waits, refuse } = await connected();
    refuse(hourly(50), hourly(100));
    await expect(forge.readIssue(ISSUE)).rejects.toMatchObject({
      reason: 'forge',
      remedy: expect.stringMatching(/after .* UTC/),
    });
    expect(waits).toHaveLength(1);
  });

  test('that lasts is never read as "no check is required"', async () => {
    const { github, forge } = await connected();
    github.beforeRequest(({ route }) => (route.includes('/rules/') ? SECONDARY : undefined));
    await expect(forge.ci.read({ head: github.head('main'), branch: 'main', base: 'main' })).rejects.toThrow(
      'rate limit',
    );
  });

  test('is not waited out by a cancelled run, which still gets one more try at saving its work', async () => {
    const cancelled = new Stop('cancelled', 'Cancelled.', '');
    const { forge, refuse } = await connected(AbortSignal.abort(cancelled));
    refuse({ status: 502 });
    await forge.addComment(ISSUE, 'Saved.');
    refuse(SECONDARY);
    await expect(forge.readIssue(ISSUE)).rejects.toBe(cancelled);
  });
});

test('a reply that breaks off, and a failure or a limit that GraphQL reports with a 200, are tried again', async () => {
  const waits = skipWaits();
  const errors = (error: object) => JSON.stringify({ errors: [error] });
  const replies = [
    undefined,
    errors({ message: 'Something went wrong while executing your query.' }),
    errors({ type: 'RATE_LIMITED', message: 'API rate limit exceeded' }),
    JSON.stringify({ data: {} }),
  ];
  const server = createServer((_request, response) => {
    const reply = replies.shift();
    response.writeHead(200, { 'content-type': 'application/json' });
    if (reply) response.end(reply);
    else response.write('{"da', () => response.destroy());
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  const url = `http://127.0.0.1:${server.address().port}`;
  const place = { owner: 'octo', repo: 'demo', apiUrl: url, serverUrl: url, graphqlUrl: `${url}/graphql` };
  await connect({ ...place, token: 'dummy' }).forge.reviewThreads.resolve(2, 'thread');
  expect([replies, waits]).toEqual([[], [1000, 4000, 60_000]]);
});
