import { expect, onTestFinished, test } from 'vitest';
import { enforceLimits } from '../../../support/github/limits.ts';
import { ACTIONS_BOT } from '../../../support/github/model/state.ts';
import { startScenario } from '../../../support/github/scenario.ts';
import { statsOf, statusWith } from '../../../support/ledgers.ts';
import { skipWaits } from '../../../support/skip-waits.ts';
import { connect } from '../../forge/connect.ts';

const READ_ONLY = { contents: 'read', issues: 'read', 'pull-requests': 'read' } as const;
const LINES = Array.from({ length: 30 }, (_, index) => `line ${index}\n`).join('');

async function repository(options = {}) {
  skipWaits();
  const { github } = await startScenario(options);
  onTestFinished(() => expect(github.violations).toEqual([]));
  const token = github.actionsToken(READ_ONLY);
  const remote = { url: `${github.serverUrl}/octo/demo`, token };
  let id = 1_000_000;
  /** Adds an issue with these comments, much faster than the controls do. */
  function seed(bodies: string[], { user = ACTIONS_BOT, at = '2026-01-05T00:00:00Z' } = {}) {
    const number = github.issues.length + github.pulls.length + 1;
    const time = new Date(Date.parse(at) + number * 1000).toISOString().replace('.000', '');
    const times = { createdAt: time, updatedAt: time };
    const state = number % 2 ? 'open' : 'closed';
    github.issues.push({
      id: id++,
      number,
      title: 'A bug',
      body: '',
      user: 'stranger',
      state,
      labels: [],
      closedAt: null,
      ...times,
    });
    github.comments.push(...bodies.map((body) => ({ id: id++, issue: number, user, body, reactions: [], ...times })));
    return number;
  }
  const stats = (since?: number, as = token) =>
    statsOf(connect(github, { token: as }), { ...remote, token: as }, since);
  return { github, seed, stats };
}

test('500 pieces of work among 6,000 other issues take at most 100 requests for a team of 60, with those of git', async () => {
  const users = Object.fromEntries(Array.from({ length: 60 }, (_, index) => [`dev${index}`, 'write']));
  const { github, seed, stats } = await repository({ users });
  const pushed = github.commit('fix', { 'a.txt': 'a\n' });
  github.mergePull(github.openPull({ head: 'fix' }).number);
  const [merged] = github.pulls;
  const status = statusWith({ pull: 999_999, stats: { started: 1, pushed } });
  for (let count = 0; count < 500; count++) {
    const number = github.issues.length + github.pulls.length + 1;
    github.pulls.push({ ...merged, id: number + 2_000_000, number, updatedAt: '2026-01-05T00:00:00Z' });
    const talk = count % 100 === 0 ? Array(230).fill('Me too.') : [];
    seed([...talk, status.replace('999999', `${number}`)], { user: `dev${count % 60}` });
    github.comments.push({ ...github.comments.at(-1), id: number + 3_000_000, issue: number, body: 'Pushed.' });
    for (let other = 0; other < 12; other++) seed(other % 4 ? [] : ['Will this fix issue 12?'], { user: 'stranger' });
  }
  const refused = enforceLimits(github);
  expect(await stats()).toMatchObject({
    started: 500,
    cost: { value: 500 },
    merged: { value: 500 },
    mergedUnchanged: { value: 500 },
    reverted: { value: 0, known: 500 },
  });
  expect(github.requests.length).toBeLessThanOrEqual(100);
  expect([github.requests.filter(({ write }) => write), refused]).toEqual([[], { hourly: [], secondary: [] }]);
});

test('nothing is lost to the search: not past its cap, nor when it lags or fails', async () => {
  const { github, seed, stats } = await repository();
  const status = statusWith();
  for (let count = 0; count < 1150; count++) seed([status]);
  // The newest hundred are listed anyway, so the search has to supply more than its thousand.
  expect((await stats()).started).toBe(1150);

  github.issues.splice(220);
  github.settings.search = 'lagging';
  expect((await stats()).started).toBe(220);
  github.settings.search = 'hybrid';
  github.beforeRequest(({ route }) => (route.includes('/search/') ? { status: 422 } : undefined));
  expect((await stats()).started).toBe(220);
});

test('what the search misses is not taken for no work', async () => {
  const { github, seed, stats } = await repository({ settings: { search: 'lagging' } });
  const bury = (count: number) => Array.from({ length: count }, () => seed([]));
  seed([statusWith()]);
  bury(150);
  expect(await stats()).toMatchObject({ started: 1, searchProblem: null });
  bury(400);
  expect(await stats()).toMatchObject({ started: 0, searchProblem: expect.stringContaining('can miss') });
  github.settings.search = 'hybrid';
  expect(await stats()).toMatchObject({ started: 1, searchProblem: null });
});

test('a query that GitHub gives up on is made smaller, and --since reads no older issue', async () => {
  const { github, seed, stats } = await repository();
  const old = statusWith({ stats: { started: Date.parse('2026-01-05') / 1000 } });
  for (let count = 0; count < 120; count++) seed([old]);
  for (let count = 0; count < 30; count++) seed([statusWith()], { at: '2026-06-01T00:00:00Z' });
  seed([old], { at: '2026-06-01T00:00:00Z' });
  github.beforeRequest(({ body }) => (body?.query?.includes('n10:') ? { status: 502 } : undefined));
  expect((await stats(Date.parse('2026-03-01'))).started).toBe(30);
  expect(github.requests.length).toBeLessThan(12);
});

