import { expect, test } from 'vitest';
import type { CiOutcome } from '../support/github/index.ts';
import { counts } from '../support/github/limits.ts';
import { CI_PATH } from '../support/github/model/ci.ts';
import { deliver, labelAndApprove } from '../support/scene/in-process.ts';
import { GREEN, type Scene, type SceneOptions, setScene } from '../support/scene/index.ts';
import { BRANCH, call, commit, done, FIXED, finding, submit } from '../support/scene/project.ts';
import { skipWaits } from '../support/skip-waits.ts';
import { workflow } from '../support/workflow-text.ts';

const RED: CiOutcome = [
  { name: 'test', conclusion: 'failure', log: 'Error: mean is broken on Windows\n    at mean.js:1:1\n' },
];
const RUNNING: CiOutcome = [{ name: 'test', status: 'in_progress' }];

async function withCi(outcome: Parameters<Scene['github']['setCi']>[0], { config, ...options }: SceneOptions = {}) {
  const scene = await setScene({ ...options, config: { approval: 'none', review: 'none', ...config } });
  scene.github.setCi(outcome);
  return scene;
}

const wake = (scene: Scene) => deliver(scene, scene.github.workflowRunEvent(scene.github.ciRun(BRANCH)?.id as number));

test('CI that did not run leaves a draft with its remedy, and continue looks again', async () => {
  const scene = await withCi('none');
  await deliver(scene, scene.label());
  expect(scene.ledger().work.ci?.state).toBe('none');
  expect(scene.status()).toContain('no CI ran');
  expect(scene.github.pull(2).draft).toBe(true);
  expect(scene.marked('fix-bug-escalation')).toEqual([]);

  scene.github.updateCi(BRANCH, GREEN);
  await deliver(scene, scene.say('/fix-issue continue'));
  expect(scene.github.pull(2).draft).toBe(false);
});

test('a job that skips itself for drafts is not made green by one that ran', async () => {
  const files = { '.github/workflows/ci.yml': 'jobs:\n  test:\n    if: github.event.pull_request.draft == false\n' };
  const scene = await withCi(
    [
      { name: 'lint', conclusion: 'success' },
      { name: 'test', conclusion: 'skipped' },
    ],
    { files },
  );
  await deliver(scene, scene.label());
  expect(scene.ledger().work.ci?.state).toBe('skipped');
  expect(scene.status()).toContain('`ci.starts: ready`');
  expect(scene.github.pull(2).draft).toBe(true);

  // Nor by marking it ready, if that starts no new run.
  scene.github.commit('main', { '.github/fix-issue.yml': 'review: none\nci: { starts: ready, grace: 0s }\n' });
  await deliver(scene, scene.say('/fix-issue'));
  expect(scene.github.requests.filter(({ route }) => route.includes('ReadyForReview'))).toHaveLength(1);
  expect(scene.github.pull(2).draft).toBe(true);
});

test('required checks and commit statuses count, and the settings say which do not', async () => {
  const statuses = [{ context: 'license/cla', state: 'failure' as const }];
  const scene = await withCi({ jobs: GREEN as [], statuses }, { config: { ci: { ignore: 'license/*' } } });
  scene.github.requireChecks(['deploy'], { by: 'ruleset' });
  await deliver(scene, scene.label());
  expect([scene.ledger().work.ci?.state, scene.github.pull(2).draft]).toEqual(['timed-out', true]);
  expect(scene.status()).toContain('Still waiting for deploy');
  scene.github.setStatus(BRANCH, { context: 'deploy', state: 'success' });
  await deliver(scene, scene.say('/fix-issue'));
  expect(scene.github.pull(2).draft).toBe(false);
});

test('a required check is waited for after CI has ended, and the approval is read again before a fix', async () => {
  const scene = await withCi(RUNNING, { config: { approval: 'comment', ci: { wait: '3m' } } });
  const { github } = scene;
  github.requireChecks(['deploy']);
  await labelAndApprove(scene);
  const removeFault = github.afterRequest(({ job, method }) => {
    if (job !== 'finalize' || method !== 'PATCH') return;
    expect([github.pull(2).draft, scene.ledger().work.ci?.checks]).toMatchObject([true, [{ name: 'deploy' }]]);
    github.users.maintainer = 'read';
    github.setCi(RED);
    github.updateCi(BRANCH, RED);
    removeFault();
  });
  github.updateCi(BRANCH, GREEN);
  await wake(scene);
  expect(scene.ledger().work).toMatchObject({ approval: null, outcome: 'needs-person' });
  expect(scene.asked('fix')).toEqual([]);
});

