import { expect, test } from 'vitest';
import { setScene } from '../support/scene/index.ts';
import { BRANCH, FIXED, finding, ruling, submit } from '../support/scene/project.ts';
import { checkoutAt } from '../unit/workspace/clone.ts';
import { fixIssue, KEY } from './terminal.ts';

async function onGitHub() {
  const scene = await setScene({ config: { review: 'correctness' } });
  const { github, models } = scene;
  const { path, token } = github.clone({ user: 'maintainer' });
  const { GITHUB_API_URL, GITHUB_SERVER_URL } = github.env;
  const env = {
    GITHUB_API_URL,
    GITHUB_SERVER_URL,
    GH_TOKEN: token,
    ANTHROPIC_API_KEY: KEY,
    ANTHROPIC_BASE_URL: models.url,
  };
  return { ...scene, env, clone: checkoutAt(path) };
}

test('a number, in a clone that is behind, becomes a ready pull request; its URL then finds nothing to do', async () => {
  const { github, clone, env, asked } = await onGitHub();
  github.commit('main', { 'NEWS.md': 'Newer than the clone.\n' });
  const before = [clone.state(), clone.git('for-each-ref')];
  const ran = await fixIssue(['run', '1', '--json'], { cwd: clone.root, env, input: 'y\n' });
  expect(ran.code, ran.said).toBe(0);
  expect(ran.json()).toMatchObject({
    outcome: 'ready',
    branch: BRANCH,
    pullRequest: `${github.serverUrl}/octo/demo/pull/2`,
  });
  expect(github.readFile('mean.js', BRANCH)).toBe(FIXED);
  expect(github.log(`main..${BRANCH}`)).toHaveLength(1);
  expect(ran.said).not.toContain(env.GH_TOKEN);
  expect([clone.state(), clone.git('for-each-ref')]).toEqual(before);

  const paid = asked().length;
  const again = await fixIssue(['run', ran.json().pullRequest], { env });
  expect(again.code, again.said).toBe(0);
  expect(asked()).toHaveLength(paid);
});

test('a reply to a finding gets a ruling that `review` shows, and that `run` posts as the maintainer, once', async () => {
  const { github, clone, env, asked, script } = await onGitHub();
  const at = { cwd: clone.root, env };
  script.correctness = ({ conversation }) => submit({ findings: conversation === 0 ? [finding()] : [] });
  script.triage = () => submit({ rulings: [ruling('correctness-1.1')] });
  github.commit('topic', { 'mean.js': FIXED });
  github.openPull({ head: 'topic', user: 'maintainer' });
  await fixIssue(['run', '2'], at);
  const [{ id, comments }] = github.threads;
  github.replyInThread(id, 'It is never empty.', { user: 'maintainer' });

  script.reply = [submit({ verdict: 'WITHDRAWN', answer: 'The caller checks the length.' })];
  const shown = await fixIssue(['review', '2', '--json'], at);
  expect(shown.json(), shown.said).toMatchObject({ clean: true, answers: [{ outcome: 'withdrawn' }] });
  expect(comments).toHaveLength(2);

  script.reply = undefined;
  const ran = await fixIssue(['run', '2'], at);
  expect(ran.said).toContain('The finding stands.');
  expect(comments.slice(2)).toMatchObject([{ user: 'maintainer', body: expect.stringContaining('stands') }]);
  expect([asked('reply').length, github.pushes]).toEqual([2, []]);
});

test('owner/repo#N works from outside any clone', async () => {
  const { github, env } = await onGitHub();
  const ran = await fixIssue(['run', 'octo/demo#1', '--approve'], { env });
  expect(ran.code, ran.said).toBe(0);
  expect(ran.said).toContain(`${github.serverUrl}/octo/demo/pull/2`);
  expect(github.readFile('mean.js', BRANCH)).toBe(FIXED);
});

test('an unknown issue or repository, or an unusable token, gives one message and writes nothing', async () => {
  const { github, clone, env, asked } = await onGitHub();
  const mistakes = [
    ['99', {}, /99.*Check/],
    ['octo/absent#1', {}, /octo\/absent.*Check/],
    ['1', { GH_TOKEN: '' }, /needs a token\. Set GH_TOKEN/],
    ['1', { GH_TOKEN: 'not-a-token' }, /token.*GH_TOKEN/],
    ['1', { GH_TOKEN: github.userToken('stranger') }, /stranger does not have write access/],
  ] as const;
  for (const [issue, more, message] of mistakes) {
    const { code, stderr } = await fixIssue(['run', issue], { cwd: clone.root, env: { ...env, ...more } });
    expect.soft(stderr).toMatch(/^fix-issue: .*\n$/);
    expect.soft(stderr).toMatch(message);
    expect.soft(code).toBe(2);
  }
  expect([github.comments, asked()]).toEqual([[], []]);
});
