import { expect, test } from 'vitest';
import { startGitHub } from '../support/github/index.ts';
import { call, FILES, FIXED } from '../support/scene/project.ts';
import { REAL_FIX } from '../unit/cli/backtest/history.ts';
import { checkoutAt, temporaryFolder } from '../unit/workspace/clone.ts';
import { DESCRIPTION, fixIssue, scriptedModels } from './terminal.ts';

test('instances become predictions that apply to their base, and no answer in the file reaches a model', async ({
  onTestFinished,
}) => {
  const github = await startGitHub({ files: FILES });
  onTestFinished(() => github.close());
  const { path, token } = github.clone({ user: 'stranger' });
  const clone = checkoutAt(path);
  const base = clone.git('rev-parse', 'HEAD');
  github.commit('main', REAL_FIX);
  const answers = { patch: 'ANSWER', test_patch: 'ANSWER', hints_text: 'ANSWER', FAIL_TO_PASS: '["ANSWER"]' };
  const instance = (id: string, problem_statement: string) =>
    JSON.stringify({ instance_id: id, repo: 'octo/demo', base_commit: base, problem_statement, ...answers });
  const here = checkoutAt(temporaryFolder());
  here.write({
    'lite.jsonl': `${instance('octo__demo-1', DESCRIPTION)}\r\n\r\n${instance('octo__demo-2', 'A hard one')}\r\n`,
    'plain.yml': 'review: none\nsandbox: none\n',
    'theirs.jsonl': '{"instance_id":"a","model_name_or_path":"gold","model_patch":""}\n',
  });
  const { env, asked } = await scriptedModels({
    plan: ({ briefing }) =>
      briefing.includes('A hard one') ? [call('give_up', { explanation: 'Too hard.' })] : undefined,
  });
  const backtest = (...flags: string[]) =>
    fixIssue(['backtest', '--swe-bench', 'lite.jsonl', '--config', 'plain.yml', '--state', 'kept', ...flags], {
      cwd: here.root,
      env: { ...env, GITHUB_SERVER_URL: github.serverUrl, GH_TOKEN: token },
    });

  const refused = await backtest('--budget', '20', '--predictions', 'theirs.jsonl');
  expect([refused.code, refused.said]).toEqual([2, expect.stringContaining('other than our predictions')]);
  expect((await backtest('--budget', '20', '--predictions', 'out.jsonl', '--case', 'octo__demo-2')).code).toBe(0);
  const ran = await backtest('--budget', '20', '--predictions', 'out.jsonl', '--cases', '1', '--json');
  expect(ran.code, ran.said).toBe(0);
  expect(ran.json().configurations).toMatchObject([{ tried: 1, ready: 1, resolved: null, wronglyReady: null }]);
  expect(ran.said).not.toMatch(/Resolved \d/);

  const [hard, fixed] = here
    .read('out.jsonl')
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line));
  expect(hard).toEqual({
    instance_id: 'octo__demo-2',
    model_name_or_path: expect.stringMatching(/^fix-issue-\w{8}$/),
    model_patch: '',
  });
  expect(Object.keys(fixed)).toEqual(Object.keys(hard));
  here.write({ 'fixed.patch': fixed.model_patch });
  clone.git('apply', `${here.root}/fixed.patch`);
  expect(clone.read('mean.js')).toBe(FIXED);
  const mixed = await backtest('--budget', '20', '--predictions', 'out.jsonl', '--case-budget', '3');
  expect([mixed.code, mixed.said]).toEqual([2, expect.stringContaining('with these settings')]);
  expect(JSON.stringify(asked().map(({ body }) => body))).not.toContain('ANSWER');
});
