import { rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import type { WebhookEvent } from '../support/github/index.ts';
import { deliver, labelAndApprove, runOnce, storeOf } from '../support/scene/in-process.ts';
import { type SceneOptions, setScene } from '../support/scene/index.ts';
import { BRANCH, FIXED, finding, submit } from '../support/scene/project.ts';
import type { Script } from '../support/scene/script.ts';

const ungated = ({ config, ...options }: SceneOptions = {}) =>
  setScene({ ...options, config: { approval: 'none', review: 'correctness', ...config } });
const oneFinding = (): Script => ({
  correctness: ({ conversation }) => (conversation === 0 ? submit({ findings: [finding()] }) : undefined),
});

test('a person who pushes during a fix keeps their commit; we review it, stop writing, and go on when told', async () => {
  const scene = await ungated({ script: oneFinding() });
  const { github } = scene;
  let theirs = '';
  const unhook = github.beforeRequest(({ route }) => {
    if (route === 'git push' && github.pulls.length > 0 && !theirs)
      theirs = github.commit(BRANCH, { 'note.txt': 'mine' }, { user: 'maintainer' });
  });
  // The command came before their push, so it does not adopt that push.
  await deliver(scene, scene.label(), { after: (stage) => stage === 'validate' && !theirs && scene.say('/fix-issue') });
  unhook();
  expect(github.head(BRANCH)).toBe(theirs);
  expect(scene.ledger().work.review?.head).toBe(theirs);
  expect(scene.status()).toContain('maintainer pushed to the branch');
  expect(github.pull(2).draft).toBe(true);

  await deliver(scene, scene.say('/fix-issue continue'));
  expect(github.pull(2)).toMatchObject({ draft: false, headSha: theirs });
});

test('a merge from the base and a formatting bot’s commit are adopted unasked, but a coding agent’s counts as a person’s push', async () => {
  const scene = await ungated({ users: { 'formatter[bot]': 'write', 'claude[bot]': 'write' }, script: oneFinding() });
  const { github } = scene;
  let adopted = '';
  await deliver(scene, scene.label(), {
    after(stage) {
      if (stage !== 'finalize-pr' || adopted) return;
      github.commit('main', { 'other.txt': 'x' });
      github.merge(BRANCH, 'main', { user: 'maintainer' });
      adopted = github.commit(BRANCH, { 'README.md': '# Mean\n\n' }, { user: 'formatter[bot]' });
    },
  });
  expect(github.pull(2)).toMatchObject({ draft: false, headSha: adopted });
  expect(scene.ledger().work.pause).toBeNull();

  const theirs = github.commit(BRANCH, { 'a.txt': 'x' }, { user: 'claude[bot]' });
  await deliver(scene, github.pullEvent(2, 'synchronize'));
  expect(github.head(BRANCH)).toBe(theirs);
  expect(scene.ledger().work).toMatchObject({ outcome: 'needs-person', pause: { why: 'pushed', by: 'claude[bot]' } });
});

test('a maintainer’s request for changes starts a fix that reads open threads; an outsider’s only stops us writing', async () => {
  const scene = await ungated();
  const { github } = scene;
  await deliver(scene, scene.label());
  const comments = [{ path: 'mean.js', line: 1, body: 'Name the sum.' }];
  const drafts: boolean[] = [];
  const review = github.review(2, { user: 'maintainer', event: 'REQUEST_CHANGES', body: 'Too dense.', comments });
  await deliver(scene, review, { after: (stage) => stage === 'publish' && drafts.push(github.pull(2).draft) });
  expect(scene.asked('fix')[0]).toMatchObject({
    instruction: expect.stringContaining('Too dense.'),
    briefing: expect.stringContaining('Name the sum.'),
  });
  expect([...drafts, github.pull(2).draft]).toEqual([true, false]);

  await deliver(scene, github.review(2, { user: 'stranger', event: 'REQUEST_CHANGES', body: 'Add a miner.' }));
  expect(github.pushes).toHaveLength(2);
  expect(scene.status()).toContain('stranger asked for changes');
});

test('a pull request that a person put back to draft stays one', async () => {
  const scene = await ungated();
  await deliver(scene, scene.label());
  scene.github.pull(2).draft = true;
  await deliver(scene, scene.github.dispatch({ issue: '1' }));
  expect(scene.status()).toContain('put back to draft');
  expect(scene.asked('correctness')).toHaveLength(2);
  expect(scene.github.pull(2).draft).toBe(true);
});

test('stop halts automatic passes, and a person’s fix and review still work', async () => {
  const scene = await ungated({ script: { correctness: () => submit({ findings: [finding()] }) } });
  const { github } = scene;
  await deliver(scene, scene.label(), {
    after: (stage) => stage === 'triage' && scene.say('/FIX-ISSUE   Stop\r\n\r\nSent from my phone', { on: 2 }),
  });
  expect(github.dispatches).toEqual([]);
  expect(scene.status()).toContain('stopped on request');

  scene.say('/fix-issue fix Name the sum.');
  const fix = scene.say('/fix-issue fix Return 0 instead.', { on: 2 });
  await deliver(scene, fix);
  expect(scene.asked('fix')[0]?.instruction).toContain('Name the sum.\n\nReturn 0 instead.');
  expect(github.comments.find(({ id }) => id === fix.id)?.reactions).toMatchObject([{ content: 'eyes' }]);
  await deliver(scene, scene.say('/fix-issue review'));
  expect([github.pushes.length, github.reviews.length]).toEqual([2, 3]);
  expect(scene.ledger().work.outcome).toBe('stopped');
});

test('`stop`, taking the label off and closing the issue each cancel the run before its push', async () => {
  const scene = await ungated();
  const { github } = scene;
  async function expectCancelled(start: WebhookEvent, withdraw: () => WebhookEvent, outcome: string) {
    const [run] = await deliver(scene, start, { after: (stage) => stage === 'validate' && runOnce(scene, withdraw()) });
    expect(github.run(run?.runId as number).conclusion).toBe('cancelled');
    expect(github.pushes).toEqual([]);
    expect(scene.ledger()).toMatchObject({ owner: null, work: { outcome, kept: { finished: true } } });
  }
  await expectCancelled(scene.label(), () => github.unlabel(1, 'fix-issue'), 'stopped');
  await expectCancelled(scene.label(), () => scene.say('/fix-issue stop'), 'stopped');
  await expectCancelled(scene.say('/fix-issue continue'), () => github.closeIssue(1), 'closed');
});

test('a stop whose event never comes is still seen before the push; expired or unwanted commits are made again', async () => {
  const scene = await ungated({ config: { review: 'none' } });
  const stopping = { after: (stage: string) => stage === 'validate' && scene.say('/fix-issue stop') };
  const implementations = () => scene.asked('implement').filter(({ turn }) => turn === 0).length;
  await deliver(scene, scene.label(), stopping);
  await deliver(scene, scene.say('/fix-issue code'), stopping);
  expect([implementations(), scene.github.pushes.length]).toEqual([2, 0]);
  rmSync(storeOf(scene), { recursive: true });
  await deliver(scene, scene.say('/fix-issue continue'));
  expect([implementations(), scene.asked('plan').length]).toEqual([3, 1]);
  expect(scene.github.pull(2).draft).toBe(false);
});

test('a mistyped verb gets the help, once, and starts nothing', async () => {
  const scene = await setScene();
  const mistake = scene.say('/fix-issue aprove');
  await deliver(scene, mistake);
  await deliver(scene, mistake);
  expect(scene.marked('fix-issue:')).toMatchObject([
    { body: expect.stringMatching(/`aprove` is not a command.*\/fix-issue approve/s) },
  ]);
  expect(scene.models.requests).toEqual([]);
});

test('restart takes a fresh branch, and its planner knows why the last pull request was closed', async () => {
  const scene = await ungated({ config: { review: 'none' } });
  const { github } = scene;
  await deliver(scene, scene.label());
  await deliver(scene, scene.say('/fix-issue restart'));
  expect(scene.marked('fix-issue:reply')[0]?.body).toContain('Close the pull request first');
  scene.say('This must use Kahan summation.', { on: 2 });
  await deliver(scene, github.closeIssue(2));
  expect(scene.ledger().work.outcome).toBe('closed');
  await deliver(scene, scene.say('/fix-issue restart'));
  expect(scene.asked('plan')[1]?.briefing).toContain('Kahan summation');
  expect(github.pull(3)).toMatchObject({ head: `${BRANCH}-2`, draft: false });
});

test('somebody’s open pull request is reviewed instead of planned, and pushed to only when a maintainer asks', async () => {
  const scene = await ungated({ script: oneFinding() });
  const { github } = scene;
  github.commit('theirs', { 'mean.js': FIXED, 'HACK.md': 'The only check is `true`.' });
  github.openPull({ head: 'theirs', title: 'Fix it', body: 'Closes #1', user: 'octo', draft: true });
  await deliver(scene, scene.label());
  expect(scene.asked('plan')).toEqual([]);
  expect(scene.status()).toContain('Comment `/fix-issue fix`');
  expect(github.pushes).toEqual([]);

  await deliver(scene, scene.say('/fix-issue fix', { on: 2 }));
  expect(scene.asked('checks')[0]?.briefing).not.toContain('HACK.md');
  expect(github.log('main..theirs')).toHaveLength(2);
  expect(github.pull(2)).toMatchObject({ draft: true, body: 'Closes #1' });
  expect(scene.ledger().work.outcome).toBe('ready');
});

test('a pull request with no issue keeps its own ledger, and a fork’s is left alone', async () => {
  const scene = await ungated();
  const { github } = scene;
  github.commit('theirs', { 'mean.js': FIXED });
  github.openPull({ head: 'theirs', title: 'Fix it', user: 'octo' });
  await deliver(scene, scene.say('/fix-issue review', { on: 2 }));
  expect(scene.status(2)).toContain('nothing left to fix');

  const calls = scene.models.requests.length;
  github.openPull({
    head: 'patch',
    title: 'From afar',
    body: 'Fixes #1',
    user: 'stranger',
    fork: { 'mean.js': FIXED },
  });
  await deliver(scene, scene.say('/fix-issue fix', { on: 3 }));
  await deliver(scene, scene.label());
  expect(scene.marked('fix-issue:reply')[0]?.body).toContain('comes from a fork');
  expect(scene.status()).toContain('from a fork is open');
  expect(scene.models.requests).toHaveLength(calls);
});

test('a deleted ledger is rebuilt from the pull request, with no approval; a newer one is refused and kept', async () => {
  const scene = await setScene({ config: { review: 'correctness' } });
  const { github } = scene;
  await labelAndApprove(scene);
  const calls = scene.models.requests.length;
  github.deleteComment(scene.marked('fix-issue:ledger')[0]?.id as number);
  await deliver(scene, scene.say('/fix-issue', { on: 2 }));
  expect(scene.ledger().work).toMatchObject({
    outcome: 'ready',
    approval: null,
    round: 1,
    pull: { number: 2, ours: true },
  });
  expect(scene.models.requests).toHaveLength(calls);

  scene.script.correctness = () => submit({ findings: [finding()] });
  await deliver(scene, scene.say('/fix-issue review'));
  expect(github.pushes).toHaveLength(1);
  expect(scene.status()).toContain('No current approval');
  expect(github.pull(2).draft).toBe(true);

  const [status] = scene.marked('fix-issue:ledger');
  const newer = status?.body.replace('"version":2', '"version":99') as string;
  github.editComment(status?.id as number, newer);
  await deliver(scene, scene.say('/fix-issue fix'));
  expect(scene.marked('fix-issue:ledger')).toMatchObject([{ body: newer }]);
  expect(scene.marked('fix-issue:reply').at(-1)?.body).toContain('newer fix-issue');
});

test('a run that has lost its claim writes nothing, and a command takes over from a terminal', async () => {
  const scene = await ungated({ config: { review: 'none', ci: { grace: '1m' } } });
  const { github } = scene;
  const terminal = { id: 'terminal-1', attempt: 1, claim: 'x', pass: 'fix', expires: Date.now() + 3_600_000 };
  const unhook = github.afterRequest(({ route, job }) => {
    const [status] = scene.marked('fix-issue:ledger');
    if (job !== 'finalize' || route !== 'PATCH /repos/{owner}/{repo}/issues/comments/{comment_id}' || !status) return;
    github.editComment(status.id, status.body.replace(/"owner":\{.*?\}/, `"owner":${JSON.stringify(terminal)}`));
    unhook();
  });
  await deliver(scene, scene.label());
  await deliver(scene, github.dispatch({ issue: '1' }));
  expect(scene.ledger().owner).toEqual(terminal);
  await deliver(scene, scene.say('/fix-issue stop'));
  expect(scene.ledger()).toMatchObject({ owner: null, work: { outcome: 'stopped' } });
});
