// From what GitHub shows for a pull request's head to the verdict on it.
import { describe, expect, onTestFinished, test } from 'vitest';
import { ciVerdict } from '../../../src/core/ci/verdict.ts';
import { github as forgeFor } from '../../../src/forge/github/index.ts';
import { ACTIONS_BOT, type CiOutcome, type Files, startGitHub } from '../../support/github/index.ts';
import { CI_PATH } from '../../support/github/model/ci.ts';
import { everyScope } from '../../support/github/scenario.ts';
import { example } from '../../support/scene/index.ts';
import { TEST_JOB, workflow } from '../../support/workflow-text.ts';

const CALLER = '.github/workflows/fix-issue.yml';
const OTHER = '.github/workflows/other.yml';
const REVIEW = { uses: 'octo/fix-issue/.github/workflows/review.yml@v1' };
const CLA = { context: 'license/cla', state: 'success' } as const;
const job = (name: string, conclusion = 'success') => ({ name, conclusion });
const running = (name: string, status = 'in_progress') => ({ name, status });

/** A draft from `fix/1`, which by default the workflow's own token has pushed and opened. */
async function openDraft(files: Files, { user = ACTIONS_BOT, change = { 'src/a.js': '1\n' } as Files } = {}) {
  const github = await startGitHub({ files: { [CALLER]: example('fix-issue.yml'), ...files } });
  onTestFinished(async () => {
    await github.close();
    expect(github.violations).toEqual([]);
  });
  const head = github.commit('fix/1', change, { user });
  const { number } = github.openPull({ head: 'fix/1', user, draft: true });
  const { apiUrl, serverUrl, owner, repo } = github;
  const connection = { apiUrl, serverUrl, owner, repo, graphqlUrl: `${apiUrl}/graphql` };

  /** The verdict that many minutes after the push, as its state and the checks that it names. */
  async function verdict({ minutes = 60, ...ci }: Record<string, unknown> & { minutes?: number } = {}) {
    const token = github.actionsToken(everyScope);
    const { forge } = forgeFor({ ...connection, token, workflowRef: `${owner}/${repo}/${CALLER}@refs/heads/main` });
    const pull = { number, author: { login: user, bot: user === ACTIONS_BOT }, pushedByWorkflowToken: false };
    const facts = await forge.ci.read({ head, branch: 'fix/1', base: 'main' }, { pull });
    const { state, checks, wakes } = ciVerdict(facts as NonNullable<typeof facts>, {
      settings: { gate: true, starts: 'push', only: [], ignore: [], wait: '30m', grace: '90s', ...ci },
      conflicted: false,
      lastDraftRun: Number.POSITIVE_INFINITY,
      clock: { since: 0, until: 30 * 60_000 },
      now: minutes * 60_000,
    });
    const names = checks.map(({ name, cause }) => (cause ? `${name} (${cause})` : name));
    return `${state}${wakes ? ', wakes us' : ''}: ${names.sort().join(', ')}`;
  }

  return {
    github,
    verdict,
    run: (outcome: CiOutcome, details = {}) => github.startCi('fix/1', outcome, details),
    earlierPulls(count: number, report: (branch: string) => unknown) {
      for (let made = 0; made < count; made++) {
        const branch = `earlier-${github.pulls.length}`;
        github.commit(branch, { [branch]: 'More.\n' });
        github.openPull({ head: branch });
        report(branch);
      }
    },
  };
}

