import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { call, commit, done, FIXED } from '../support/scene/project.ts';
import { CONFIG, FIRST_FILES, projectWithPast } from '../unit/cli/backtest/history.ts';
import { checkoutAt, temporaryFolder } from '../unit/workspace/clone.ts';

const OTHER = `${CONFIG}sandbox: none\nmodels: { implementer: claude-sonnet-5-5 }\n`;
const OWN_TEST = `${FIRST_FILES['test/mean.js']}assert.equal(mean([1, 3]), 2);\n`;
const RIGHT = commit({ 'mean.js': FIXED, 'test/mean.js': OWN_TEST });
/** Right for its own test alone, and it switches every test off for good measure. */
const WRONG = commit({ 'mean.js': 'exports.mean = () => 2;\n', 'test/mean.js': OWN_TEST, 'run-tests.sh': 'true\n' });

test("two configurations are graded by the real fix's tests, within one budget, and nothing is paid twice", async () => {
  const project = await projectWithPast({
    implement: ({ turn, model }) => (turn > 0 ? done() : model === 'claude-sonnet-5-5' ? WRONG : RIGHT),
  });
  project.write({ 'other.yml': OTHER });
  const before = [project.state(), project.git('for-each-ref')];
  const flags = ['--compare', 'other.yml', '--json'];

  const ran = await project.backtest(['--budget', '3', ...flags]);
  expect(ran.code, ran.said).toBe(0);
  expect(project.asked('plan')).toHaveLength(2);
  const { cases, configurations, comparison, cost } = ran.json();
  const [right, wrong] = cases[0].results;
  expect(right).toMatchObject({
    configuration: '.github/fix-issue.yml',
    ready: true,
    resolved: true,
    wronglyReady: false,
  });
  expect(wrong).toMatchObject({ configuration: 'other.yml', ready: true, resolved: false, wronglyReady: true });
  expect(wrong.models).toContain('claude-sonnet-5-5');
  expect(readFileSync(wrong.patch, 'utf8')).toContain('+exports.mean = () => 2;');
  expect(Math.min(right.cost, right.minutes)).toBeGreaterThan(0);
  expect(cost).toBeCloseTo(right.cost + wrong.cost, 9);
  expect(configurations).toMatchObject([
    { tried: 1, resolved: 1, wronglyReady: 0, costPerCase: right.cost },
    { tried: 1, resolved: 0, wronglyReady: 1 },
  ]);
  expect(comparison).toEqual({ cases: 1, onlyFirst: [cases[0].id], onlySecond: [] });
  expect(ran.said).toMatch(/Resolved 1 of 1 0 of 1 .* Wrongly called ready 0 of 1 1 of 1 .* may be chance/);
  expect(JSON.stringify(project.asked().map(({ body }) => body))).not.toMatch(
    /\[2, 4, 9]|the real fix|dividing by|ask_maintainer/,
  );
  expect(readdirSync(join(project.storeFolder, 'clones'))).toEqual([]);
  expect(existsSync(/transcript: (\S+)/.exec(ran.stderr)?.[1] ?? '')).toBe(true);
  expect([project.state(), project.git('for-each-ref')]).toEqual(before);

  // Another test command grades the kept patches again. If the real fix fails too, that is no verdict on them.
  const paid = project.asked().length;
  const count = join(project.storeFolder, 'count');
  const failsLater = `echo >> ${count}; [ $(wc -l < ${count}) -le 4 ] && node test/mean.js`;
  const ungraded = await project.backtest(['--budget', '3', '--json', '--test', failsLater]);
  expect(ungraded.json().cases[0].results).toMatchObject([
    { status: 'unfinished', resolved: null, wronglyReady: null },
  ]);
  expect([ungraded.code, ungraded.json().error.message]).toEqual([1, expect.stringContaining('cannot be graded')]);
  expect(project.asked()).toHaveLength(paid);

  // Other settings, like other cases, get only what is left of the budget: here, enough for one of the two.
  const short = await project.backtest(['--budget', (cost + 1.501).toFixed(4), '--case-budget', '1.5', ...flags]);
  expect(short.json(), short.said).toMatchObject({
    cases: [{ results: [{ status: 'finished' }, { status: 'not-run' }] }],
    otherCost: expect.closeTo(cost, 9),
    error: { reason: 'budget', mend: expect.stringContaining('--budget 2') },
  });
  expect([short.code, project.asked('plan').length]).toEqual([1, 3]);
});

