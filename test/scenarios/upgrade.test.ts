// Work that a release with ledger format 1 began carries on.
import { expect, test } from 'vitest';
import { deliver } from '../support/scene/in-process.ts';
import { type Scene, setScene } from '../support/scene/index.ts';
import { BRANCH, BUGGY, FIXED, finding, PROVEN_FIX, submit } from '../support/scene/project.ts';

const ADDED_SINCE = ['mergeBase', 'ended', 'markedReady', 'ciPredatesBase'];

/** Takes out of the ledger and the pull request what that release did not write. */
function asFormat1(scene: Scene, on = 1) {
  const ledger = scene.ledger(on);
  delete ledger.work.validation.base;
  const json = JSON.stringify({ ...ledger, version: 1 }, (key, value) =>
    ADDED_SINCE.includes(key) ? undefined : value,
  );
  scene.github.editComment(scene.marked('fix-issue:ledger')[0].id, `<!-- fix-issue:ledger ${json} -->`);
  const pull = scene.github.pull(2);
  pull.body = pull.body?.replace(/<!-- fix-issue:checked .*\n\n/, '');
}

test('a ready pull request is checked once more with no model call, and stays ready unless a bot has undone its fix', async () => {
  const scene = await setScene({
    users: { 'formatter[bot]': 'write' },
    config: { approval: 'none', review: 'correctness' },
    script: { implement: PROVEN_FIX },
  });
  await deliver(scene, scene.label());
  asFormat1(scene);
  const { github } = scene;
  const calls = scene.asked().length;
  const runs = await deliver(scene, github.dispatch({ issue: '1' }), {
    after: () => expect(github.pull(2)).toMatchObject({ draft: false, body: expect.stringContaining('**Proven') }),
  });
  expect(runs.flatMap(({ stages }) => stages)).toEqual(['route', 'validate', 'finalize-pr']);
  expect(scene.asked()).toHaveLength(calls);
  expect([scene.ledger().work.outcome, github.pull(2).labels]).toEqual(['ready', ['ready-for-merge']]);

  asFormat1(scene);
  scene.github.commit(BRANCH, { 'mean.js': BUGGY }, { user: 'formatter[bot]' });
  await deliver(scene, scene.github.dispatch({ issue: '1' }));
  expect(scene.github.pull(2)).toMatchObject({
    draft: true,
    labels: [],
    body: expect.not.stringContaining('**Proven'),
  });
});

test('a fix that was asked for and made is no consent for a later conflict or review', async () => {
  const scene = await setScene({ config: { review: 'correctness', checks: { test: 'grep -q values mean.js' } } });
  scene.github.commit('theirs', { 'mean.js': FIXED });
  scene.github.openPull({ head: 'theirs', title: 'Fix the mean', user: 'octo' });
  await deliver(scene, scene.say('/fix-issue fix', { on: 2 }));
  asFormat1(scene, 2);
  scene.script.correctness = () => submit({ findings: [finding()] });
  scene.github.commit('main', { 'mean.js': '// gone\n' });
  await deliver(scene, scene.say('/fix-issue continue', { on: 2 }));
  await deliver(scene, scene.say('/fix-issue review', { on: 2 }));
  expect([scene.github.pushes.length, scene.ledger(2).work.outcome]).toEqual([1, 'needs-person']);
});