describe('a workflow that runs tests and also calls ours', () => {
  const mixed = { [CI_PATH]: workflow('pull_request', { test: TEST_JOB, review: REVIEW }) };

  test.each<[CiOutcome, string]>([
    [[job('test', 'failure'), job('review / check')], 'red: test'],
    [[job('test'), job('review / check', 'failure')], 'green: test'],
    [[job('test'), running('review / route')], 'green: test'],
    [[running('review / route')], 'timed-out: CI, test'],
    ['held', 'held, wakes us: CI'],
  ])('with %j is %s', async (outcome, expected) => {
    const { github, run, verdict } = await openDraft(mixed);
    github.requireChecks(['test', 'review / check']);
    github.setStatus('fix/1', CLA);
    run(outcome, { calls: REVIEW.uses });
    expect(await verdict()).toBe(expected);
  });

  test("counts the tests in the pipeline's own workflow too", async () => {
    const pipeline = { uses: 'octo/fix-issue/.github/workflows/fix-issue.yml@v1' };
    const { run, verdict } = await openDraft({ [CALLER]: workflow('pull_request', { test: TEST_JOB, pipeline }) });
    run([job('test', 'failure'), running('pipeline / route')], { path: CALLER, calls: pipeline.uses });
    expect(await verdict()).toBe('red: test');
  });

  test("does not wait for the review's required check while that workflow is held", async () => {
    const { github, run, verdict } = await openDraft({ [OTHER]: example('review.yml') });
    github.requireChecks(['review / check']);
    run('held', { path: OTHER });
    run([job('test')]);
    expect(await verdict()).toBe('green: test');
  });
});

describe('a workflow that should run', () => {
  test('counts as missing, whatever else has passed, until it has passed', async () => {
    const { github, run, verdict } = await openDraft({ [CI_PATH]: workflow('pull_request') });
    github.setStatus('fix/1', CLA);
    run([job('spelling')], { path: OTHER, name: 'Spelling' });
    expect(await verdict({ minutes: 2 })).toBe('pending: CI');
    expect(await verdict({ minutes: 5 })).toBe('not-started: CI (no-run)');
    expect(await verdict({ only: ['test'] })).toBe('not-started: CI (no-run), test (no-run)');
    for (const settings of [{ ignore: ['CI'] }, { ignore: ['test'] }, { only: ['spelling'] }])
      expect(await verdict(settings)).toBe('green: spelling');
    run([job('test')]);
    expect(await verdict({ minutes: 2 })).toBe('green: spelling, test');
  });

  test('is not expected once it is disabled', async () => {
    const { github, run, verdict } = await openDraft({ [CI_PATH]: workflow('pull_request') });
    github.disabledWorkflows.add(CI_PATH);
    expect(await verdict()).toBe('not-started: CI (disabled)');
    run([job('spelling')], { path: OTHER, name: 'Spelling' });
    expect(await verdict()).toBe('green: spelling');
  });

  test.each([
    [ACTIONS_BOT, 'green: spelling'],
    ['maintainer', 'not-started: CI (no-run)'],
  ])('on push, when %s has pushed, gives %s', async (user, expected) => {
    const { run, verdict } = await openDraft({ [CI_PATH]: workflow('push') }, { user });
    run([job('spelling')], { path: OTHER, name: 'Spelling' });
    expect(await verdict()).toBe(expected);
  });

  test('only on ready is expected only with `ci.starts: ready`', async () => {
    const files = { [CI_PATH]: workflow({ pull_request: { types: ['ready_for_review'] } }) };
    const { run, verdict } = await openDraft(files, { user: 'maintainer' });
    run([job('spelling')], { path: OTHER, name: 'Spelling' });
    expect(await verdict()).toBe('green: spelling');
    expect(await verdict({ starts: 'ready' })).toBe('not-started: CI (draft)');
    run([job('test')]);
    expect(await verdict({ starts: 'ready' })).toBe('green: spelling, test');
  });

  test('is known by the name in its file, not by its run-name', async () => {
    const { run, verdict } = await openDraft({ [CI_PATH]: workflow('pull_request') });
    run([running('test')], { name: 'Testing fix/1' });
    expect(await verdict({ minutes: 2, only: ['CI'] })).toBe('pending, wakes us: test');
  });
});

test('a CLA, a neutral check, a labeler and a preview are no evidence, unless `ci.only` says so', async () => {
  const labeler = workflow('pull_request', { sort: { steps: [{ uses: 'actions/labeler@v6' }] } }, 'Labels');
  const { github, run, verdict } = await openDraft({ [OTHER]: labeler });
  github.setStatus('fix/1', CLA);
  github.setStatus('fix/1', { context: 'Vercel', state: 'success' });
  github.setCheck('fix/1', job('coverage', 'neutral'));
  run([job('sort')], { path: OTHER });
  expect(await verdict()).toBe('none: Vercel, coverage, license/cla, sort');
  expect(await verdict({ only: ['Vercel'] })).toBe('green: Vercel');
  github.setCheck('fix/1', job('Travis CI - Pull Request'));
  expect(await verdict()).toBe('green: Travis CI - Pull Request');
});