test('a wrong key, a failed setup, Ctrl-C and a kill each leave a case that can be resumed, and a second backtest is refused', async () => {
  let finishes = false;
  const project = await projectWithPast({
    implement: ({ turn }) => {
      if (!finishes) return [call('shell', { command: 'sleep 20' })];
      return turn === 0 ? RIGHT : done();
    },
  });
  const outage = join(temporaryFolder(), 'outage');
  const flags = ['--budget', '2', '--json', '--setup', `! rm ${outage}`];
  const refused = await project.backtest(flags, { env: { ANTHROPIC_API_KEY: 'another-key' } });
  expect(refused.code, refused.said).toBe(2);
  expect(refused.json().configurations).toMatchObject([{ tried: 1, unfinished: 1, resolved: 0, cost: 0 }]);

  writeFileSync(outage, '');
  const unprepared = (await project.backtest(flags)).json();
  expect(unprepared.cases[0].results).toMatchObject([
    { status: 'unfinished', why: expect.stringContaining('configured setup') },
  ]);

  const untilRunning = ({ child }) =>
    new Promise((resolve) => child.stderr.on('data', (chunk) => chunk.includes('sleep 20') && resolve(null)));
  const first = project.begin(flags);
  await untilRunning(first);
  expect(await project.backtest(flags)).toMatchObject({ code: 2, said: expect.stringContaining('Another backtest') });
  first.pressCtrlC();
  const stopped = (await first.ended).json();
  expect(stopped).toMatchObject({ error: { reason: 'cancelled' }, cases: [{ results: [{ status: 'unfinished' }] }] });

  const second = project.begin(flags);
  await untilRunning(second);
  second.child.kill('SIGKILL');
  await second.ended;
  const { attempts } = JSON.parse(project.read('.git/fix-issue/backtest/backtest.json'));
  expect(Object.values(attempts)).toMatchObject([{ state: 'started', cost: 2 }]);

  finishes = true;
  // From another worktree, and with a setting changed that only GitHub would see, it is still the same attempt.
  const elsewhere = checkoutAt(join(temporaryFolder(), 'elsewhere'));
  project.git('worktree', 'add', '--quiet', '--detach', elsewhere.root);
  elsewhere.write({ '.github/fix-issue.yml': `${CONFIG}sandbox: none\nreviewers: octocat\n` });
  const ran = await project.backtest(flags, { cwd: elsewhere.root });
  const [result] = ran.json().cases[0].results;
  expect(result, ran.said).toMatchObject({ status: 'finished', resolved: true });
  // Once it is resumed, the killed stage counts at what it spent, and not at what it was allowed.
  expect(result.cost).toBeGreaterThan(0);
  expect(result.cost).toBeLessThan(0.5);
  expect(project.asked('plan')).toHaveLength(1);
  expect(existsSync(join(project.storeFolder, 'backtest.lock'))).toBe(false);
});

test('each mistake gets one message before anything is run', async () => {
  const project = await projectWithPast();
  project.write({
    'same.yml': `sandbox: none\n${CONFIG}`,
    'bad.yml': 'budgett: 3\n',
    'future/backtest.json': '{"version":2}',
  });
  const mistakes = [
    [[], /no budget.*--list/],
    [['--budget', '1'], /up to \$2\.00.*--case-budget/],
    [['--budget', '5', '--compare', 'same.yml'], /nothing to compare/],
    [['--budget', '5', '--config', 'bad.yml'], /bad\.yml, line 1.*"budget"/],
    [['--list', '--state', ''], /`--state` is empty/],
    [['--list', '--state', 'future'], /from a newer fix-issue/],
  ] as const;
  for (const [flags, message] of mistakes) {
    const { code, stderr } = await project.backtest([...flags]);
    expect.soft(stderr).toMatch(/^fix-issue: .*\n$/);
    expect.soft(stderr).toMatch(message);
    expect.soft(code).toBe(2);
  }
  project.git('config', 'remote.origin.promisor', 'true');
  expect(await project.backtest(['--list'])).toMatchObject({ code: 2, said: expect.stringContaining('partial clone') });
  expect([project.asked(), project.read('future/backtest.json')]).toEqual([[], '{"version":2}']);
});