test('no runner waits for CI that will start a run when it ends, and one fix answers both the review and CI', async () => {
  const scene = await withCi(RUNNING, {
    config: { review: 'correctness', ci: { wait: '30m' } },
    script: { correctness: ({ conversation }) => (conversation === 0 ? submit({ findings: [finding()] }) : undefined) },
  });
  const { github } = scene;
  await deliver(scene, scene.label());
  expect(scene.ledger()).toMatchObject({ owner: null, work: { outcome: 'awaiting-ci' } });
  expect(scene.asked('fix')).toEqual([]);

  const first = github.head(BRANCH);
  github.setCi((sha) => (sha === first ? RED : GREEN));
  github.updateCi(BRANCH, RED);
  await wake(scene);
  expect(github.ciRun(first as string)?.attempt).toBe(2);
  expect(scene.asked('fix')[0]?.briefing).toMatch(/An empty list gives NaN.*mean is broken on Windows/s);
  expect(github.pushes).toHaveLength(2);
  expect(github.pull(2).draft).toBe(false);
});

test('red CI that the change did not cause leaves a draft and no edit, and is judged once', async () => {
  const scene = await withCi(RED, {
    script: { ci: [submit({ checks: [{ check: 1, caused: false, explanation: 'The base fails alike.' }] })] },
  });
  scene.github.updateCi('main', RED);
  await deliver(scene, scene.label());
  await wake(scene);
  expect(scene.asked('ci')).toMatchObject([
    { briefing: expect.stringMatching(/On the base: test failed.*broken on Windows/s) },
  ]);
  expect(scene.status()).toContain('The base fails alike.');
  expect(scene.github.pushes).toHaveLength(1);
  expect(scene.github.pull(2).draft).toBe(true);

  // A person may overrule the judge, and then the fixer is shown the failure.
  scene.github.setCi(GREEN);
  await deliver(scene, scene.say('/fix-issue fix'));
  expect(scene.asked('fix')[0]?.briefing).toContain('mean is broken on Windows');
});

test('a failed check of the title points to the pattern, and pays for no judge and no fix', async () => {
  const scene = await withCi([
    { name: 'test', conclusion: 'success' },
    { name: 'Validate PR title', conclusion: 'failure', log: 'No release type found\n' },
  ]);
  await deliver(scene, scene.label());
  expect(scene.status()).toContain('`patterns.title`');
  expect([scene.asked('ci'), scene.asked('fix'), scene.github.pull(2).draft]).toEqual([[], [], true]);
});

test('CI that no fix makes green ends at the cap on pushes', async () => {
  const scene = await withCi(RED, { config: { caps: { pushes: 2 } } });
  await deliver(scene, scene.label());
  expect(scene.github.pushes).toHaveLength(2);
  expect(scene.marked('fix-bug-escalation')).toMatchObject([
    { body: expect.stringMatching(/2 pushes.*CI fails:\*\* test/s) },
  ]);
  expect(scene.github.pull(2).draft).toBe(true);
});

test('a conflict with the base is merged in and resolved, from a shallow clone', async () => {
  const resolved = `// Averages.\n${FIXED}`;
  const scene = await withCi(GREEN, {
    settings: { mergeableDelay: 2 },
    script: {
      fix: [
        [call('commit', { message: 'Merge', paths: ['mean.js'] })],
        commit({ 'mean.js': resolved }, 'Merge the base'),
        done(),
      ],
    },
  });
  const { github } = scene;
  await deliver(scene, scene.label(), {
    after(stage) {
      if (stage !== 'implement' || github.pulls.length > 0) return;
      github.commit('main', { 'mean.js': '// Averages.\nexports.mean = () => 0;\n' });
      github.commit('main', { '.github/workflows/other.yml': 'on: push\n' });
    },
  });
  expect(scene.asked('fix')[1]?.results).toContain('conflict markers');
  expect(github.log(BRANCH)[0]?.parents).toContain(github.head('main'));
  expect(github.readFile('mean.js', BRANCH)).toBe(resolved);
  expect(github.pull(2).draft).toBe(false);
});

test('where CI starts on ready: ready after a clean review, draft on red, and ready again after the fix', async () => {
  const scene = await withCi('none', { config: { review: 'correctness', ci: { starts: 'ready' } } });
  const { github } = scene;
  github.setCi(
    (sha) => (github.pulls[0]?.draft !== false ? 'none' : github.log(`main..${sha}`).length === 1 ? RED : GREEN),
    { onReady: true },
  );
  const drafts: boolean[] = [];
  await deliver(scene, scene.label(), {
    pusher: 'octo',
    after: (stage) => stage === 'finalize-pr' && drafts.push(github.pull(2).draft),
  });
  expect(drafts).toEqual([true, false]);
  expect(scene.ledger().work).toMatchObject({ outcome: 'ready', ci: { state: 'green' } });
});

