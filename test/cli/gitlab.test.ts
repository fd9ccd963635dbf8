// Each command on GitLab, through the built command line.
import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { BRANCH, FIXED, finding, PLAN, submit } from '../support/scene/project.ts';
import { CONFIG as BACKTEST_CONFIG, FIRST_FILES, REAL_FIX } from '../unit/cli/backtest/history.ts';
import { GIT_ONLY, newRepository } from '../unit/workspace/clone.ts';
import { addSubmodule, serveGit } from '../unit/workspace/git-server.ts';
import { CONFIG, OF_GITHUB, onGitLab } from './on-gitlab.ts';
import { fixIssue } from './terminal.ts';

const linesOfGitHub = (text: string) => text.split('\n').filter((line) => OF_GITHUB.test(line));

const stringsIn = (value: unknown): string[] =>
  typeof value === 'string' ? [value] : Object.values(value ?? {}).flatMap(stringsIn);

test("run takes an issue to a ready merge request in GitLab's words, and the token goes nowhere else", async () => {
  const check = 'node test.js && cat lib/README.md open/open.txt && test -z "$GITLAB_TOKEN"';
  const { gitlab, env, clone, requests, writes } = await onGitLab({
    files: {
      '.gitlab/merge_request_templates/Default.md': '%{all_commits}\n\nInto %{target_branch}.\n',
      [CONFIG]:
        'sandbox: none\nreview: correctness\nallow: { variables: [GITLAB_TOKEN] }\nci: { wait: 0s, grace: 0s }\n',
    },
    script: {
      plan: [submit({ ...PLAN, checks: [{ name: 'test', run: check }] })],
      correctness: ({ conversation }) => (conversation === 0 ? submit({ findings: [finding()] }) : undefined),
    },
  });
  const open = newRepository({ 'open.txt': 'open\n' });
  const elsewhere = await serveGit({ open }, { isPublic: true });
  const lib = gitlab.neighbour('acme/lib', { settings: { visibility: 'private' } });
  const checkout = clone();
  addSubmodule(checkout, 'lib', 'git@127.0.0.1:acme/lib', lib.head());
  addSubmodule(checkout, 'open', `${elsewhere.url}/open`, open.git('rev-parse', 'HEAD'));
  execFileSync('git', ['fetch', '--quiet', checkout.root, '+HEAD:main'], { cwd: gitlab.git.path, env: GIT_ONLY });
  gitlab.comment('#1', `![shot](${elsewhere.url}/uploads/${'0'.repeat(32)}/a.png) ${elsewhere.url}/b/-/issues/1`);
  gitlab.setCi([{ name: 'test' }, { name: 'deploy', status: 'manual', allowFailure: false }]);
  const where = { cwd: checkout.root, env: { ...env, GH_TOKEN: 'the-token-for-github' } };

  const held = await fixIssue(['run', `${gitlab.url}/-/work_items/1#note_1`], { ...where, input: 'y delegate\n' });
  expect(held.code, held.said).toBe(1);
  expect(held.said).toContain('Copilot is not available here, so fix-issue implements the plan itself.');
  expect(held.said).toMatch(/waiting for a manual job.*run the same command again to look again/);
  const status = () => gitlab.commentsOn('#1').find(({ body }) => body.includes('### fix-issue:'))?.body;
  expect(status()).toMatch(/run `fix-issue run 1` to look again[\s\S]*\[Merge request\]/);

  gitlab.finishJob('deploy');
  gitlab.comment('!1', '/fix-issue help');
  const ran = await fixIssue(['run', '!1', '--json'], where);
  expect([ran.code, ran.json()], ran.said).toMatchObject([
    0,
    { outcome: 'ready', branch: BRANCH, pullRequest: `${gitlab.url}/-/merge_requests/1` },
  ]);
  expect(gitlab.readFile('mean.js', BRANCH)).toContain(FIXED);
  expect(gitlab.mergeRequest(1).description).toContain('Fixed the divisor.\n\nInto main.');
  expect(ran.said).not.toContain('ready-for-merge');

  const posted = writes()
    .flatMap(({ body }) => stringsIn(body))
    .join('\n');
  const printed = [held, ran].map(({ stdout, stderr }) => stdout + stderr).join('\n');
  // The list of protected paths holds on both forges, and so does the name of a host to download from.
  const prompts = stringsIn(requests)
    .join('\n')
    .replace(/\S*\.github\/\S*|github\.com/g, '');
  expect(posted).toContain("A comment is read only when somebody runs `fix-issue run '!1'`");
  expect(linesOfGitHub([posted, printed, prompts].join('\n'))).toEqual([]);
  expect(posted).not.toMatch(/comment `.?\/.?fix-issue[^`]*`(?! and run)|fix-issue run ISSUE/i);

  expect(elsewhere.logins.length).toBeGreaterThan(0);
  expect(elsewhere.logins.filter(Boolean)).toEqual([]);
  expect(elsewhere.visits.filter((path) => !path.includes('/open/'))).toEqual([]);
  expect([posted, printed, prompts, checkout.git('config', '--list')].join()).not.toContain(env.GITLAB_TOKEN);
});

test('review reads a merge request from outside any clone, and posts nothing', async () => {
  const { gitlab, env, asked, writes } = await onGitLab({
    files: { [CONFIG]: 'sandbox: none\nreview: [correctness, scope]\n' },
    script: { correctness: [submit({ findings: [finding()] })] },
  });
  gitlab.openIssue({ title: 'A secret title', description: 'A secret text.', confidential: true });
  gitlab.commit('topic', { 'mean.js': FIXED });
  gitlab.openMergeRequest({ branch: 'topic', description: 'Closes #1 and #2' });
  const ran = await fixIssue(['review', `${gitlab.url}/-/merge_requests/1/diffs`, '--json'], { env });
  expect([ran.code, ran.json().findings.length, writes(), linesOfGitHub(ran.said)], ran.said).toEqual([1, 1, [], []]);
  expect(asked('scope')[0].briefing).toContain('The mean is too high');
  expect(JSON.stringify(asked())).not.toContain('A secret');

  const issue = await fixIssue(['review', `${gitlab.path}#1`], { env });
  expect([issue.code, issue.said]).toEqual([2, expect.stringContaining("is an issue. Give a merge request's number")]);
});

