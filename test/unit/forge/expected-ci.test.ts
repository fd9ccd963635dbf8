import { expect, test } from 'vitest';
import { type RecentPull, usualOutsideChecks } from '../../../src/core/ci/expected-ci.ts';
import { jobFor } from '../../../src/core/ci/job-outline.ts';
import { ciWorkflows } from '../../../src/forge/github/caller-workflow.ts';
import { matchesFilter } from '../../../src/forge/github/filter-pattern.ts';
import { readWorkflow, type Workflow } from '../../../src/forge/github/workflow-file.ts';
import { outlineJobs } from '../../../src/forge/github/workflow-jobs.ts';
import { type Push, startOf } from '../../../src/forge/github/workflow-start.ts';
import { TEST_JOB, workflow } from '../../support/workflow-text.ts';

const PATH = '.github/workflows/ci.yml';
const read = (text: string, path = PATH) => readWorkflow(path, text) as Workflow;
const files = (...paths: string[]) => ({ paths, formerPaths: [], complete: true });
const CODE = files('src/lib/sum.js');
const PUSH: Push = {
  ...{ base: 'main', branch: 'fix/1-sum', byWorkflowToken: false, allowsTarget: true },
  ...{ changed: CODE, lastCommit: CODE },
};

test.each<[string[], string, boolean]>([
  [['*.js'], 'src/sum.js', false],
  [['**.js'], 'src/lib/sum.js', true],
  [['**/README.md'], 'README.md', true],
  [['docs/**/*.md'], 'docs/a.md', true],
  [['docs/*'], 'docs/api/a.md', false],
  [['**'], '.github/x', true],
  [['*.jsx?'], 'page.js', true],
  [['v[0-9]+.x'], 'v12.x', true],
  [['v1.x'], 'v1ax', false],
  [['*.{js,ts}'], 'a.js', false],
  [['app/(admin)/**'], 'app/(admin)/page.ts', true],
  [['c\\+\\+/**'], 'c++/a.cc', true],
  [['C++'], 'C', false],
  [['**', '!docs/**'], 'docs/a.md', false],
  [['**', '!docs/**', 'docs/conf.py'], 'docs/conf.py', true],
])("GitHub's filter %j on %s gives %s", (patterns, text, matches) => {
  expect(matchesFilter(patterns, text)).toBe(matches);
});

test.each<[unknown, Partial<Push>, string]>([
  ['pull_request', { byWorkflowToken: true }, 'yes'],
  [['push', 'pull_request'], { byWorkflowToken: true }, 'yes'],
  ['push', {}, 'yes'],
  ['push', { byWorkflowToken: true }, 'workflow-token'],
  [{ push: { branches: ['main'] } }, {}, 'never'],
  [{ push: { tags: ['v*'] } }, {}, 'never'],
  [{ push: { paths: ['src/**'] } }, {}, 'yes'],
  [{ push: { paths: ['src/**'] } }, { lastCommit: files('README.md') }, 'maybe'],
  [{ push: { paths: ['docs/**'] } }, { byWorkflowToken: true }, 'filter'],
  [['schedule', 'workflow_dispatch', 'deployment_status', 'merge_group', 'workflow_call'], {}, 'never'],
  [{ pull_request: { types: ['closed', 'labeled'] } }, {}, 'never'],
  [{ pull_request: { types: ['opened'] } }, {}, 'maybe'],
  [{ pull_request: { types: ['ready_for_review'] } }, {}, 'on-ready'],
  [{ pull_request: { branches: ['release/**'] } }, {}, 'filter'],
  [{ pull_request: { 'branches-ignore': ['release/**'] } }, {}, 'yes'],
  [{ pull_request: { 'paths-ignore': ['**.md'] } }, { changed: files('docs/a.md') }, 'filter'],
  [{ pull_request: { 'paths-ignore': ['**.md'] } }, { changed: files('docs/a.md', 'a.js') }, 'yes'],
  [{ pull_request: { paths: ['go/**'] } }, { changed: { ...CODE, complete: false } }, 'maybe'],
  [{ pull_request: { paths: ['go/**'] } }, { changed: { ...CODE, formerPaths: ['go/sum.js'] } }, 'maybe'],
  ['pull_request_target', {}, 'yes'],
  ['pull_request_target', { allowsTarget: false }, 'maybe'],
  ['pull_request_target', { byWorkflowToken: true }, 'workflow-token'],
])('a workflow on %j, with %j, starts: %s', (on, push, start) => {
  const file = read(workflow(on));
  expect(startOf({ head: file, base: file }, { ...PUSH, ...push })).toBe(start);
});

test('a workflow that the change adds is expected, and one that the base has since added or removed is not', () => {
  const file = read(workflow('pull_request'));
  expect(startOf({ head: file, base: undefined }, { ...PUSH, changed: files(PATH) })).toBe('yes');
  expect(startOf({ head: undefined, base: file }, { ...PUSH, changed: files(PATH) })).toBe('never');
  expect(startOf({ head: file, base: undefined }, PUSH)).toBe('maybe');
  expect(startOf({ head: undefined, base: file }, PUSH)).toBe('maybe');
});

