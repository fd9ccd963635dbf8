import { expect, test } from 'vitest';
import { parseRunAddress } from '../../src/core/failed-run/address.ts';
import { readFailedRun } from '../../src/features/failed-run/index.ts';
import { startScenario } from '../support/github/scenario.ts';
import { deliver } from '../support/scene/in-process.ts';
import { type Scene, setScene } from '../support/scene/index.ts';
import { CI_FILE, logOf, push } from '../support/scene/red-branch.ts';
import { connect } from '../unit/forge/connect.ts';

const dispatch = async (scene: Scene, words: string, { user = 'maintainer', ...inputs } = {}) =>
  JSON.stringify((await deliver(scene, scene.github.dispatch({ words, ...inputs }, { user })))[0]?.results.route);

test('a failed run is filed once for each failure, also while the search lags, and waits at the gate', async () => {
  const scene = await setScene({ files: CI_FILE, settings: { search: 'lagging' } });
  const { github } = scene;
  push(github, 'Last good');
  push(github, 'Speed up the mean', undefined, { event: 'schedule' });
  const token = `ghp_${'a1B2'.repeat(9)}`;
  const first = push(github, 'Tidy up', logOf('mean of two', `token ${token}`));
  await dispatch(scene, first.url);
  expect(github.issue(2).title).toBe('CI fails on main: test');
  expect(github.issue(2).body).toMatch(/✖ mean of two.*2 commits.*Tidy up\n\w+ Speed up the mean\n```/s);
  expect(github.issue(2).body).not.toContain(token);
  expect(scene.asked('plan')[0]?.briefing).toContain('AssertionError: 4 == 2');
  expect(scene.ledger(2).work).toMatchObject({ outcome: 'awaiting-approval', plan: { criteria: { total: 1 } } });

  const later = push(github, 'Unrelated', logOf('mean of two'));
  expect(await dispatch(scene, `${later.url}/attempts/1`)).toContain('Passed on to a run for 2');
  expect([github.issues.length, scene.asked('plan').length, github.pulls]).toEqual([2, 1, []]);

  github.closeIssue(2);
  for (const job of github.jobs) job.logExpired = true;
  expect(await dispatch(scene, first.url)).toContain('#2, which is closed');

  push(github, 'Fixed');
  expect(await dispatch(scene, first.url)).toContain('`main` has been green since that run');
  // A stranger's copy of our issue is not ours.
  const again = push(github, 'Broken again', logOf('mean of two'));
  github.openIssue({ title: github.issue(2).title, body: github.issue(2).body, user: 'stranger' });
  await dispatch(scene, again.url);
  expect(github.issue(4).body).toContain('It failed in this way before, in #2.');

  const other = push(github, 'Broken otherwise', logOf('median of three'));
  for (const _ of [1, 2]) await dispatch(scene, other.url, { issue: '1' });
  expect(scene.marked('fix-issue:failed-run')).toMatchObject([{ issue: 1, body: expect.stringContaining('median') }]);
});

test.each([
  ['Go', (name) => `--- FAIL: Test${name} (0.00s)\nFAIL\texample.com/demo\t0.01s`],
  ['Minitest', (name) => `  1) Error:\nMeanTest#test_${name}:\nNoMethodError: no sum`],
  ['Rust', (name) => `error[E0308]: mismatched types\n  --> src/${name}.rs:1:5`],
])('two failures of %s that share a line get an issue each', async (_tool, log) => {
  const { github } = await startScenario({ files: CI_FILE });
  const forge = connect(github);
  const numbers = [];
  for (const [index, name] of ['Mean', 'Median', 'Mean'].entries()) {
    const { url } = push(github, `Change ${index}`, log(name));
    const { filed, record } = await readFailedRun(forge, parseRunAddress(url), 'main');
    numbers.push((await record(filed?.number)).number);
  }
  expect(numbers.map((number) => number - numbers[0])).toEqual([0, 1, 0]);
});

test('a run that shows nothing to fix gets one message, and nothing is filed', async () => {
  const scene = await setScene({ files: CI_FILE });
  const { github } = scene;
  const { url } = push(github, 'Red from the start', logOf('mean of two'));
  const withRun = (details: object, jobs = [{ name: 'test', conclusion: 'failure', log: logOf('x') }]) =>
    url.replace(/\d+$/, `${github.startCi('main', jobs, { event: 'push', ...details }).id}`);
  github.openPull({ head: 'main', fork: { 'a.txt': 'a\n' }, user: 'stranger' });
  const ours = [{ name: 'fix-issue / plan', conclusion: 'failure', log: 'x' }];
  const cases = [
    [withRun({ event: 'schedule' }, [{ name: 'test', conclusion: 'success' }]), 'That run passed.'],
    [withRun({}, [{ name: 'test' }]), 'has not finished'],
    [withRun({}, [{ name: 'test', conclusion: 'cancelled' }]), 'was cancelled'],
    [withRun({}, 'refused'), 'before any job'],
    [withRun({}, [{ name: 'test', conclusion: 'failure' }]), 'logs have expired'],
    [withRun({ path: '.github/workflows/fix-issue.yml', event: 'issues' }, ours), "fix-issue's own"],
    [withRun({ event: 'pull_request' }), 'for a pull request'],
    [withRun({ event: 'pull_request', sha: github.pull(2).headSha }), "a fork's code"],
    [withRun({ branch: 'release' }), 'is on `release`, and work starts from `main`'],
    [url.replace(/\d+$/, '99'), 'has no run 99'],
    [url.replace('octo/demo', 'octo/other'), 'not one of octo/demo'],
    ['https://gitlab.example/acme/demo/-/pipelines/7', 'not from a GitLab pipeline'],
  ];
  for (const [words, message] of cases) expect(await dispatch(scene, words)).toContain(message);
  expect(await dispatch(scene, url, { user: 'triager' })).toContain('does not have write access');
  expect([github.issues.length, github.comments, scene.asked()]).toEqual([1, [], []]);

  await dispatch(scene, url);
  expect(github.issue(3).body).toContain('no earlier run that passed');
});