test('triage labels an issue, and does not see a confidential one with the same title', async () => {
  const { gitlab, env, asked } = await onGitLab();
  gitlab.openIssue({ title: 'The mean is too high', description: 'A secret text.', confidential: true });
  gitlab.comment('#1', 'See #2.');
  const ran = await fixIssue(['triage', `${gitlab.path}#1`], { env });
  expect([ran.code, gitlab.issue(1).labels], ran.said).toEqual([0, ['ready-to-code']]);
  const posted = gitlab.commentsOn('#1').at(-1).body;
  expect(posted).toContain('A maintainer can run `fix-issue run 1` for a plan.');
  expect(JSON.stringify(asked())).not.toContain('A secret');
  expect(linesOfGitHub([posted, ran.said, ...stringsIn(asked())].join('\n'))).toEqual([]);

  gitlab.commit('topic', { 'mean.js': FIXED });
  gitlab.openMergeRequest({ branch: 'topic' });
  const refused = await fixIssue(['triage', `${gitlab.path}!1`], { env });
  expect([refused.code, refused.said.match(/Triage is for issues/g)?.length]).toEqual([2, 1]);
});

test('doctor tries the checks on the default branch, and writes nothing', async () => {
  const { env, clone, writes } = await onGitLab({
    files: { [CONFIG]: 'sandbox: none\nchecks: { test: node test.js, lint: no-such-linter }\n' },
  });
  const ran = await fixIssue(['doctor'], { cwd: clone().root, env: { ...env, ANTHROPIC_API_KEY: '' } });
  expect(ran.said).toMatch(/✓ token: .* ✓ role: .* ✓ CI: .* ✗ key: .* ✓ check test: .*program on this machine/);
  expect([ran.code, writes(), linesOfGitHub(ran.stdout + ran.stderr)]).toEqual([1, [], []]);
});

test('backtest describes a case by the issue that its merge request closed, unless that is confidential', async () => {
  const { gitlab, env, clone, writes } = await onGitLab({
    files: { ...FIRST_FILES, [CONFIG]: `${BACKTEST_CONFIG}sandbox: none\n` },
  });
  gitlab.openIssue({ title: 'A secret title', confidential: true });
  gitlab.commit('topic', REAL_FIX);
  gitlab.openMergeRequest({ branch: 'topic', title: 'Fix the divisor', description: 'Implements #1' });
  gitlab.mergeMergeRequest(1);
  const files = {
    'one.js': 'exports.one = 1;\n',
    'test/one.js': "require('node:assert').equal(require('../one.js').one, 1);\n",
  };
  gitlab.commit('main', { 'one.js': 'exports.one = 2;\n' });
  gitlab.commit('main', files, { message: 'Make it one\n\nCloses #2' });
  const ran = await fixIssue(['backtest', '--list', '--json'], { cwd: clone().root, env });
  expect(ran.json().cases, ran.said).toMatchObject([
    { statement: { source: 'symptom' } },
    { statement: { source: 'issue', issue: 1 } },
  ]);
  expect(ran.said).not.toContain('A secret');
  expect([writes(), linesOfGitHub(ran.stdout + ran.stderr)]).toEqual([[], []]);
});
