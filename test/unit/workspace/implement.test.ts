import { describe, expect, onTestFinished, test } from 'vitest';
import { fetchChange } from '../../../src/context/changes.ts';
import { CONFIG_PATHS, Config } from '../../../src/core/config/config.ts';
import { runStage } from '../../../src/stages/run-stage.ts';
import { folderStore } from '../../../src/workspace/storage/folder-store.ts';
import { launchGit } from '../../support/launcher.ts';
import { startMessages } from '../../support/messages/index.ts';
import { call, commit, done, ISSUE, PLAN } from '../../support/scene/project.ts';
import { type Part, playing } from '../../support/scene/script.ts';
import { cloneOf, type Files, newRepository, temporaryFolder, workspaceOn } from './clone.ts';

const CHECK = { name: 'test', run: 'grep -x good state || { seq 3000; echo "not ok 1 - $(cat state)"; exit 1; }' };
const GOOD = commit({ state: 'good\n' }, 'Fix the state');
const NO_FIX = { instruction: '', findings: [], ciFailures: [], remarks: [], merge: null, history: [] };

/** Runs `implement` and `validate` as their jobs do, each in its own shallow clone, with no forge. */
async function jobsFor(part: Part, options: { config?: object; exam?: object; files?: Files } = {}) {
  const origin = newRepository({ state: 'old\n', ...options.files });
  const { asked, answer } = playing({ implement: part, fix: part });
  const models = await startMessages({ key: 'dummy-key', answer });
  onTestFinished(async () => {
    await models.close();
    expect(models.violations).toEqual([]);
  });
  const run = { id: '1', attempt: 1 };
  const order = {
    issue: { number: 7, ...ISSUE },
    contract: { type: 'feature', plan: PLAN, criteria: [] },
    amendments: '',
    exam: { setup: [], checks: [CHECK], setupIsConfigured: false, ...options.exam },
    extras: { setup: null, checks: [] },
    base: 'main',
    from: null,
    fix: null,
    lastStop: null,
    allowance: 10,
  };
  const config = Config.parse({ sandbox: 'none', deadlines: { hunks: '0s' }, ...options.config });
  const route = {
    run,
    pass: 'first',
    config,
    order,
    thread: { kind: 'issue', number: order.issue.number },
    issue: order.issue,
    jobs: ['implement', 'validate'],
    keptChange: null,
  };
  const store = folderStore(temporaryFolder(), run.id);
  const services = () => ({
    forge: { capabilities: { hostsPulls: false }, paths: { config: CONFIG_PATHS, pullTemplates: [] } },
    workspace: workspaceOn(cloneOf(origin, '--depth=1'), {
      inPlace: true,
      startGit: launchGit,
      remote: { url: `file://${origin.root}` },
    }),
    store,
    models: { key: 'dummy-key', baseUrl: models.url, keyName: 'the secret' },
    progress: { stage() {}, note() {}, warn() {} },
    mode: { kind: 'job' },
    run,
    signal: new AbortController().signal,
  });
  return {
    origin,
    asked,
    order,
    route,
    implement: () => runStage('implement', services(), { route, results: {} }),
    validate: (implement) => runStage('validate', services(), { route, results: { implement } }),
    /** Pushes the change to the origin's branch `fix`. */
    push: async (change) => (await fetchChange(services(), change)).push(change.head, 'fix'),
  };
}

test('odd files reach the remote as they were validated, though the base moves meanwhile', async () => {
  const odd = 'é "x".txt';
  const make = `mv before after; printf '\\0\\377' > binary; ln -s state link; chmod +x tool; printf 'a\\r\\nb' > '${odd}'`;
  const paths = ['before', 'after', 'binary', 'link', 'tool', odd];
  const jobs = await jobsFor(
    [[call('shell', { command: make }), call('commit', { message: 'Odd', paths }), ...GOOD, ...done()]],
    {
      files: { before: 'text\n', tool: '#!/bin/sh\n' },
    },
  );
  const implemented = await jobs.implement();
  jobs.origin.commit({ other: '' });
  const validated = await jobs.validate(implemented);
  await jobs.push(implemented.value);

  const { git } = jobs.origin;
  expect(validated.value).toMatchObject({ passed: true, tree: git('rev-parse', 'fix^{tree}') });
  expect(implemented.value.files.map(({ path }) => path).sort()).toEqual([...paths, 'state'].sort());
  expect(git('ls-tree', 'fix', 'link', 'tool')).toMatch(/^120000 .*\n100755 /);
  expect([git('show', `fix:${odd}`), git('cat-file', '-s', 'fix:binary')]).toEqual(['a\r\nb', '2']);
  expect(git('log', '--format=%s', 'main..fix')).toBe('Fix the state\nOdd');
});

