// With an inconclusive check, only green CI or a person can make the pull request ready.
import { expect, test } from 'vitest';
import { deliver } from '../support/scene/in-process.ts';
import { GREEN, type Scene, setScene } from '../support/scene/index.ts';
import { BRANCH, doneWithProof, PROVEN_FIX } from '../support/scene/project.ts';

const AT_THE_TOP = /^(<!--.*-->\s+)+> \[!WARNING\]\n> \*\*Not fully checked\.\*\* `build` is inconclusive\. \w/;
const WAITS = ['needs-person', 'draft'];
const READY = ['ready', 'open', 'ready-for-merge'];

/** Its only check stops at a failure that the base has too. */
function inconclusiveScene(ci: string | object = {}) {
  return setScene({
    users: { 'formatter[bot]': 'write' },
    config: { approval: 'none', review: 'correctness', checks: { build: 'test -f built && node test.js' }, ci },
    script: { implement: [...PROVEN_FIX, doneWithProof()] },
  });
}

function stateOf(scene: Scene) {
  const { draft, labels } = scene.github.pull(2);
  return [scene.ledger().work.outcome, draft ? 'draft' : 'open', ...labels];
}

function markReady({ github }: Scene) {
  github.pull(2).draft = false;
  return github.pullEvent(2, 'ready_for_review');
}

test('CI that did not run settles nothing; green CI does, but not for another base; a person alone earns no label', async () => {
  const scene = await inconclusiveScene();
  const { github } = scene;
  github.setCi('none');
  await deliver(scene, scene.label());
  expect(stateOf(scene)).toEqual(WAITS);

  github.updateCi(BRANCH, GREEN);
  await deliver(scene, scene.say('/fix-issue continue'));
  expect(stateOf(scene)).toEqual(READY);
  expect(github.pull(2).body).toMatch(AT_THE_TOP);
  expect(scene.status()).toMatch(/`build` is inconclusive.*CI is green.*⚠️ Checks/s);

  github.reset('release', 'main');
  await deliver(scene, github.retarget(2, 'release'));
  expect(stateOf(scene)).toEqual(WAITS);
  expect(scene.status()).toContain('CI ran before the base changed');

  // No CI runs on this head. It is not put back to draft when a person marks it ready.
  github.commit(BRANCH, { 'README.md': '# Mean\n\n' }, { user: 'formatter[bot]' });
  await deliver(scene, github.pullEvent(2, 'synchronize'));
  await deliver(scene, markReady(scene));
  expect(stateOf(scene)).toEqual(['awaiting-ci', 'open']);
  expect(scene.status()).toContain('a person has marked it ready, without green CI');
});

test('with the CI gate off it waits for a person, whose decision holds for one head', async () => {
  const scene = await inconclusiveScene('none');
  const { github } = scene;
  await deliver(scene, scene.label());
  await deliver(scene, scene.say('/fix-issue continue'));
  expect(stateOf(scene)).toEqual(WAITS);
  expect(github.pull(2).body).toMatch(AT_THE_TOP);
  expect(scene.status()).toMatch(/not fully checked.*turns off the CI gate.*mark the pull request ready yourself/s);

  await deliver(scene, markReady(scene));
  expect(stateOf(scene)).toEqual(READY);
  expect(scene.status()).toContain('A person has marked it ready');

  github.commit(BRANCH, { 'README.md': '# Mean\n\n' }, { user: 'formatter[bot]' });
  await deliver(scene, github.pullEvent(2, 'synchronize'));
  expect(stateOf(scene)).toEqual(WAITS);

  github.commit(BRANCH, { built: '' }, { user: 'formatter[bot]' });
  github.commit('main', { built: '' });
  github.merge(BRANCH, 'main');
  await deliver(scene, github.pullEvent(2, 'synchronize'));
  expect(stateOf(scene)).toEqual(READY);
  expect(github.pull(2).body).not.toContain('WARNING');
});

test('where CI starts on "ready", a person has to start it', async () => {
  const scene = await inconclusiveScene({ starts: 'ready' });
  scene.github.setCi('none');
  await deliver(scene, scene.label(), { pusher: 'octo' });
  expect(stateOf(scene)).toEqual(WAITS);
  expect(scene.status()).toContain('CI starts only when');
  const event = markReady(scene);
  scene.github.updateCi(BRANCH, GREEN);
  await deliver(scene, event, { pusher: 'octo' });
  expect(stateOf(scene)).toEqual(READY);
});
