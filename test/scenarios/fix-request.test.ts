// One `/fix-issue fix` on somebody's pull request is consent for that fix and its own rounds, and for nothing later.
import { expect, test } from 'vitest';
import { deliver } from '../support/scene/in-process.ts';
import { type Scene, setScene } from '../support/scene/index.ts';
import { FIXED, finding, submit } from '../support/scene/project.ts';

/** The reviews with these numbers, counted from 0, have a must-fix finding. */
async function theirPull(...withFinding: number[]) {
  const scene = await setScene({
    config: { review: 'correctness', checks: { test: 'grep -q values mean.js' } },
    script: {
      correctness: ({ conversation }) =>
        withFinding.includes(conversation) ? submit({ findings: [finding()] }) : undefined,
    },
  });
  scene.github.commit('theirs', { 'mean.js': FIXED });
  scene.github.openPull({ head: 'theirs', title: 'Fix the mean', user: 'octo' });
  return scene;
}

const command = (scene: Scene, words: string, options = {}) =>
  deliver(scene, scene.say(`/fix-issue ${words}`, { on: 2 }), options);
const stateOf = (scene: Scene) => [scene.github.pushes.length, scene.ledger(2).work.outcome];

test('the fix goes through its own review rounds; a later review only reviews, until a fix is asked for again', async () => {
  const scene = await theirPull(0, 2);
  await command(scene, 'fix');
  expect(stateOf(scene)).toEqual([2, 'ready']);
  await command(scene, 'review');
  await command(scene, 'continue');
  expect(stateOf(scene)).toEqual([2, 'needs-person']);
  expect(scene.status(2)).toContain('Comment `/fix-issue fix`');
  await command(scene, 'fix');
  expect(stateOf(scene)).toEqual([3, 'ready']);
});

test('nor is it consent for a review that is asked for while CI still runs', async () => {
  const scene = await theirPull(1);
  scene.github.setCi([{ name: 'test', status: 'in_progress' }]);
  await command(scene, 'fix');
  await command(scene, 'review');
  expect(stateOf(scene)).toEqual([1, 'needs-person']);
});

test('nothing is pushed when its author’s next push has a finding', async () => {
  const scene = await theirPull(1);
  await command(scene, 'fix');
  scene.github.commit('theirs', { 'note.txt': 'x' }, { user: 'octo' });
  await command(scene, 'continue');
  expect(stateOf(scene)).toEqual([1, 'needs-person']);
});

test('a review does not resume a fix that has failed', async () => {
  const scene = await theirPull();
  await command(scene, 'fix', { key: 'a-wrong-key' });
  expect(stateOf(scene)).toEqual([0, 'halted']);
  await command(scene, 'review');
  expect(stateOf(scene)).toEqual([0, 'ready']);
});
