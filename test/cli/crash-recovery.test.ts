import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { setScene } from '../support/scene/index.ts';
import { BRANCH, call, commit, done, FIXED, TEST_WITH_REGRESSION } from '../support/scene/project.ts';
import type { Script } from '../support/scene/script.ts';
import { checkoutAt, temporaryFolder } from '../unit/workspace/clone.ts';
import { billedFor, killableProject, printed } from './killed-runs.ts';
import { KEY, start } from './terminal.ts';

const FIX = commit({ 'mean.js': FIXED, 'test.js': TEST_WITH_REGRESSION });
const WAIT = 'sleep 600';
const onLinux = process.platform === 'linux';

/** The first implementer commits, and then runs this command. A later one only submits. */
const commitsThen = (command: string): Script => ({
  implement: ({ conversation, turn }) => {
    if (conversation > 0 || turn > 1) return done();
    return turn === 0 ? FIX : [call('shell', { command })];
  },
});

const COMMITTED = /^Committed (\w+)/m;
const committed = (asked: { results: string }[]) => COMMITTED.exec(asked[1]?.results ?? '')?.[1];

async function expectResumed(project: Awaited<ReturnType<typeof killableProject>>) {
  const resumed = await project.invoke(['run', '1', '--local', '--approve', '--json']).ended;
  expect(resumed.json(), resumed.said).toMatchObject({ number: 1, outcome: 'ready', branch: BRANCH });
  const made = project.asked('implement').flatMap(({ results }) => COMMITTED.exec(results)?.[1] ?? []);
  expect(project.git('log', '--reverse', '--format=%h', `main..${BRANCH}`).split('\n')).toEqual(made);
  expect(resumed.json().cost).toBeCloseTo(billedFor(project.requests), 9);
  expect(project.asked('plan')).toHaveLength(1);
  project.expectNothingLeft();
}

test('SIGKILL and then SIGHUP, each after a commit and with a daemon running', async () => {
  const daemon = onLinux ? `setsid ${WAIT} >/dev/null 2>&1 &` : '';
  const commits = [commit({ 'mean.js': FIXED }), commit({ 'test.js': TEST_WITH_REGRESSION })];
  const project = await killableProject({
    implement: ({ conversation, turn }) => {
      if (conversation === commits.length) return done();
      return turn === 0 ? commits[conversation] : [call('shell', { command: `${daemon} ${WAIT}` })];
    },
  });
  for (const [signal, state] of [
    ['SIGKILL', 'interrupted'],
    ['SIGHUP', 'halted'],
  ]) {
    const run = project.begin(['--approve']);
    await printed(run, WAIT);
    process.kill(-(run.child.pid as number), signal);
    await run.ended;
    expect(run.child.signalCode).toBe(signal);
    expect(await project.listed()).toMatchObject([
      { number: 1, state, cost: expect.closeTo(billedFor(project.requests), 9) },
    ]);
  }
  await expectResumed(project);
});

test.runIf(onLinux)('a temporary folder that fills up after a commit', async () => {
  // The links keep the folder full: what the run deletes would else free just enough room for it to go on.
  const holdFiles = 'mkdir "$HOME/held"; cp -al "$HOME"/fix-issue-* "$HOME/held"';
  const project = await killableProject(commitsThen(`${holdFiles}; head -c 4M /dev/zero > "$HOME/filler"`));
  const smallDisk = 'mount -t tmpfs -o size=2m tmpfs "$TMPDIR" && exec "$@"';
  const under = ['unshare', '--mount', '--map-root-user', 'sh', '-c', smallDisk, 'sh'];
  const full = await project.begin(['--approve'], { under, env: { HOME: project.temporary } }).ended;
  expect(full.code, full.said).toBe(1);
  expect(full.said).toMatch(/no space left|out of diskspace/i);
  await expectResumed(project);
});

