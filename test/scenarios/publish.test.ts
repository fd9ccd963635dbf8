import { expect, test } from 'vitest';
import { deliver, labelAndApprove } from '../support/scene/in-process.ts';
import { setScene } from '../support/scene/index.ts';
import { BRANCH, commit, done, FIXED, PLAN, submit } from '../support/scene/project.ts';

const LIGHT = { approval: 'none', review: 'none', ci: 'none' };

test('an odd default branch that moves while approval is pending, and a title with no Latin letter', async () => {
  const defaultBranch = 'feat(x)/#1+a,b@c';
  const scene = await setScene({ defaultBranch, issue: { title: '修复登录' } });
  const { github } = scene;
  await deliver(scene, scene.label());
  const moved = github.commit(defaultBranch, { 'a.txt': 'a' });
  await deliver(scene, scene.say('/fix-issue approve'), {
    after: (stage) => stage === 'implement' && github.commit(defaultBranch, { 'b.txt': 'b' }),
  });
  expect(github.pull(2)).toMatchObject({ draft: false, base: defaultBranch, head: 'fix/1-issue' });
  expect(github.log(`${moved}..fix/1-issue`)).toMatchObject([{ parents: [moved] }]);
});

test('a branch named `fix` leads to a name that still wakes us, and a branch or a fork with that name is not taken for ours', async () => {
  const scene = await setScene({ config: LIGHT });
  const { github } = scene;
  const name = 'diagnose/fix-1-the-mean-is-too-high';
  const theirs = ['fix', name].map((branch) => github.commit(branch, { 'mine.txt': 'mine' }));
  github.openPull({ head: `${name}-2`, title: 'Unrelated', user: 'stranger', fork: { 'x.txt': 'x' } });
  await deliver(scene, scene.label());
  expect([github.head('fix'), github.head(name)]).toEqual(theirs);
  expect(github.pull(3)).toMatchObject({ head: `${name}-2`, headOwner: 'octo', draft: false });
});

test('the body follows the one template, ticks nothing, and lists only what ran; model output stays text', async () => {
  const template =
    '## What\n\n<!-- Describe it -->\n\nI license this under MIT.\n\n## How was it tested?\n\nTell us.\n\n## Checklist\n\n- [ ] I signed the CLA\n';
  const scene = await setScene({
    config: { ...LIGHT, patterns: { title: '{type}: {title} (#{number})', branch: 'bot/{type}/{number}' } },
    files: { '.github/PULL_REQUEST_TEMPLATE.md': template },
    script: {
      plan: [submit({ ...PLAN, ciOnly: ['The Windows build'] })],
      implement: [
        commit({ 'mean.js': FIXED, 'extra.js': '' }),
        done({
          templateAnswers: [
            { heading: 'What', text: 'Ask @octo. Closes #7. ![x](https://example.com/x.png)' },
            { heading: 'How was it tested?', text: 'I ran the whole browser suite.' },
          ],
        }),
      ],
    },
  });
  await deliver(scene, scene.label());
  const { title, head, body } = scene.github.pull(2);
  expect({ title, head }).toEqual({ title: 'fix: Fix the mean (#1)', head: 'bot/fix/1' });
  expect(body).toMatch(
    /Fixes #1\n\n<!-- \/fix-issue:links -->\n\n## What\n\nAsk .*## How was it tested\?.*\| test \| `node test.js` \| ✅ passed \|.*## Checklist\n\n- \[ \] I signed/s,
  );
  expect(body).toMatch(/## What\n\nAsk [^\n]+\n\nI license this under MIT\.\n\n## How was it tested\?\n\nTell us\.\n/);
  expect(body).toMatch(/The Windows build \| +\| pending CI/);
  expect(body).toContain('did not name them: `extra.js`');
  expect(body).not.toMatch(/browser suite|@octo|Closes #7|!\[x\]/);
});

test('where Actions may not open pull requests, the branch is kept and continue picks it up', async () => {
  const scene = await setScene({ settings: { actionsCanCreatePulls: false } });
  const { github } = scene;
  await labelAndApprove(scene);
  expect(scene.status()).toContain('Allow GitHub Actions to create and approve pull requests');
  expect(scene.status()).toContain(`/compare/main...${BRANCH}`);
  const [head, calls] = [github.head(BRANCH), scene.asked('implement').length];

  github.settings.actionsCanCreatePulls = true;
  await deliver(scene, scene.say('/fix-issue continue'));
  expect(github.pull(2)).toMatchObject({ draft: false, headSha: head });
  expect(scene.asked('implement')).toHaveLength(calls);
});

test('off the default branch, the issue is told once when the pull request merges', async () => {
  const scene = await setScene({ config: LIGHT });
  const { github } = scene;
  github.commit('release/1.x', { 'version.txt': '1' });
  await deliver(scene, scene.say('/fix-issue base=release/1.x'));
  expect(github.pull(2).base).toBe('release/1.x');
  const merged = github.mergePull(2);
  await deliver(scene, merged);
  await deliver(scene, merged);
  expect(scene.marked('fix-issue:merged')).toMatchObject([
    { issue: 1, body: expect.stringContaining('`release/1.x`') },
  ]);
  expect(scene.status()).toContain('fix-issue: merged');
});

test('a branch that was pushed without a pull request is built on after new instructions, and a new plan gets its own', async () => {
  const scene = await setScene({ config: { review: 'none' }, settings: { actionsCanCreatePulls: false } });
  const { github } = scene;
  await labelAndApprove(scene);
  scene.script.implement = [commit({ 'README.md': '# The mean\n' }), done()];
  await deliver(scene, scene.say('/fix-issue approve and retitle the README'));
  expect(github.log(`main..${BRANCH}`)).toHaveLength(2);

  github.settings.actionsCanCreatePulls = true;
  scene.script.implement = [done()];
  await deliver(scene, scene.say('/fix-issue plan Only the README.'));
  await deliver(scene, scene.say('/fix-issue approve'));
  expect(github.pulls).toMatchObject([{ head: `${BRANCH}-2`, draft: false }]);
  expect(github.log(`main..${BRANCH}-2`)).toHaveLength(2);
});

test('a pull request that comes up ready is made a draft', async () => {
  const scene = await setScene({ config: { approval: 'none', review: 'none' } });
  scene.github.setCi('none');
  scene.github.beforeRequest(({ route, body }) => {
    if (route === 'POST /repos/{owner}/{repo}/pulls') body.draft = false;
  });
  await deliver(scene, scene.label());
  expect(scene.github.requests.filter(({ route }) => route.includes('convertPullRequestToDraft'))).toHaveLength(1);
  expect(scene.github.pull(2).draft).toBe(true);
});