test('only a job that is skipped for the draft waits for the draft to end, in a called workflow too', async () => {
  const notDraft = { ...TEST_JOB, if: '!github.event.pull_request.draft' };
  const jobs = {
    test: notDraft,
    browser: { ...TEST_JOB, needs: 'test' },
    nightly: { ...TEST_JOB, if: "github.event_name == 'schedule'" },
    more: { uses: `./${OTHER}` },
  };
  const files = { [CI_PATH]: workflow('pull_request', jobs), [OTHER]: workflow('workflow_call', { slow: notDraft }) };
  const { run, verdict } = await openDraft(files);
  run(['test', 'browser', 'nightly', 'more / slow'].map((name) => job(name, 'skipped')));
  expect(await verdict()).toBe('skipped: browser, more / slow, test');
  run([job('test'), job('browser'), job('nightly', 'skipped'), job('more / slow')]);
  expect(await verdict()).toBe('green: browser, more / slow, test');
});

describe('filters', () => {
  const docsOnly = { change: { 'docs/a.md': 'More.\n' } };

  test('that leave the change out hold nothing back, and are not green', async () => {
    const files = {
      [CI_PATH]: workflow({ pull_request: { 'paths-ignore': ['**.md'] } }),
      [OTHER]: workflow({ push: { branches: ['main'] } }, { deploy: TEST_JOB }, 'Deploy'),
    };
    const { github, verdict } = await openDraft(files, docsOnly);
    github.setStatus('fix/1', CLA);
    github.setCheck('fix/1', job('Some new bot'));
    expect(await verdict({ minutes: 2 })).toBe('filtered: CI');
    expect(await verdict({ only: ['test'] })).toBe('filtered: CI');
    github.requireChecks(['test (20)']);
    expect(await verdict({ minutes: 2 })).toBe('not-started: test (20) (filter)');
  });

  test.each([
    ["needs.changes.outputs.code == 'true'", 'filtered: test'],
    ["github.actor != 'github-actions[bot]'", 'skipped: test'],
  ])('in a job with `if: %s` give %s', async (condition, expected) => {
    const changes = { steps: [{ uses: 'actions/checkout@v7' }, { uses: 'dorny/paths-filter@v4' }] };
    const jobs = { changes, test: { ...TEST_JOB, needs: 'changes', if: condition } };
    const { github, run, verdict } = await openDraft({ [CI_PATH]: workflow('pull_request', jobs) }, docsOnly);
    github.requireChecks(['test']);
    run([job('changes'), job('test', 'skipped')]);
    expect([await verdict(), await verdict({ only: ['CI'] })]).toEqual([expected, expected]);
  });

  test('excuse a coverage service that only the filtered workflow feeds', async () => {
    const files = { [CI_PATH]: workflow({ pull_request: { paths: ['src/**'] } }) };
    const { github, earlierPulls, verdict } = await openDraft(files, docsOnly);
    earlierPulls(2, (branch) => github.setStatus(branch, { context: 'codecov/patch', state: 'success' }));
    expect(await verdict({ minutes: 10 })).toBe('filtered: CI');
  });

  test("of one workflow do not excuse another that the workflow's token cannot start", async () => {
    const docs = workflow({ pull_request: { paths: ['docs/**'] } }, { site: TEST_JOB }, 'Docs');
    const { verdict } = await openDraft({ [CI_PATH]: workflow('push'), [OTHER]: docs });
    expect(await verdict()).toBe('not-started: CI (workflow-token)');
  });
});