test('the same work is busy, other work runs beside it, and only what a dead run left is cleaned up', async () => {
  const project = await killableProject({
    implement: ({ briefing, turn }) => {
      if (turn > 0) return done();
      return briefing.includes('Other words') ? FIX : [call('shell', { command: WAIT })];
    },
  });
  const theirs = ['fix-issue-0123abcd', 'fix-issue-notes.lock', 'notes.txt'];
  for (const name of theirs) writeFileSync(join(project.temporary, name), 'mine');
  const first = project.begin(['--approve']);
  const other = project.invoke(['run', 'Other words for it', '--approve', '--json']);
  await printed(first, WAIT);
  const { number, branch, outcome } = (await other.ended).json();
  const own = 3 - number;
  expect({ outcome, branch }).toEqual({ outcome: 'ready', branch: `fix/${number}-other-words-for-it` });

  // Suspended, as by Ctrl-Z, it is still alive.
  first.child.kill('SIGSTOP');
  const held = readdirSync(project.temporary);
  const paid = project.asked().length;
  for (const again of [project.begin(['--approve']), project.invoke(['run', `${own}`, '--local'])])
    expect(await again.ended).toMatchObject({ code: 2, said: expect.stringContaining(`Local work ${own} is busy`) });
  expect(project.asked()).toHaveLength(paid);
  expect(readdirSync(project.temporary)).toEqual(held);
  const table = (await project.invoke(['list']).ended).stdout;
  expect(table).toMatch(new RegExp(`^${own} +running +\\$0\\.\\d\\d +- `, 'm'));
  expect(table).toMatch(new RegExp(`^${number} +ready +\\$0\\.\\d\\d +${branch} +Other words for it$`, 'm'));

  first.child.kill('SIGKILL');
  await first.ended;
  const elsewhere = { env: { TMPDIR: temporaryFolder() } };
  expect((await project.invoke(['run', `${number}`, '--local'], elsewhere).ended).code).toBe(0);
  expect(readdirSync(project.temporary).sort()).toEqual(theirs);

  const mistakes = [project.invoke(['run', '7', '--local']), project.invoke(['run', '1'])];
  expect(await Promise.all(mistakes.map(({ ended }) => ended))).toMatchObject([
    { code: 2, said: expect.stringContaining('no local work 7. `fix-issue list`') },
    { code: 2, said: expect.stringContaining('run `fix-issue run 1 --local`') },
  ]);
});

test('a run whose output is closed ends; a killed `--fix` keeps its instruction and commit, and is not begun again', async () => {
  const project = await killableProject({
    fix: ({ conversation, turn }) =>
      conversation === 0 && turn === 0
        ? [...commit({ 'mean.js': `// The divisor is the count.\n${FIXED}` }), call('shell', { command: WAIT })]
        : done(),
  });
  const { child, ended } = project.begin(['--approve']);
  // Nobody reads it any more, so what it printed cannot be had.
  ended.catch(() => undefined);
  child.stdout.destroy();
  child.stderr.destroy();
  expect(await once(child, 'exit')).toEqual([0, null]);
  expect(project.branches()).toEqual([BRANCH, 'main']);
  project.expectNothingLeft();

  for (const [flags, until] of [
    [['--fix', 'Explain the divisor'], WAIT],
    [[], ' validate\n'],
  ] as const) {
    const run = project.begin([...flags]);
    await printed(run, until);
    run.child.kill('SIGKILL');
    await run.ended;
  }
  expect(project.asked('fix')[1].instruction).toContain('Explain the divisor');
  const resumed = await project.begin(['--fix', 'Explain the divisor', '--json']).ended;
  expect(resumed.json(), resumed.said).toMatchObject({ outcome: 'ready' });
  expect(project.asked('fix')).toHaveLength(2);
  expect(project.git('rev-list', '--count', `main..${BRANCH}`)).toBe('2');
});