test('only trusted ledgers count, and each that cannot be read is named', async () => {
  const { github, seed, stats } = await repository({ users: { reader: 'read', 'other[bot]': 'none' } });
  const imitation = statusWith({ usd: 1000 });
  seed([imitation], { user: 'stranger' });
  github.comment(seed([imitation], { user: 'triager' }), statusWith({ usd: 2 }), { user: 'maintainer' });
  seed([statusWith().replace('"version":2', '"version":3')]);
  seed([statusWith().replace('"work":', '"wo')]);
  seed([imitation], { user: 'other[bot]' });
  seed([statusWith({ pull: 404 })]);
  github.commit('theirs', { 'a.txt': 'a\n' });
  const pull = { number: github.openPull({ head: 'theirs' }).number, url: '', ours: false, fork: false };
  github.comment(pull.number, statusWith({ usd: 4, pull }), { user: ACTIONS_BOT });
  github.mergePull(pull.number);
  // As in an issue that was transferred from a repository where that number was ours.
  seed([statusWith({ pull: pull.number + 2, branch: 'fix/1' })]);
  github.commit('unrelated', { 'b.txt': 'b\n' });
  github.mergePull(github.openPull({ head: 'unrelated' }).number);

  expect(await stats()).toMatchObject({
    started: 3,
    cost: { value: 8 },
    merged: { value: 0, known: 1, of: 3 },
    othersPulls: { count: 1, cost: 4 },
    unreadable: [
      { number: 1, code: 'untrusted' },
      { number: 3, code: 'newer-format' },
      { number: 4, code: 'damaged' },
      { number: 5, code: 'unverified' },
    ],
  });
  github.beforeRequest(({ route }) => (route.endsWith('/permission') ? { status: 403 } : undefined));
  expect((await stats(undefined, github.userToken('reader'))).unreadable).toContainEqual(
    expect.objectContaining({ number: 2, code: 'unverified' }),
  );
});

test.each(['merge', 'squash', 'rebase'] as const)('unchanged and reverted are told after a %s', async (method) => {
  const names = ['plain', 'updated', 'rebased', 'edited', 'reverted', 'undone'];
  const { github, seed, stats } = await repository({ files: Object.fromEntries(names.map((name) => [name, LINES])) });
  function land(name: string, meanwhile: (pushed: string) => unknown = () => undefined) {
    const fix = (message: string) =>
      github.commit(name, { [name]: `${github.readFile(name, name)}fixed\n` }, { message });
    github.commit(name, { [`${name}.test`]: 'test\n' }, { message: `Test ${name}` });
    const pushed = fix(`Fix ${name}`);
    const { number } = github.openPull({ head: name, title: `Make ${name} work` });
    seed([statusWith({ pull: number, branch: name, stats: { started: 1, pushed } })]);
    meanwhile(pushed);
    github.mergePull(number, { method });
    return github.pull(number);
  }
  const moveBase = (name: string) => github.commit('main', { [name]: `first\n${LINES}` });
  land('plain');
  land('updated', () => [moveBase('updated'), github.merge('updated', 'main')]);
  land('rebased', () => {
    github.reset('rebased', moveBase('rebased'));
    github.commit('rebased', { 'rebased.test': 'test\n', rebased: `first\n${LINES}fixed\n` });
  });
  land('edited', () => github.commit('edited', { edited: `${LINES}  fixed\n` }));
  const { mergeSha } = land('reverted');
  const target = method === 'rebase' ? github.log(mergeSha)[1]?.sha : mergeSha;
  github.commit('main', { reverted: LINES }, { message: `Back it out\n\nThis reverts commit ${target}.` });
  land('undone', (pushed) =>
    github.commit('undone', { undone: LINES }, { message: `Revert "Fix undone"\n\nThis reverts commit ${pushed}.` }),
  );
  for (const name of names) github.deleteBranch(name);

  const before = github.requests.length;
  expect((await stats()).work.map(({ unchanged, reverted }) => [unchanged, reverted])).toEqual([
    [true, false],
    [true, false],
    [true, false],
    [false, false],
    [true, true],
    [false, false],
  ]);
  expect(github.requests.length - before).toBeLessThan(25);
});

test('what git cannot show is not known, and one lost commit spoils no other', async () => {
  const { github, seed, stats } = await repository();
  for (const name of ['lost', 'kept']) {
    const pushed = github.commit(name, { [name]: 'a\n' });
    github.commit(name, { [name]: 'b\n' });
    const { number } = github.openPull({ head: name });
    seed([statusWith({ pull: number, stats: { started: 1, pushed: name === 'lost' ? 'f'.repeat(40) : pushed } })]);
    github.mergePull(number, { method: 'squash' });
  }
  expect((await stats()).work.map(({ unchanged }) => unchanged)).toEqual([null, false]);

  github.beforeRequest(({ route }) => (route.startsWith('git ') ? { status: 403 } : undefined));
  expect(await stats()).toMatchObject({
    merged: { value: 2 },
    mergedUnchanged: { value: null, known: 0, of: 2 },
    reverted: { value: null },
    historyProblem: expect.stringContaining('could not be fetched'),
  });
});
