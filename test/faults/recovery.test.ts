// One fault at its worst moment, and what must hold afterwards. random.test.ts mixes them.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { clock } from '../../src/core/clock.ts';
import type { StageName } from '../../src/core/ledger/sequence.ts';
import { totalCost } from '../../src/core/ledger/spend.ts';
import { deliver, storeOf } from '../support/scene/in-process.ts';
import { example, GREEN, type Scene, type SceneOptions, setScene } from '../support/scene/index.ts';
import { outcomeOf, twoPassScene } from '../support/scene/maintainer.ts';
import { BRANCH, call, commit, done, FIXED, finding, submit, TEST_WITH_REGRESSION } from '../support/scene/project.ts';
import { skipWaits } from '../support/skip-waits.ts';
import type { RunnerMishap } from './mishaps.ts';
import { UnsteadyRunner } from './unsteady-runner.ts';

const UNGATED = { approval: 'none', review: 'correctness' };
const GONE = { status: 403, message: 'The runner is gone' };

const ungated = ({ config, ...rest }: SceneOptions = {}) => setScene({ ...rest, config: { ...UNGATED, ...config } });
const begun = (scene: Scene, kind: 'plan' | 'implement' | 'correctness' | 'triage') =>
  scene.asked(kind).filter(({ turn }) => turn === 0).length;

function runnerWith(scene: Scene, due: Partial<Record<StageName, RunnerMishap>>): UnsteadyRunner {
  const listener = { stageEnded() {}, artifactsExpired() {}, runEnded() {} };
  return new UnsteadyRunner(scene, { ofRunner: (stage) => due[stage], draw: () => 0 }, listener);
}

function expectReadyAndAccounted(scene: Scene): void {
  expect([outcomeOf(scene), scene.github.pull(2).draft], scene.status()).toEqual(['ready', false]);
  expect(scene.status()).not.toContain('did not report');
}

test('a review whose `finalize` dies before its first write is not paid for again', async () => {
  const scene = await twoPassScene({ approval: 'none' });
  const revive = scene.github.beforeRequest(({ job }) => (job === 'finalize' ? GONE : undefined));
  const tickets: Partial<Record<StageName, string>> = {};
  await deliver(scene, scene.label(), { after: (stage) => (tickets[stage] = scene.ledger().work.reviewTicket) });
  // The jobs that ran the change could not know what to name a forged review.
  expect(tickets).toMatchObject({ validate: undefined, publish: expect.any(String) });

  revive();
  await deliver(scene, scene.say('/fix-issue continue'));
  expect([begun(scene, 'correctness'), begun(scene, 'triage'), scene.github.reviews.length]).toEqual([2, 2, 2]);
  expect(scene.ledger().work.reviewTicket).not.toBe(tickets.publish);
  expectReadyAndAccounted(scene);
});

test('findings in which the judge suspects a vulnerability are saved nowhere', async () => {
  const scene = await ungated({
    script: { correctness: [submit({ findings: [finding()] })], triage: [[call('vulnerability', {})]] },
  });
  await deliver(scene, scene.label());
  expect(scene.ledger().work).toMatchObject({ halt: { reason: 'vulnerability' }, keptPanel: null });
  const stored = readdirSync(storeOf(scene)).map((name) => readFileSync(join(storeOf(scene), name), 'utf8'));
  expect(stored.join()).not.toContain(finding().title);
});

test('dropped outputs lose neither the plan, even to a stale read, nor the commits, the review or what they cost', async () => {
  const scene = await ungated();
  const { github } = scene;
  let lagged = 0;
  const catchUp = github.afterRequest(({ job, route, changedSince }) =>
    job === 'finalize' && route === 'graphql repository' && changedSince && lagged++ < 2 ? 'stale' : undefined,
  );
  await runnerWith(scene, { plan: 'dropped output' }).deliver(scene.label());
  expect(lagged).toBeGreaterThan(1);
  catchUp();

  // A plan that stands twice still holds.
  const [{ body, user }] = scene.marked('fix-issue:plan');
  github.comment(1, body, { user });
  const runner = runnerWith(scene, { implement: 'dropped output', triage: 'dropped output' });
  await runner.deliver(scene.say('/fix-issue continue'));
  expect(scene.status()).toMatch(/The implement job .* ended without a result.*commits are kept/s);

  await runner.deliver(scene.say('/fix-issue continue'));
  expect([begun(scene, 'plan'), begun(scene, 'implement'), begun(scene, 'correctness')]).toEqual([1, 1, 1]);
  expectReadyAndAccounted(scene);
});

test.each([
  { budget: 15, isAllCharged: false },
  { budget: 0.7, isAllCharged: true },
])(
  'a job that dies is charged its margin only if it may have used it, with a budget of $budget',
  async ({ budget, isAllCharged }) => {
    const scene = await ungated({ config: { budget } });
    await runnerWith(scene, { 'review-lens': 'lost runner' }).deliver(scene.label());
    const { charges } = scene.ledger().work.account;
    expect(charges.filter(({ model }) => model === null)).not.toEqual([]);
    expect(totalCost(charges) > budget - 0.001).toBe(isAllCharged);
  },
);