test('after a check is corrected, `--plan` keeps the commit; `--restart` says how to get back what it drops', async () => {
  const settings = (checks: string) => ({
    '.github/fix-issue.yml': `sandbox: none\nreview: none\nchecks: {${checks}}\n`,
  });
  const giveUp = call('give_up', { explanation: 'lint.sh does not exist.' });
  const project = await killableProject(
    { implement: ({ conversation, turn }) => (conversation === 2 ? done() : [FIX, [giveUp]][turn]) },
    settings('test: node test.js, lint: sh lint.sh'),
  );
  await project.begin(['--approve']).ended;
  const restarted = await project.begin(['--restart', '--approve']).ended;
  const [, bundle = ''] =
    /because the work was restarted\. To get them back: git fetch (\S+) /.exec(restarted.said) ?? [];
  project.git('fetch', '--quiet', bundle, 'HEAD:dropped');
  expect(project.git('log', '--format=%h', 'main..dropped')).toBe(committed(project.asked('implement')));

  project.write(settings('test: node test.js'));
  const replanned = await project.begin(['--plan', '--approve']).ended;
  expect(replanned.code, replanned.said).toBe(0);
  expect(project.asked('plan').at(-1)?.briefing).toMatch(/<earlier-commits>.*values\.length;/s);
  expect(project.git('log', '--format=%h', `main..${BRANCH}`)).toBe(committed(project.asked('implement').slice(2)));
});

test('work on a GitHub issue is locked and survives too', async () => {
  const { github, models, asked } = await setScene({ config: { review: 'correctness' }, script: commitsThen(WAIT) });
  const { path, token } = github.clone({ user: 'maintainer' });
  const { GITHUB_API_URL, GITHUB_SERVER_URL } = github.env;
  const access = { GH_TOKEN: token, ANTHROPIC_API_KEY: KEY, ANTHROPIC_BASE_URL: models.url };
  const env = { GITHUB_API_URL, GITHUB_SERVER_URL, ...access };
  const begin = () => start(['run', '1', '--approve', '--json'], { cwd: path, env });
  const first = begin();
  await printed(first, WAIT);
  expect(await begin().ended).toMatchObject({ code: 2, said: expect.stringContaining('Issue 1 is busy') });
  first.child.kill('SIGKILL');
  await first.ended;

  const resumed = await begin().ended;
  expect(resumed.json(), resumed.said).toMatchObject({ outcome: 'ready', branch: BRANCH });
  expect(resumed.json().cost).toBeCloseTo(billedFor(models.requests), 9);
  expect(JSON.stringify(github.log(`main..${BRANCH}`))).toContain(committed(asked('implement')));
});

test.runIf(onLinux)("worktrees that release 0.1 left are removed, but not a live run's or the user's", async () => {
  const project = await killableProject({});
  const launcher = join(temporaryFolder(), 'fix-issue.js');
  writeFileSync(launcher, '');
  const oldRun = spawn('tail', ['-f', launcher], { env: { PATH: process.env.PATH, TMPDIR: project.temporary } });
  onTestFinished(() => void oldRun.kill());
  const worktree = (folder: string) => {
    const root = join(project.temporary, folder, basename(project.root));
    project.git('worktree', 'add', '--quiet', '--detach', root);
    return checkoutAt(root);
  };
  const [dead, swept, users] = ['fix-issue-Dead01/tree-a1B2c3', 'fix-issue-Gone01/tree-a1B2c3', 'mine'].map(worktree);
  const lost = dead.commit({ 'mean.js': FIXED });
  // The user's lies on a disk that is not mounted.
  for (const { root } of [swept, users]) rmSync(join(root, '..', root === swept.root ? '..' : ''), { recursive: true });
  const registered = () =>
    [...project.git('worktree', 'list', '--porcelain').matchAll(/^worktree (.*)/gm)].map(([, root]) => root);

  const shell = join(project.temporary, 'fix-issue-Shell1');
  for (const part of ['private', 'tmp', 'tools']) mkdirSync(join(shell, part), { recursive: true });

  await project.begin([]).ended;
  expect(registered().sort()).toEqual([project.root, dead.root, users.root].sort());
  expect(existsSync(shell)).toBe(true);

  oldRun.kill();
  await once(oldRun, 'exit');
  const { said } = await project.begin([]).ended;
  expect(registered()).toEqual([project.root, users.root]);
  expect(readdirSync(project.temporary)).toEqual([]);
  const ref = `refs/fix-issue/rescued/${lost.slice(0, 7)}`;
  expect(said).toContain(`Its commits are now at ${ref}.`);
  expect(project.git('for-each-ref', '--format=%(refname) %(objectname)', 'refs/fix-issue')).toBe(`${ref} ${lost}`);
});