test.each<[CiOutcome, CiOutcome, string]>([
  [[job('test', 'failure')], [job('test', 'skipped')], 'red: test'],
  [[job('test (20)', 'failure')], [job('test', 'skipped'), job('bench')], 'red: test (20)'],
  [[job('test', 'cancelled')], [job('test', 'skipped')], 'red: test'],
  [[running('test')], [job('test', 'skipped'), job('bench')], 'timed-out: test'],
  [[], [job('test', 'skipped'), job('bench')], 'timed-out: CI'],
  ['held', [job('test', 'skipped')], 'held, wakes us: CI'],
  [[job('test')], [job('test', 'failure')], 'red: test'],
  [[job('test')], [job('test', 'skipped')], 'green: test'],
  [[job('test', 'failure')], [job('test')], 'green: test'],
  [[job('test', 'cancelled')], [job('test (20)'), job('deploy', 'skipped')], 'green: test (20)'],
  ['held', [job('test')], 'green: test'],
])('a run with %j, and a later one with %j, are %s', async (earlier, later, expected) => {
  const { run, verdict } = await openDraft({});
  run(earlier);
  run(later);
  expect(await verdict()).toBe(expected);
});

test("CodeQL's default setup satisfies a required check, which a dispatched run does not", async () => {
  const { github, run, verdict } = await openDraft({});
  github.requireChecks(['Analyze (go)'], { by: 'ruleset' });
  run([job('test')]);
  run([job('Analyze (go)')], { event: 'workflow_dispatch', path: OTHER });
  run([job('copilot', 'failure')], { event: 'dynamic', path: 'dynamic/copilot-swe-agent/copilot' });
  expect(await verdict()).toBe('timed-out: Analyze (go)');
  run([job('Analyze (go)')], { event: 'dynamic', path: 'dynamic/github-code-scanning/codeql' });
  expect(await verdict()).toBe('green: Analyze (go), test');
});

test('deployments are not waited for, unless they are required', async () => {
  const { github, run, verdict } = await openDraft({});
  run([job('test'), running('deploy', 'waiting'), running('Staging', 'waiting')]);
  run([running('smoke')], { event: 'deployment_status', path: OTHER });
  github.setStatus('fix/1', { context: 'Vercel', state: 'pending' });
  expect(await verdict({ minutes: 2 })).toBe('green: test');
  github.requireChecks(['Vercel']);
  expect(await verdict({ minutes: 2 })).toBe('pending: Vercel');
});

describe.each(['GraphQL', 'REST'])('read through %s', (api) => {
  async function withHistory() {
    const draft = await openDraft({ [CI_PATH]: workflow('pull_request') });
    const { github } = draft;
    if (api === 'REST') github.beforeRequest(({ route }) => (/^graphql/.test(route) ? { status: 502 } : undefined));
    draft.earlierPulls(3, (branch) => {
      github.setCheck(branch, job('buildkite'));
      github.setStatus(branch, { context: 'size', state: 'success', creator: ACTIONS_BOT });
      github.startCi(branch, [job('old job')]);
    });
    return draft;
  }

  test('an outside check that every recent pull request had is waited for, and named', async () => {
    const { github, run, verdict } = await withHistory();
    expect(await verdict()).toBe('not-started: CI (no-run)');
    run([job('test')]);
    expect(await verdict({ minutes: 20 })).toBe('pending: buildkite');
    expect(await verdict()).toBe('timed-out: buildkite');
    expect(await verdict({ ignore: ['buildkite'] })).toBe('green: test');
    github.setCheck('fix/1', job('buildkite'));
    expect(await verdict({ minutes: 2 })).toBe('green: buildkite, test');
  });

  test('a merge bot is no evidence, and a review bot that skips drafts is not waited for', async () => {
    const { github, earlierPulls, run, verdict } = await openDraft({ [CI_PATH]: workflow('push') });
    if (api === 'REST') github.beforeRequest(({ route }) => (/^graphql/.test(route) ? { status: 502 } : undefined));
    const summary = { ...job('Summary'), app: 'mergify' };
    earlierPulls(2, (branch) => [summary, job('Cursor Bugbot')].map((check) => github.setCheck(branch, check)));
    run([job('spelling')], { path: OTHER });
    expect(await verdict()).toBe('green: spelling');
    github.setCheck('fix/1', summary);
    expect(await verdict()).toBe('green: spelling');
  });

  test('one that a recent pull request went without is given ten minutes', async () => {
    const { earlierPulls, run, verdict } = await withHistory();
    earlierPulls(1, () => {});
    run([job('test')]);
    expect(await verdict({ minutes: 9 })).toBe('pending: buildkite');
    expect(await verdict({ minutes: 10 })).toBe('green: test');
  });
});
