import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { setGitLabScene } from '../support/scene/gitlab.ts';
import { ASK_MAINTAINER, commitsAndAsks, QUESTION } from '../support/scene/project.ts';
import { fixIssue, localProject, scriptedModels } from './terminal.ts';

/** Without `questions`, a script is asked nothing. */
const ASKS_SCRIPTS = { '.github/fix-issue.yml': 'sandbox: none\nreview: correctness\nquestions: true\n' };

test('`ask` answers in a clone with no forge and no branch, and leaves nothing there', async () => {
  const { root, env, git, asked } = await localProject();
  git('checkout', '--quiet', '--detach');
  const ran = await fixIssue(['ask', 'Where is', 'the mean?', '--json'], { cwd: root, env });
  expect(ran.code, ran.said).toBe(0);
  expect(ran.json()).toEqual({
    answer: 'It divides at `mean.js:1`.',
    commit: git('rev-parse', 'HEAD'),
    citations: [{ file: 'mean.js', line: 1, lastLine: 1, checked: true, url: null }],
    cutShort: false,
    cost: expect.any(Number),
    error: null,
  });
  expect(ran.said).toMatch(/1 citation checked · <?\$0\.\d\d/);
  expect(asked()[0]?.instruction).toBe('Answer this question:\nWhere is the mean?');
  expect(existsSync(join(root, '.git', 'fix-issue'))).toBe(false);

  const empty = await fixIssue(['ask', ' ', '--json'], { cwd: root, env });
  expect([empty.code, empty.json().answer, empty.json().error.message]).toEqual([2, null, 'There is no question.']);
});

test('with nobody there a question exits with 3, and `--answer` holds in later runs but approves nothing', async () => {
  const { root, env, run, asked } = await localProject({ implement: commitsAndAsks }, ASKS_SCRIPTS);
  const paused = await run(['--approve', '--json'], { input: null });
  expect([paused.code, paused.json().error.code], paused.said).toEqual([3, 'question']);
  expect(paused.json().question).toEqual({ ...QUESTION, role: 'implementer' });
  expect(paused.json().error.mend).toContain('Run again with `--answer 2`');

  const answered = await run(['--answer', '1', '--json']);
  expect([answered.code, answered.json().error.reason], answered.said).toEqual([1, 'gate']);
  const finished = await run(['--approve']);
  expect(finished.code, finished.said).toBe(0);
  expect(asked('implement').at(-1)?.instruction).toContain('with option 1');

  const about = await fixIssue(['ask', '1', 'Why so?', '--local'], { cwd: root, env });
  expect(about.code, about.said).toBe(0);
  expect(asked('ask')[0]?.briefing).toMatch(/<plan.*They chose: It throws.*<diff>.*values\.length;/s);
});

test('a terminal prompts until the answer is an option or words, and then shows the plan', async () => {
  const { run, asked } = await localProject(
    { plan: ({ conversation }) => (conversation ? undefined : ASK_MAINTAINER) },
    ASKS_SCRIPTS,
  );
  const ran = await run([], { input: '\n9\nReturn zero\nn\n' });
  expect(ran.said).toMatch(/The planner has a question.*(Answer with a number from 1 to 2.*){3}rejected/s);
  expect(asked('plan')[1]?.instruction).toContain('Return zero');
});

test("on GitLab a question is asked and answered, and a reader's `ask` about the merge request posts nothing", async () => {
  const scene = await setGitLabScene({ config: { review: 'none' }, script: { implement: commitsAndAsks } });
  const { gitlab } = scene;
  expect((await scene.run()).stop?.code).toBe('question');
  expect(gitlab.commentsOn('#1').at(-1)?.body).toContain('Run `fix-issue run 1 --answer 2` to take');
  await scene.run({ verb: 'answer', words: 'Return zero', approve: false });
  expect((await scene.run()).conclusion?.outcome, scene.status()).toBe('ready');
  expect(scene.asked('implement').at(-1)?.instruction).toContain('Return zero');

  const { env, asked } = await scriptedModels();
  const before = gitlab.requests.length;
  const site = { GITLAB_HOST: gitlab.host, GITLAB_TOKEN: gitlab.token('reporter') };
  const ran = await fixIssue(['ask', `${gitlab.path}!1`, 'Why so?', '--json'], { env: { ...env, ...site } });
  expect(ran.code, ran.said).toBe(0);
  const { head } = scene.ledger().work;
  expect(ran.json().citations).toMatchObject([{ url: `${gitlab.url}/-/blob/${head}/mean.js?plain=1#L1` }]);
  expect(asked()[0]?.briefing).toMatch(/<plan.*<diff>.*values\.length;/s);
  expect(gitlab.requests.slice(before).filter(({ write }) => write)).toEqual([]);
});