describe('failing checks', () => {
  test('are handed back with a log that can be read, in a tree that is ready for more work', async () => {
    const jobs = await jobsFor(
      ({ turn, results }) =>
        [
          [...commit({ state: 'bad\n' }), ...done()],
          [
            call('read', { path: /log is in (.+)\./.exec(results)?.[1], from: 1501, lines: 1 }),
            call('shell', { command: 'cat state ready' }),
          ],
          [...GOOD, ...done()],
        ][turn],
      { exam: { setup: ['echo installed > ready'] } },
    );
    expect((await jobs.implement()).stop).toBeUndefined();
    expect(jobs.asked[1].results).toMatch(/The change fails `test`.*not ok 1 - bad.*Attempts left: 2/s);
    expect(jobs.asked[2].results).toMatch(/^1501\t1\d{3}\n.*bad\ninstalled/s);
  });

  test.each([1, 2])('stop the work after %i attempts, and its commits are kept', async (attempts) => {
    const jobs = await jobsFor([[...commit({ state: 'bad\n' }), ...done()], done(), done()], { config: { attempts } });
    const { stop, value } = await jobs.implement();
    expect(stop).toMatchObject({ reason: 'checks', detail: expect.stringContaining('not ok 1 - bad') });
    expect(jobs.asked).toHaveLength(attempts);
    expect(value).toMatchObject({ submission: null, files: [{ path: 'state' }] });

    const claimed = { value: { ...value, submission: { summary: 'All tests pass.' } }, charges: [] };
    expect(await jobs.validate(claimed)).toMatchObject({ stop: { reason: 'checks' }, value: { passed: false } });
  });
});

test('a forgotten file is pointed out once, and then cannot make a check pass', async () => {
  const forgetful = [call('write', { path: 'state', content: 'good\n' }), ...done()];
  const jobs = await jobsFor([done(), [...commit({ other: '' }), ...forgetful], done(), [...GOOD, ...done()]], {
    exam: { checks: [{ name: 'test', run: 'test ! -e other || grep -x good state' }] },
  });
  expect((await jobs.implement()).stop).toBeUndefined();
  expect(jobs.asked.slice(1).map(({ results }) => results)).toEqual([
    expect.stringContaining('Your commits change nothing'),
    expect.stringContaining('Not committed: state.'),
    expect.stringContaining('The change fails `test`'),
  ]);
});

test('the implementer is told once about an inconclusive check, at no cost, and may add one that gets further', async () => {
  const added = { name: 'state', run: 'grep -x good state' };
  const jobs = await jobsFor([[...GOOD, ...done()], done({ addedChecks: [added] })], {
    exam: { checks: [{ name: 'test', run: 'false && grep -x good state' }] },
    config: { attempts: 1 },
  });
  const implemented = await jobs.implement();
  expect(jobs.asked[1].results).toMatch(/Inconclusive: `test`.*addedChecks/s);
  const { stop, value } = await jobs.validate(implemented);
  expect(stop).toBeUndefined();
  expect(value.checks.map(({ status }) => status)).toEqual(['inconclusive', 'passed']);
});

