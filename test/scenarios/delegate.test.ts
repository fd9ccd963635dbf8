import { expect, test } from 'vitest';
import { delegatedScene, plannedScene } from '../support/scene/delegated.ts';
import { example, GREEN } from '../support/scene/index.ts';
import { FIXED, ruling, submit } from '../support/scene/project.ts';
import { findingIds } from '../support/scene/script.ts';

const FIXED_FILES = { 'mean.js': `${FIXED}// fixed\n` };
const DEAD = { status: 403, message: 'The runner is gone' };

test('what is missing is reported, the approval is kept, and a crash after assigning assigns nothing again', async () => {
  const scene = await plannedScene({ files: { '.github/fix-issue/notes.md': '- A note.\n' } });
  const { github, send, say } = scene;
  expect(await send(say('/fix-issue approve delegate', { user: 'stranger' }))).toEqual([]);
  await send(say('/fix-issue approve delegate, and keep the name'), { delegator: undefined });
  expect(scene.status()).toMatch(/there is none.*`delegate-token`.*`\/fix-issue code`/s);

  github.settings.copilot = false;
  await send(say('/fix-issue continue'));
  expect(scene.status()).toContain('does not let octo assign issues to Copilot');
  github.settings.copilot = true;
  github.issue(1).copilotAssigned = true;
  await send(say('/fix-issue continue'));
  expect(scene.status()).toContain('assigned to this issue already');
  github.issue(1).copilotAssigned = false;
  expect(github.assignments).toEqual([]);

  const revive = github.beforeRequest(() => (github.assignments.length > 0 ? DEAD : undefined));
  await send(say('/fix-issue continue'));
  revive();
  expect(scene.ledger().work.delegation?.assigned).toBe(false);
  expect(await send(say('/fix-issue continue'))).toEqual(['delegate']);
  expect(scene.ledger().work.outcome).toBe('delegated');
  expect(github.assignments).toMatchObject([{ issue: 1, by: 'octo', base: 'main' }]);
  expect(github.assignments[0]?.instructions).toMatch(
    /Drop the minus one.*node test.js.*outranks the plan:\nkeep the name.*<notes.*A note\./s,
  );
  expect([scene.asked('implement'), github.pushes]).toEqual([[], []]);
});

test('an approval that was edited delegates nothing, a lost reply assigns once, and `code` takes the plan back', async () => {
  const scene = await plannedScene();
  const { github, send, say } = scene;
  const approval = say('/fix-issue approve delegate');
  await send(approval, {
    after: (stage) => stage === 'route' && github.editComment(approval.id, '/fix-issue approve'),
  });
  expect([github.assignments, scene.ledger().work.approval]).toEqual([[], null]);

  github.afterRequest(({ route }) => (route.includes('addAssignees') ? { status: 502 } : undefined));
  await send(say('/fix-issue approve delegate'));
  expect([github.assignments.length, scene.ledger().work.outcome]).toEqual([1, 'delegated']);
  scene.script.correctness = undefined;
  expect(await send(say('/fix-issue code'))).toEqual(['first']);
  expect(scene.ledger().work).toMatchObject({ outcome: 'ready', pull: { ours: true } });
});

test("only Copilot's new pull request for this issue is adopted, and only once Copilot has finished with a change", async () => {
  const scene = await plannedScene({ users: { 'copilot[bot]': 'none' } });
  const { github, send, say } = scene;
  const { copilot } = github;
  copilot.begin(1, 'copilot/earlier');
  await send(say('/fix-issue approve delegate'));
  github.openPull({ user: 'stranger', head: 'copilot/fix-1', body: 'Fixes #1', fork: FIXED_FILES });
  github.commit('copilot/imitation', FIXED_FILES);
  github.openPull({ user: 'copilot[bot]', head: 'copilot/imitation', body: 'Fixes #1' });
  await send(copilot.finish(copilot.begin(github.openIssue({ title: 'Another' }).number)));
  await send(say('/fix-issue continue'));
  expect(scene.ledger().work).toMatchObject({ outcome: 'delegated', pull: null });

  const pull = copilot.begin(1);
  expect(await send(github.workflowRunEvent(github.ciRun('copilot/fix-1')?.id as number))).toEqual([]);
  expect(scene.ledger().work).toMatchObject({ outcome: 'delegated', pull: { number: pull, ours: false } });
  expect(await send(copilot.finish(pull))).toEqual([]);
  expect(scene.status()).toContain('finished without changing anything');

  copilot.resume(pull);
  copilot.push(pull, FIXED_FILES);
  copilot.fail(pull);
  expect(await send(say('/fix-issue continue'))).toEqual([]);
  expect(scene.status()).toContain('ended in an error');
  expect(await send(say('/fix-issue review', { on: pull }))).toEqual(['review']);
  expect(scene.verdicts()).toMatchObject([{ state: 'APPROVED' }]);
});

