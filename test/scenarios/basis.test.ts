// Checks, proof, review and "ready" belong to one head, target branch and merge base.

import { rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { checkReview } from '../../src/features/review-only/check.ts';
import { deliver, runOnce, servicesFor, storeOf } from '../support/scene/in-process.ts';
import { type Scene, type SceneOptions, setScene } from '../support/scene/index.ts';
import { BRANCH, BUGGY, commit, doneWithProof, FILES, FIXED, PROVEN_FIX } from '../support/scene/project.ts';
import { reviewScene } from '../support/scene/reviewing.ts';

const BOT = { user: 'formatter[bot]' };
const EARNED = { outcome: 'ready', draft: false, labels: ['ready-for-merge'], proven: true, provenInStatus: true };
const OFF = { outcome: 'needs-person', draft: true, labels: [], proven: false, provenInStatus: false };

function claimsOf(scene: Scene) {
  const { draft, labels, body } = scene.github.pull(2);
  const { outcome } = scene.ledger().work;
  return {
    outcome,
    draft,
    labels: [...labels],
    proven: body.includes('**Proven'),
    provenInStatus: scene.status().includes('✅ Proof'),
  };
}

async function readyScene({ config, ...options }: SceneOptions = {}) {
  const scene = await setScene({
    users: { [BOT.user]: 'write' },
    script: { implement: PROVEN_FIX },
    ...options,
    config: { approval: 'none', review: 'correctness', ...config },
  });
  scene.github.commit('main', { 'older.js': 'exports.older = true;\n' });
  scene.github.commit('main', { 'unreleased.js': 'exports.unreleased = true;\n' });
  await deliver(scene, scene.label());
  expect(claimsOf(scene)).toEqual(EARNED);
  return scene;
}

const pushEvent = ({ github }: Scene) => github.pullEvent(2, 'synchronize');
const anyEvent = ({ github }: Scene) => github.dispatch({ issue: '1' });
const passesOf = (runs) => runs.map(({ results }) => results.route?.value?.route?.pass).filter(Boolean);
const loseLedger = (scene: Scene) => scene.github.deleteComment(scene.marked('fix-issue:ledger')[0]?.id as number);

test('new commits on the target and an edit of the text change nothing, but a push does, even once the work is stopped', async () => {
  const scene = await readyScene();
  const { github } = scene;
  const { body } = github.pull(2);
  const base = github.commit('main', { 'other.txt': 'x' });
  expect(passesOf(await deliver(scene, anyEvent(scene)))).toEqual([]);
  expect(claimsOf(scene)).toEqual(EARNED);
  await runOnce(scene, github.pullEvent(2, 'edited'));
  expect([claimsOf(scene), github.pull(2).body]).toEqual([EARNED, body]);

  // "Update branch" is proven again on the new base, even after the snapshot has expired.
  rmSync(storeOf(scene), { recursive: true });
  const head = github.merge(BRANCH, 'main', { user: 'maintainer' });
  await deliver(scene, pushEvent(scene));
  expect(claimsOf(scene)).toEqual(EARNED);
  expect(scene.ledger().work.validation).toMatchObject({ head, mergeBase: base });
  expect(github.pull(2).body).toContain(head.slice(0, 7));

  // Work that was stopped loses its checks, proof and review too, and runs nothing.
  await deliver(scene, scene.say('/fix-issue stop'));
  expect(claimsOf(scene)).toMatchObject({ draft: false, proven: true, provenInStatus: true });
  github.commit(BRANCH, { 'mean.js': BUGGY }, BOT);
  expect(passesOf(await deliver(scene, pushEvent(scene)))).toEqual(['wake-up']);
  expect(claimsOf(scene)).toEqual({ ...OFF, outcome: 'stopped' });
});

test('on another or a rewritten base, ready is regained with no push and only a review paid for, unless it has the fix', async () => {
  const scene = await readyScene();
  const { github } = scene;
  github.reset('release', github.log()[1].sha);
  const calls = scene.asked().length;
  const meanwhile: object[] = [];
  const runs = await deliver(scene, github.retarget(2, 'release'), {
    after: (stage) => stage === 'validate' && meanwhile.push(claimsOf(scene)),
  });
  expect(meanwhile).toEqual([{ ...OFF, outcome: 'continuing' }]);
  expect(passesOf(runs)).toEqual(['wake-up', 'recheck', 'review']);
  expect(scene.asked().slice(calls)).toMatchObject([
    { kind: 'correctness', briefing: expect.stringContaining('exports.unreleased') },
  ]);
  expect(claimsOf(scene)).toEqual(EARNED);
  expect(github.pushes).toHaveLength(1);
  expect(github.pull(2).body).toContain('did not name them: `unreleased.js`');
  expect(github.pull(2).body).not.toContain('Not checked');
  expect(scene.status()).toContain('it ran before the base changed');

  // A base that is rewritten starts no run, and counts at the next.
  github.reset('release', github.log()[2].sha);
  expect(passesOf(await deliver(scene, anyEvent(scene)))).toEqual(['wake-up', 'recheck', 'review']);
  expect(scene.asked('correctness').map(({ briefing }) => briefing.includes('exports.older'))).toEqual([
    false,
    false,
    true,
  ]);
  expect(claimsOf(scene)).toEqual(EARNED);

  github.commit('release', { 'mean.js': FIXED });
  github.merge(BRANCH, 'release', { user: 'maintainer' });
  await deliver(scene, pushEvent(scene));
  expect(claimsOf(scene)).toEqual(OFF);
  expect(scene.status()).toContain('passes without the fix');
});

test('a bot’s commit that undoes the fix voids checks, proof and review, also during a recheck; a requested fix restores them', async () => {
  const scene = await readyScene();
  const { github } = scene;
  const calls = scene.asked().length;
  github.commit(BRANCH, { 'mean.js': BUGGY }, BOT);
  await deliver(scene, pushEvent(scene));
  expect(claimsOf(scene)).toEqual(OFF);
  expect(github.pull(2).body).toMatch(/^(<!--.*-->\s+)+> \[!WARNING\]\n> \*\*This change fails its checks/);
  expect([scene.asked().length, github.pushes.length]).toEqual([calls, 1]);
  expect(passesOf(await deliver(scene, anyEvent(scene)))).toEqual([]);
  expect(passesOf(await deliver(scene, scene.say('/fix-issue continue')))).toEqual(['recheck']);

  scene.script.fix = [[...commit({ 'mean.js': FIXED }), ...doneWithProof()]];
  await deliver(scene, scene.say('/fix-issue fix'));
  expect(scene.asked('fix')[0]?.briefing).toContain('4 == 2');
  expect(claimsOf(scene)).toEqual(EARNED);
  expect(github.pull(2).body).not.toContain('WARNING');

  // A push during a recheck gets a recheck of its own.
  github.commit(BRANCH, { 'README.md': '# Mean\n\n' }, BOT);
  let undone = '';
  await deliver(scene, pushEvent(scene), {
    after(stage) {
      if (stage === 'validate') undone ||= github.commit(BRANCH, { 'mean.js': BUGGY }, BOT);
    },
  });
  expect(claimsOf(scene)).toEqual(OFF);
  expect(scene.ledger().work.validation?.head).toBe(undone);
});

/** A person's push pauses the work. Its claims are those that the new head earns, before and after it is adopted. */
async function expectAdopted(scene: Scene, claims: typeof EARNED) {
  await deliver(scene, pushEvent(scene));
  expect(claimsOf(scene)).toEqual({ ...claims, outcome: 'needs-person' });
  await deliver(scene, scene.say('/fix-issue continue'));
  expect(claimsOf(scene)).toEqual(claims);
}

test('a person’s head is adopted, and stays ready with a note added but not with the fix and its test taken out', async () => {
  const scene = await readyScene();
  scene.github.commit(BRANCH, { 'note.txt': 'mine' });
  await expectAdopted(scene, EARNED);
  scene.github.commit(BRANCH, FILES);
  await expectAdopted(scene, OFF);
});

test('a person’s head goes back to draft if it cannot be reviewed, or if they force other commits onto the branch', async () => {
  const scene = await readyScene();
  scene.github.commit(BRANCH, { 'note.txt': 'mine' });
  await deliver(scene, pushEvent(scene), { key: 'a-wrong-key' });
  expect(claimsOf(scene)).toMatchObject({ outcome: 'halted', draft: true, labels: ['requires-manual-review'] });
  await deliver(scene, scene.say('/fix-issue continue'));
  expect(claimsOf(scene)).toEqual(EARNED);

  scene.github.reset(BRANCH, scene.github.commit('other', { 'note.txt': 'mine' }));
  await expectAdopted(scene, OFF);
});

test('a ledger is rebuilt with what the pull request shows for this head and base, and no more', async () => {
  const scene = await readyScene();
  const { github } = scene;
  loseLedger(scene);
  await deliver(scene, scene.say('/fix-issue'));
  expect(claimsOf(scene)).toEqual({ ...EARNED, provenInStatus: false });
  expect(scene.asked('correctness')).toHaveLength(1);

  loseLedger(scene);
  github.reset('release', github.log()[1].sha);
  github.retarget(2, 'release');
  await deliver(scene, scene.say('/fix-issue'));
  expect(claimsOf(scene)).toEqual(OFF);
  expect(scene.asked('correctness')).toHaveLength(2);
  expect(scene.status()).toContain('this head has not been checked');

  github.pull(2).draft = false;
  await deliver(scene, scene.say('/fix-issue continue'));
  expect(claimsOf(scene)).toEqual({ ...EARNED, proven: false, provenInStatus: false });
});

test('a rebuilt ledger runs the configured checks on a head that they have not seen', async () => {
  const scene = await readyScene({ config: { checks: { test: 'node test.js' } } });
  loseLedger(scene);
  scene.github.commit(BRANCH, { 'mean.js': BUGGY }, BOT);
  await deliver(scene, scene.say('/fix-issue'));
  expect(claimsOf(scene)).toEqual(OFF);
  expect(scene.status()).toContain('fails its checks');
});

test('somebody’s pull request that is given another base loses its label and its check until it is reviewed again', async () => {
  const scene = await reviewScene();
  const { github } = scene;
  const check = async () => {
    const run = { id: 1, attempt: 1, actor: 'maintainer', signal: new AbortController().signal };
    const services = await servicesFor(scene, run, { review: {} });
    return checkReview(services, { number: 2, head: github.head('topic'), level: 'must-fix' });
  };
  await scene.review(scene.open());
  expect([scene.labels(), await check()]).toEqual([['ready-for-merge'], undefined]);

  github.reset('release', 'main');
  const retargeted = github.retarget(2, 'release', { user: 'maintainer' });
  expect(await check()).toBe('The review is incomplete.');
  await scene.review(retargeted, { after: (stage) => stage === 'route' && expect(scene.labels()).toEqual([]) });
  expect([github.reviews.length, scene.labels(), await check()]).toEqual([2, ['ready-for-merge'], undefined]);
});