describe('the setup', () => {
  test('may be corrected if the planner chose it, while its checks may not be altered', async () => {
    const corrected = { setup: ['touch ready'] };
    const jobs = await jobsFor(
      [[...GOOD, ...done({ ...corrected, addedChecks: [{ name: 'test', run: 'true' }] })], done(corrected)],
      {
        exam: { setup: ['no-such-installer'], checks: [{ name: 'test', run: 'test -e ready' }] },
      },
    );
    const implemented = await jobs.implement();
    expect(jobs.asked[0].briefing).toMatch(/<setup-failure>\n`no-such-installer` failed \(exit 127\)/);
    expect(jobs.asked[1].results).toContain('cannot be altered');
    expect(implemented.value.extras).toEqual({ ...corrected, checks: [] });
    expect((await jobs.validate(implemented)).value.passed).toBe(true);
  });

  test('stops the work before any model call if it is configured and fails', async () => {
    const jobs = await jobsFor([], { exam: { setup: ['echo no network; exit 4'], setupIsConfigured: true } });
    expect((await jobs.implement()).stop).toMatchObject({
      message: expect.stringContaining('(exit 4)'),
      detail: 'no network',
    });
    expect(jobs.asked).toEqual([]);
  });

  test('cannot be replaced if it is configured', async () => {
    const jobs = await jobsFor([[...GOOD, ...done({ setup: [] })], done()], { exam: { setupIsConfigured: true } });
    const { value } = await jobs.implement();
    expect(jobs.asked[1].results).toContain('cannot be changed');
    const tampered = { value: { ...value, extras: { setup: ['false'], checks: [] } }, charges: [] };
    expect((await jobs.validate(tampered)).value.passed).toBe(true);
  });
});

test("the team's pattern, sign-off and format commands shape the commits", async () => {
  const format = ['tr A-Z a-z < state > "$TMPDIR/s" && cp "$TMPDIR/s" state', 'touch generated state.bak'];
  const config = { patterns: { commit: '{type}: {subject} (#{number})' }, 'sign-off': true, format };
  const jobs = await jobsFor([[...commit({ state: 'GOOD\n' }, 'Fix it'), ...done()]], { config });
  await jobs.push((await jobs.implement()).value);
  expect(jobs.origin.git('log', '--format=%s|%(trailers:separator=)', 'main..fix').split('\n')).toEqual([
    'feat: Apply the format commands (#7)|Signed-off-by: Bot <bot@example.com>',
    'feat: Fix it (#7)|Signed-off-by: Bot <bot@example.com>',
  ]);
  expect(jobs.origin.git('ls-tree', '--name-only', 'fix')).toBe('generated\nstate');
});

test('`assertions: keep` hands back a change to an existing test', async () => {
  const files = { 'test/a.js': 'assert(one);\n' };
  const loosened = [...GOOD, ...commit({ 'test/a.js': 'assert(true);\n' }), ...done()];
  const added = [...commit({ 'test/a.js': 'assert(one);\nassert(two);\n' }), ...done()];
  const jobs = await jobsFor([loosened, added], { files, config: { assertions: 'keep' } });
  expect((await jobs.implement()).stop).toBeUndefined();
  expect(jobs.asked[1].results).toContain('alters existing tests at test/a.js:1');
});

test('a conflict with the base is resolved in a merge commit', async () => {
  const marked = [call('commit', { message: 'Merge', paths: ['state'] })];
  const jobs = await jobsFor([done(), marked, [...GOOD, ...done()]]);
  const { git, commit: commitAsPerson } = jobs.origin;
  const base = git('rev-parse', 'HEAD');
  git('switch', '--quiet', '--create', 'fix');
  const head = commitAsPerson({ state: 'ours\n' });
  git('switch', '--quiet', 'main');
  const tip = commitAsPerson({ state: 'theirs\n', '.github/workflows/ci.yml': '' });
  Object.assign(jobs.order, { from: { head, base }, fix: { ...NO_FIX, merge: { ahead: 1, behind: 1 } } });

  const implemented = await jobs.implement();
  expect(jobs.asked[0].instruction).toMatch(/^The change is on a local branch/);
  expect(jobs.asked[1].results).toContain('The merge is not concluded');
  expect(jobs.asked[2].results).toContain('still has conflict markers');
  expect(implemented.value).toMatchObject({ base: tip, files: [{ path: 'state' }] });
  expect((await jobs.validate(implemented)).value.passed).toBe(true);
  await jobs.push(implemented.value);
  expect(git('log', '-1', '--format=%P', 'fix')).toBe(`${head} ${tip}`);
});