test('no runner waits for held CI, red CI goes to Copilot once, and approval waits for green', async () => {
  // No trigger for Copilot's branches, so that a job would wait if it were our own pull request.
  const scene = await delegatedScene({ caller: example('fix-issue.yml'), config: { ci: { wait: '30m' } } });
  const { github, send, say } = scene;
  const { copilot } = github;
  const pull = copilot.begin(1);
  github.setCi('held');
  const head = copilot.push(pull, FIXED_FILES);
  const before = Date.now();
  await send(copilot.finish(pull));
  expect(Date.now() - before).toBeLessThan(10 * 60_000);
  expect(scene.status()).toContain("GitHub holds CI on Copilot's pull requests");
  expect(scene.verdicts()).toEqual([]);

  const red = [{ name: 'test', conclusion: 'failure', log: 'AssertionError: 4 == 2' }];
  github.setCi(red);
  github.updateCi(head, red);
  const revive = github.beforeRequest(() => (scene.verdicts().length > 0 ? DEAD : undefined));
  await send(say('/fix-issue continue'));
  revive();
  await send(say('/fix-issue continue'));
  expect(scene.verdicts()).toMatchObject([{ state: 'CHANGES_REQUESTED', user: 'octo', commit: head }]);
  expect(scene.verdicts()[0]?.body).toMatch(/\n@copilot .*CI fails.*AssertionError: 4 == 2/s);
  expect(scene.ledger().work).toMatchObject({ outcome: 'delegated', counts: { pushes: 1 } });

  copilot.resume(pull);
  github.setCi(GREEN);
  const next = copilot.push(pull, { 'mean.js': `${FIXED}// fixed again\n` });
  // The token's owner requests changes in a review of their own, which our approval must not override.
  github.review(pull, { user: 'octo', event: 'REQUEST_CHANGES', body: 'Not like this.' });
  await send(copilot.finish(pull));
  expect(scene.status()).toContain('octo has asked for changes');
  expect(scene.verdicts()).toHaveLength(2);

  github.review(pull, { user: 'octo', event: 'APPROVE' });
  await send(say('/fix-issue continue'));
  expect(scene.verdicts().slice(3)).toMatchObject([{ state: 'APPROVED', user: 'octo', commit: next }]);
  expect([github.pushes, github.pull(pull).draft]).toEqual([[], true]);
});

test('rounds are capped, and only a maintainer who asks gets a push from us', async () => {
  const scene = await delegatedScene({ config: { caps: { rounds: 2 } } });
  const { github, send, say } = scene;
  const { copilot } = github;
  const pull = copilot.begin(1);
  copilot.push(pull, { 'mean.js': FIXED });
  await send(copilot.finish(pull));
  copilot.resume(pull);
  await send(copilot.finish(pull));
  expect(scene.status()).toContain('finished without changing anything');
  await send(say('/fix-issue continue'));
  expect(scene.verdicts().map(({ state }) => state)).toEqual(['CHANGES_REQUESTED', 'CHANGES_REQUESTED']);

  scene.script.triage = (asked) => submit({ rulings: findingIds(asked).map((id) => ruling(id)) });
  copilot.resume(pull);
  copilot.push(pull, { 'mean.js': `${FIXED}// tried\n` });
  await send(copilot.finish(pull));
  expect(scene.status()).toContain('Must-fix findings remain after 2 review rounds');
  expect([scene.verdicts().length, github.pushes]).toEqual([2, []]);

  scene.script.triage = undefined;
  expect(await send(say('/fix-issue fix', { on: pull }))).toEqual(['fix']);
  expect([github.pushes.length, scene.verdicts().at(-1)?.state], scene.status()).toEqual([1, 'APPROVED']);
});

test('our approval stands while the target moves on, is dismissed for another head or base, and returns only on CI that ran against it', async () => {
  const scene = await delegatedScene();
  const { github, send, say } = scene;
  const { copilot } = github;
  const states = () => scene.verdicts().map(({ state }) => state);
  const pull = copilot.begin(1);
  copilot.push(pull, FIXED_FILES);
  await send(copilot.finish(pull));
  github.review(pull, { user: 'octo', event: 'APPROVE', body: 'Fine by me too.' });
  github.commit('release', { 'release.txt': 'x' });
  github.commit('main', { 'other.txt': 'x' });
  await send(say('/fix-issue continue'));
  expect(states()).toEqual(['APPROVED', 'APPROVED']);

  copilot.resume(pull);
  copilot.push(pull, { 'mean.js': `${FIXED}// fixed again\n` });
  await send(github.pullEvent(pull, 'synchronize'));
  expect(states()).toEqual(['DISMISSED', 'APPROVED']);
  await send(copilot.finish(pull));
  expect(states()).toEqual(['DISMISSED', 'APPROVED', 'APPROVED']);

  const refused = { status: 403, message: 'Not allowed to dismiss reviews' };
  const allow = github.beforeRequest(({ route }) => (route.endsWith('/dismissals') ? refused : undefined));
  expect(await send(github.retarget(pull, 'release'))).toEqual(['review']);
  expect(scene.status()).toContain('CI ran before the base changed. So it has no formal approval');
  expect(github.comments.filter(({ body }) => body.includes('Please dismiss it'))).toHaveLength(1);
  allow();
  await send(say('/fix-issue continue'));
  expect(states()).toEqual(['DISMISSED', 'APPROVED', 'DISMISSED']);

  copilot.resume(pull);
  const head = copilot.push(pull, { 'note.txt': '// fixed\n' });
  await send(copilot.finish(pull));
  expect(scene.verdicts().slice(3)).toMatchObject([{ state: 'APPROVED', commit: head }]);
});

test.each([{ ci: 'none' }, { review: 'none' }])('with %j there is no formal approval', async (config) => {
  const scene = await delegatedScene({ config });
  const pull = scene.github.copilot.begin(1);
  scene.github.copilot.push(pull, FIXED_FILES);
  await scene.send(scene.github.copilot.finish(pull));
  expect([scene.ledger().work.outcome, scene.verdicts()]).toEqual(['ready', []]);
  expect(scene.status()).toContain('no formal approval');
});