test('a check is traced to its job through matrices, expressions and called workflows', () => {
  const review = { uses: 'octo/fix-issue/.github/workflows/review.yml@v1' };
  const called = read(workflow('workflow_call', { unit: TEST_JOB, ai: review }), '.github/workflows/all.yml');
  const jobs = {
    review,
    all: { uses: './.github/workflows/all.yml' },
    any: { ...TEST_JOB, name: `\${{ matrix.name }}` },
    status: { needs: 'all', if: 'always()', steps: [{ run: 'exit 0' }] },
    scan: { steps: [...TEST_JOB.steps, { uses: 'github/codeql-action/analyze@v4' }] },
    triage: { steps: [{ uses: 'actions/checkout@v7' }, { uses: 'actions/labeler@v6' }] },
  };
  const outline = outlineJobs(read(workflow('pull_request', jobs)), { all: [called], isCaller: false });
  const kindOf = (name: string) => {
    const job = jobFor(name, outline);
    return job?.ours ? 'ours' : job?.chore ? 'chore' : 'test';
  };
  expect(['review / check', 'all / ai / check', 'all (x) / ai / route'].map(kindOf)).toEqual(['ours', 'ours', 'ours']);
  expect(['all / unit (20)', 'review-docs'].map(kindOf)).toEqual(['test', 'test']);
  expect(['triage', 'status', 'scan'].map(kindOf)).toEqual(['chore', 'chore', 'chore']);
});

const CHECKOUT = { uses: 'actions/checkout@v7' };
const TITLE = { TITLE: `\${{ github.event.pull_request.title }}` };

test.each<[string, object, boolean]>([
  ['naming', { steps: [{ run: 'echo "$TITLE" | grep ^fix', env: TITLE }] }, true],
  ['naming', { steps: [...TEST_JOB.steps, { run: 'echo "$TITLE"', env: TITLE }] }, false],
  ['commits', { steps: [CHECKOUT, { uses: 'wagoid/commitlint-github-action@v6' }] }, true],
  ['changes', { steps: [CHECKOUT, { run: 'git diff --name-only origin/main | ./pick' }] }, true],
  ['changes', { steps: [...TEST_JOB.steps, { run: 'git diff --exit-code' }] }, false],
  ['build', { steps: [...TEST_JOB.steps, { run: 'git diff --quiet' }] }, false],
  ['deploy-preview', { steps: [CHECKOUT, { run: 'npx wrangler deploy' }] }, true],
  ['build-and-deploy', { steps: [...TEST_JOB.steps, { run: 'npx wrangler deploy' }] }, false],
  ['merge', { ...TEST_JOB, if: "github.actor == 'dependabot[bot]'" }, true],
  ['unit', { ...TEST_JOB, if: "github.actor != 'dependabot[bot]'" }, false],
  ['unit', { steps: [{ uses: 'taiki-e/checkout-action@v1' }, { uses: 'octo/run-suite@v1' }] }, false],
])('the job %s, with %j, tests nothing: %s', (id, job, chore) => {
  const jobs = { [id]: job, later: { ...TEST_JOB, needs: id, if: 'needs.changes.outputs.code' } };
  expect(outlineJobs(read(workflow('pull_request', jobs)), { all: [], isCaller: false })[0]?.chore).toBe(chore);
});

test('`init` and `doctor` take a workflow for CI unless all of its jobs are ours', () => {
  const review = { uses: 'octo/fix-issue/.github/workflows/review.yml@v1' };
  const mixed = read(workflow('pull_request', { test: TEST_JOB, review }));
  expect(ciWorkflows([mixed, read(workflow('pull_request', { review }))], PUSH)).toEqual([mixed]);
});

const NOW = Date.parse('2026-06-01');
const pull = (has: boolean, more: Partial<RecentPull> = {}): RecentPull => ({
  ...{ createdAt: NOW, fork: false, byAnotherBot: false },
  outsideChecks: has
    ? ['ci/circleci: build', 'license/cla', 'netlify/site/deploy-preview'].map((name) => ({ name }))
    : [],
  ...more,
});
const [seen, unseen] = [pull(true), pull(false)];

test.each<[string, RecentPull[], boolean | undefined]>([
  ['on every pull request', [seen, seen, seen], true],
  ['on all but those of bots', [pull(false, { byAnotherBot: true }), seen, seen], true],
  ['for some paths', [seen, unseen, seen, seen], false],
  ['until lately', [unseen, seen, seen, seen, seen], false],
  ['since lately', [seen, seen, unseen, unseen, unseen], false],
  ['on the only pull request', [seen], false],
  ['on forks, where there is nothing else', [pull(true, { fork: true }), pull(true, { fork: true })], false],
  ['once', [unseen, seen, unseen], undefined],
  ['only for bots', [pull(true, { byAnotherBot: true }), pull(true, { byAnotherBot: true }), unseen], undefined],
  ['only for forks', [pull(true, { fork: true }), pull(true, { fork: true }), unseen], undefined],
  ['a year ago', [pull(true, { createdAt: NOW - 365 * 86_400_000 })], undefined],
])('an outside check that reported %s', (_case, pulls, always) => {
  expect(usualOutsideChecks(pulls, NOW)).toEqual(always === undefined ? [] : [{ name: 'ci/circleci: build', always }]);
});
