import { expect, test } from 'vitest';
import { cloneOf, newRepository } from '../unit/workspace/clone.ts';
import { fixIssue, localProject, pathOf } from './terminal.ts';

const ONE_MESSAGE = /^fix-issue: .*\n$/;

test('a mistake that can be seen beforehand gives one message that says what to do, at no cost', async () => {
  const project = await localProject();
  const mistakes = [
    [[], { ANTHROPIC_API_KEY: ' ' }, 'Put an Anthropic API key in the ANTHROPIC_API_KEY variable.'],
    [[], { ANTHROPIC_BASE_URL: 'models' }, 'ANTHROPIC_BASE_URL is not a web address.'],
    [['--base', 'absent'], {}, '`--base NAME`'],
    [['--fix'], {}, 'There is no branch yet. Run again without `--fix`'],
    [['--sandbox', 'required'], { PATH: pathOf('git') }, '`--sandbox none`'],
    [[], { PATH: pathOf() }, 'git was not found.'],
  ] as const;
  for (const [flags, env, message] of mistakes) {
    const { code, stdout, stderr } = await project.run([...flags], { env });
    expect.soft(stderr.split('\n').at(-2)).toContain(message);
    expect.soft([code, stdout]).toEqual([2, '']);
  }
  expect(project.asked()).toEqual([]);
});

test('a wrong key is one message, and the right one then resumes', async () => {
  const project = await localProject();
  const wrong = await project.run(['--approve'], { env: { ANTHROPIC_API_KEY: 'a-wrong-key' } });
  expect(wrong).toMatchObject({ code: 2, stdout: '' });
  expect(wrong.stderr).toMatch(
    /\nfix-issue: The model API refused the key\. Put a valid .*ANTHROPIC_API_KEY variable\.\n$/,
  );
  expect((await project.run([])).stdout).toContain('Plan: Fix the mean');
});

test('a wrong configuration value is one message, and one object under --json', async () => {
  const project = await localProject({}, { '.github/fix-issue.yml': 'budget: 5\napproval: maybe\n' });
  const { code, stderr, json } = await project.run(['--json']);
  expect(code).toBe(2);
  expect(stderr).toMatch(ONE_MESSAGE);
  expect(json()).toMatchObject({
    cost: 0,
    error: { reason: 'usage', message: expect.stringContaining('fix-issue.yml, line 2') },
  });
});

test('a repository that git will not work in is not called "no repository"', async () => {
  const [project, damaged] = [newRepository({ a: '' }), newRepository({ a: '' })];
  damaged.write({ '.git/config': '[core\n' });
  const cases = [
    [['backtest', '--list'], cloneOf(project, '--bare'), {}, 'is a bare repository'],
    [['prove', '--base', 'main', '--test', 'true'], project, { GIT_TEST_ASSUME_DIFFERENT_OWNER: '1' }, 'another user'],
    [['doctor'], damaged, {}, 'git cannot open this folder: bad config line 1'],
  ] as const;
  for (const [args, { root }, env, message] of cases) {
    const { code, stderr } = await fixIssue([...args], { cwd: root, env });
    expect.soft(stderr).toMatch(ONE_MESSAGE);
    expect.soft([code, stderr]).toEqual([2, expect.stringContaining(message)]);
  }
});

test('a mistake under --json has the shape of its command', async () => {
  const { code, json } = await fixIssue(['prove', '--json', '--no-such-flag']);
  expect([code, json()]).toEqual([2, { verdict: 'not-proven', error: expect.objectContaining({ reason: 'usage' }) }]);
});

test.each([
  [['run', 'It', 'crashes'], 'not in a git repository. Run it in a clone'],
  [['run', '12'], 'name one as owner/repo#N'],
  [['run', '12', '--budget', 'lots'], 'Give a number of dollars'],
  [['rnu'], 'Did you mean run?'],
  [['run'], 'nothing to work on, and no terminal to ask at'],
  [['run', 'docs/plna.md'], 'The plan file docs/plna.md does not exist.'],
  [['inspect', 'log', 'absent.log'], 'absent.log does not exist'],
])('%j exits with 2', async (args, message) => {
  const { code, stderr, json } = await fixIssue([...args, '--json']);
  expect([code, json().error.reason]).toEqual([2, 'usage']);
  expect(stderr).toMatch(ONE_MESSAGE);
  expect(stderr).toContain(message);
});