test('a cancelled `finalize` says so, and promises no next pass', async () => {
  const scene = await twoPassScene({ approval: 'none' });
  await runnerWith(scene, { 'finalize-pr': 'cancelled' }).deliver(scene.label());
  expect([scene.ledger().work.halt?.reason, scene.github.dispatches]).toEqual(['cancelled', []]);
});

test.each([
  ['GraphQL', /graphql/],
  ['REST', /(?=.*\/comments)(?=.*\/git\/ref)(?=.*\/pulls\/)/],
])('%s reads that lag our own writes are not believed, and not taken for a person', async (api, routes) => {
  const scene = await twoPassScene({ approval: 'none' });
  const refusal = { status: 403, message: 'Resource not accessible by integration' };
  scene.github.beforeRequest(({ body }) => (api === 'REST' && /^query batch/.test(body?.query) ? refusal : undefined));
  const lagged = new Map<string, number>();
  scene.github.afterRequest(({ changedSince, route }) => {
    if (!changedSince) return undefined;
    // Each change shows only at the third read.
    const times = (lagged.get(route) ?? 0) + 1;
    lagged.set(route, times);
    return times % 3 === 0 ? undefined : 'stale';
  });
  await deliver(scene, scene.label());
  expect([...lagged.keys()].join()).toMatch(routes);
  expect([begun(scene, 'plan'), scene.github.pushes.length, scene.github.reviews.length]).toEqual([1, 2, 2]);
  expectReadyAndAccounted(scene);
});

test('a pull request that could not be marked ready is not called ready, and one that was, unbeknown to us, is a draft again before the next push', async () => {
  const scene = await ungated();
  const { github } = scene;
  const refusal = { status: 403, message: 'Resource not accessible by integration' };
  const allow = github.beforeRequest(({ route }) => (/graphql/.test(route) ? refusal : undefined));
  await deliver(scene, scene.label());
  expect(scene.ledger().work).toMatchObject({ outcome: 'halted', promoted: null });
  expect([scene.status(), github.pull(2).draft]).toEqual([expect.stringContaining('Resource not accessible'), true]);

  allow();
  const removeFault = github.afterRequest(({ route }) => (route.includes('markPullRequestReady') ? 'drop' : undefined));
  await deliver(scene, scene.say('/fix-issue'));
  expect([outcomeOf(scene), github.pull(2).draft]).toEqual(['halted', false]);

  removeFault();
  const drafts: boolean[] = [];
  github.afterRequest(({ route }) => void (route === 'git push' && drafts.push(github.pull(2).draft)));
  await deliver(scene, scene.say('/fix-issue fix'));
  expect(drafts).toEqual([true]);
  expectReadyAndAccounted(scene);
});

test('where CI cannot start a run the job waits, with reads that cost nothing, and waits out the hourly limit as told', async () => {
  const caller = example('fix-issue.yml').replace('[CI]', '[Other]');
  const scene = await ungated({ caller, config: { ci: { wait: '30m' } } });
  const { github } = scene;
  github.setCi([{ name: 'test', status: 'in_progress' }]);
  let [polls, reset, early] = [0, 0, 0];
  github.beforeRequest(({ route }) => {
    if (Date.now() < reset * 1000) early++;
    if (!route.endsWith('/check-runs') || ++polls !== 3) return undefined;
    github.updateCi(BRANCH, GREEN);
    reset = Math.ceil(Date.now() / 1000) + 20 * 60;
    const headers = { 'x-ratelimit-remaining': '0', 'x-ratelimit-reset': `${reset}` };
    return { status: 403, message: 'API rate limit exceeded', headers };
  });
  await deliver(scene, scene.label());
  expect([early, Math.round(Math.max(...skipWaits()) / 60_000)]).toEqual([0, 20]);
  const statuses = github.requests.flatMap(({ route, status }) => (route.endsWith('/check-runs') ? status : []));
  expect(statuses.slice(0, 4)).toEqual([200, 304, 403, 200]);
  expectReadyAndAccounted(scene);
});

test.each([
  ['429 without end', '90m', 'The model API keeps failing'],
  ['the deadline', '5m', 'reached its deadline of 5m'],
])(
  '%s stops the implementer with its commits and spend saved, and nothing finished is paid again',
  async (_name, implement, cause) => {
    const limited = { fault: 'http', status: 429, headers: { 'retry-after': '100' } } as const;
    // The model takes six minutes over each reply.
    const slowly = async () => {
      for (let minute = 0; minute < 6; minute++) await clock.pause(60_000);
      return limited;
    };
    const change = commit({ 'mean.js': FIXED, 'test.js': TEST_WITH_REGRESSION });
    const scene = await ungated({
      config: { deadlines: { implement } },
      script: { implement: ({ turn }) => (turn === 0 ? change : slowly()) },
    });
    await deliver(scene, scene.label());
    expect(scene.status()).toContain(cause);
    expect(scene.ledger().work.account.charges).toContainEqual(expect.objectContaining({ stage: 'implement' }));

    scene.script.implement = [done()];
    await deliver(scene, scene.say('/fix-issue continue'));
    expect([begun(scene, 'plan'), scene.github.readFile('mean.js', BRANCH)]).toEqual([1, FIXED]);
    expectReadyAndAccounted(scene);
  },
);
