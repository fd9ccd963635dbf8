import { expect, test } from 'vitest';
import { startGitHub } from '../support/github/index.ts';
import { CONFIG, commitAs, FIRST_FILES, HIDDEN_LINE, REAL_FIX } from '../unit/cli/backtest/history.ts';
import { checkoutAt, newRepository, temporaryFolder } from '../unit/workspace/clone.ts';
import { fixIssue } from './terminal.ts';

/** Shell scripts, so that the many runs cost nothing. Each test reads one value and complains unless it is right. */
const testOf = (name: string) => `[ "$(cat ${name}.conf)" = right ] || { echo "Error: ${name} is off"; exit 1; }\n`;
const fixOf = (name: string) => ({ [`${name}.conf`]: 'right\n', [`test/${name}.sh`]: testOf(name) });

test('--list keeps only fixes that are red and then green, each once, with no key, and caches its verdicts', async () => {
  const outside = temporaryFolder();
  const names = ['plain', 'merged', 'picked', 'flaky', 'never', 'quiet', 'feature'];
  const project = newRepository(Object.fromEntries(names.map((name) => [`${name}.conf`, 'wrong\n'])));
  const plain = commitAs(project, 'Fix the plain one', fixOf('plain'));
  project.git('switch', '--quiet', '--create', 'topic');
  commitAs(project, 'Fix the merged one', fixOf('merged'));
  project.git('switch', '--quiet', 'main');
  project.git(
    'merge',
    '--quiet',
    '--no-ff',
    'topic',
    '-m',
    'Merge pull request #7 from a/topic\n\nFix a crash | `at` start',
  );
  const merge = project.git('rev-parse', 'HEAD');
  const first = commitAs(project, 'Fix the picked one', fixOf('picked'));
  project.git('revert', '--no-edit', first);
  project.git('cherry-pick', first);
  const picked = project.git('rev-parse', 'HEAD');
  commitAs(project, 'Fix what was never wrong', { 'other.conf': '1\n', 'test/other.sh': 'true\n' });
  commitAs(project, 'Fix it with a new program', {
    'tool.sh': 'true\n',
    'test/tool.sh': 'sh -c ./tool.sh || . ./tool.sh\nexit 127\n',
  });
  const once = `[ "$(cat flaky.conf)" = right ] || ! mkdir ${outside}/once 2>/dev/null\n`;
  commitAs(project, 'Fix the flaky one', { 'flaky.conf': 'right\n', 'test/flaky.sh': once });
  commitAs(project, 'Fix the quiet one', { 'quiet.conf': 'right\n', 'test/quiet.sh': 'grep -q right quiet.conf\n' });
  const feature = commitAs(project, 'feat: add one, which fixes #3', fixOf('feature'));
  commitAs(project, 'Fix a typo', { 'README.md': 'a\n', 'test/plain.sh': `${testOf('plain')}# more\n` });
  const before = project.state();

  const command = `echo run >> ${outside}/runs; sh {files}`;
  const list = (...flags: string[]) =>
    fixIssue(['backtest', '--list', '--sandbox', 'none', '--test', command, ...flags], { cwd: project.root });
  const ran = await list('--json');
  expect(ran.code, ran.said).toBe(0);
  const { cases, passedOver } = ran.json();
  expect(cases.map(({ fix }) => fix)).toEqual([picked, merge, plain]);
  expect(cases[1]).toMatchObject({
    title: 'Fix a crash | `at` start',
    base: plain,
    tests: ['test/merged.sh'],
    statement: { source: 'symptom', text: expect.stringContaining('Error: merged is off') },
    results: [],
  });
  expect(JSON.stringify(cases[1].statement)).not.toMatch(/crash|conf/);
  expect(passedOver.map(({ title, why }) => [title, why])).toEqual([
    ['Fix the quiet one', 'It has no issue, and its test fails without any output.'],
    ['Fix the flaky one', 'Without the fix, the test run passed, but only the second time.'],
    ['Fix it with a new program', 'With the fix, the test run could not be run (exit 127).'],
    ['Fix what was never wrong', 'Without the fix, the test run passed.'],
  ]);
  expect(ran.said).toContain('Fix a crash | `at` start');
  expect(project.state()).toEqual(before);

  const runs = () => checkoutAt(outside).read('runs').split('\n').length;
  const counted = runs();
  expect((await list('--cases', '2')).said).toMatch(/2 cases .* Skipped/);
  expect(runs()).toBe(counted);
  // A named commit needs no message that mentions a fix, and a skipped one is run again only with `--recheck`.
  const named = await list('--json', '--recheck', '--case', feature, passedOver[3].id, 'HEAD');
  expect(named.json().cases.map(({ fix }) => fix)).toEqual([feature]);
  expect(named.json().passedOver[1].why).toBe('It changes no code but tests.');
  expect(runs()).toBe(counted + 5);
});

test('with no case, it shows what went wrong and how to fix it', async () => {
  const project = newRepository({ 'a.conf': 'wrong\n' });
  commitAs(project, 'Fix a', fixOf('a'));
  const flags = ['--list', '--sandbox', 'none', '--test', 'sh {files}', '--setup', 'echo no compiler; exit 3'];
  const ran = await fixIssue(['backtest', ...flags], { cwd: project.root });
  expect(ran.said).toMatch(/No case was found.*the setup failed \(exit 3\).*no compiler.*`?--setup/);
  expect(ran.code).toBe(1);
});

test("a case gets its issue's title and body, found through the pull request, and GitHub is only read", async ({
  onTestFinished,
}) => {
  const github = await startGitHub({ files: { ...FIRST_FILES, '.github/fix-issue.yml': `${CONFIG}sandbox: none\n` } });
  onTestFinished(() => github.close());
  github.openIssue({ title: 'The mean is too high', body: '`mean([1, 3])` gives 4.' });
  github.comment(1, 'Drop the minus one.');
  github.commit('topic', REAL_FIX);
  github.openPull({ head: 'topic', title: 'Drop the minus one', body: 'Fixes #404 and fixes #1.' });
  github.commit('main', REAL_FIX, { message: 'Fix the divisor (#2)' });
  const { path, token } = github.clone({ user: 'stranger' });
  const { GITHUB_API_URL, GITHUB_SERVER_URL } = github.env;
  const list = (more = {}) =>
    fixIssue(['backtest', '--list', '--json'], { cwd: path, env: { GITHUB_API_URL, GITHUB_SERVER_URL, ...more } });

  const without = await list();
  expect(without.said).toContain('Without GH_TOKEN');
  const { text } = without.json().cases[0].statement;
  expect(text).toContain('the mean of three numbers is off');
  expect(text).not.toContain(HIDDEN_LINE);
  expect(text).not.toContain('divisor');

  const ran = await list({ GH_TOKEN: token });
  expect(ran.json().cases[0]?.statement, ran.said).toEqual({
    source: 'issue',
    issue: 1,
    text: 'The mean is too high\n\n`mean([1, 3])` gives 4.',
  });
  const asked = github.requests.filter(({ path: route }) => route.startsWith('/repos/'));
  expect(new Set(asked.map(({ method }) => method))).toEqual(new Set(['GET']));
});