test('with the default token, held CI takes one click and then resumes the work, all within 70 requests', async () => {
  const scene = await withCi('held', {
    files: { [CI_PATH]: workflow('pull_request') },
    config: { approval: 'auto', review: 'correctness', ci: { wait: '30m' } },
  });
  scene.github.labels.push({ id: 1, name: 'ready-for-merge', color: 'ededed', description: null });
  await labelAndApprove(scene);
  expect(scene.ledger().owner).toBeNull();
  expect(scene.status()).toMatch(
    /Approve the held runs: \[CI\]\(\S+\)\. The work should carry on .*`\/fix-issue continue`/,
  );
  scene.github.updateCi(BRANCH, GREEN);
  await wake(scene);
  expect(scene.github.pull(2)).toMatchObject({ draft: false, labels: ['ready-for-merge'] });
  expect(scene.github.requests.filter(counts).length).toBeLessThanOrEqual(70);
});

test('a change that every workflow filters out becomes ready, and the status says that no CI tested it', async () => {
  const scene = await withCi('none', { files: { [CI_PATH]: workflow({ pull_request: { paths: ['backend/**'] } }) } });
  await deliver(scene, scene.label());
  expect(scene.ledger().work).toMatchObject({ outcome: 'ready', ci: { state: 'filtered' } });
  expect(scene.status()).toContain('No CI has tested this change, because the filters of CI leave it out.');
  expect(scene.github.pull(2).draft).toBe(false);
});

test.each<[string, unknown, CiOutcome, RegExp]>([
  ['a required check that the token cannot start', 'push', 'none', /Missing test: a push by the workflow's own token/],
  ['a run that failed without jobs', 'pull_request', 'refused', /Missing \[CI\].*: its run failed before any job/],
])('%s is reported as CI that did not start, with no wait and no model', async (_case, on, outcome, cause) => {
  const scene = await withCi(outcome, { files: { [CI_PATH]: workflow(on) }, config: { ci: { wait: '30m' } } });
  scene.github.requireChecks(['test']);
  await deliver(scene, scene.label());
  expect(scene.status()).toContain('CI did not start');
  expect(scene.status()).toMatch(cause);
  expect(scene.status()).toContain('`/fix-issue continue`');
  expect(scene.github.requests.filter(({ route }) => route.includes('rerun'))).toEqual([]);
  expect([scene.asked('ci'), skipWaits(), scene.github.pull(2).draft]).toEqual([[], [], true]);
});

test('an outside CI that reports after the grace period is waited for, and decides', async () => {
  const scene = await withCi(GREEN, {
    config: { ci: { grace: '90s', wait: '30m' } },
    script: { ci: [submit({ checks: [{ check: 1, caused: false, explanation: 'The agent is offline.' }] })] },
  });
  const { github } = scene;
  for (const head of ['earlier', 'later']) {
    github.commit(head, { [`${head}.txt`]: 'More.\n' });
    github.openPull({ head });
    github.setStatus(head, { context: 'buildkite/demo', state: 'success' });
  }
  const reportsAt = Date.now() + 15 * 60_000;
  const unhook = github.afterRequest(() => {
    if (Date.now() < reportsAt) return;
    expect(github.pull(4).draft).toBe(true);
    github.setStatus(BRANCH, { context: 'buildkite/demo', state: 'failure' });
    unhook();
  });
  await deliver(scene, scene.label());
  expect(Date.now()).toBeGreaterThan(reportsAt);
  expect([scene.ledger().work.ci?.state, github.pull(4).draft]).toEqual(['red', true]);

  github.setStatus(BRANCH, { context: 'buildkite/demo', state: 'success' });
  await deliver(scene, scene.say('/fix-issue continue'));
  expect(github.pull(4).draft).toBe(false);
});

test('held CI that was approved still resumes the work, and a flake passes on its one re-run with no model involved', async () => {
  const scene = await withCi('held', { config: { ci: { wait: '30m' } } });
  const { github } = scene;
  await deliver(scene, scene.label());
  const run = github.updateCi(BRANCH, RUNNING);
  expect(run?.attempt).toBe(2);
  await deliver(scene, scene.say('/fix-issue continue'));
  expect([skipWaits(), scene.ledger().work.outcome]).toEqual([[], 'awaiting-ci']);

  github.setCi(GREEN);
  github.updateCi(BRANCH, RED);
  await wake(scene);
  expect(scene.ledger().work.ci?.reruns).toEqual([{ run: run?.id, attempt: 2 }]);
  expect([run?.attempt, scene.asked('ci'), github.pull(2).draft]).toEqual([3, [], false]);
});
