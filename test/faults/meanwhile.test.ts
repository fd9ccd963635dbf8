// What people do while a job waits for GitHub counts before the job acts.
import { expect, test } from 'vitest';
import type { LoggedRequest } from '../support/github/index.ts';
import { deliver } from '../support/scene/in-process.ts';
import { type Scene, setScene } from '../support/scene/index.ts';
import { BRANCH } from '../support/scene/project.ts';

const LIMIT = { status: 403, message: 'You have exceeded a secondary rate limit', headers: { 'retry-after': '600' } };

/** Turns the next such request away, and has a maintainer say `stop` while the job waits. */
function stopDuringWait(scene: Scene, isHeldUp: (request: LoggedRequest) => boolean): void {
  const unhook = scene.github.beforeRequest((request) => {
    if (!isHeldUp(request)) return undefined;
    unhook();
    scene.say('/fix-issue stop');
    return LIMIT;
  });
}

test('a stop during a rate limit holds back a push, a pass and a promotion, as does a push that a batched read missed', async () => {
  const scene = await setScene({ config: { approval: 'none', review: 'none' } });
  const { github } = scene;
  const outcome = () => scene.ledger().work.outcome;
  const carryOn = () => deliver(scene, scene.say('/fix-issue continue'));

  stopDuringWait(scene, ({ job, method }) => job === 'publish' && method === 'PATCH');
  await deliver(scene, scene.label());
  expect([outcome(), github.pushes]).toEqual(['stopped', []]);

  stopDuringWait(scene, ({ job, route }) => job === 'route' && route.includes('/git/ref/'));
  expect((await carryOn()).map(({ stages }) => stages)).toEqual([['route']]);

  stopDuringWait(scene, ({ job, route }) => job === 'finalize' && route.endsWith('/check-runs'));
  await carryOn();
  expect([outcome(), github.pull(2).draft]).toEqual(['stopped', true]);
  expect(github.requests.filter(({ body }) => body?.body?.includes('"promoting"'))).toEqual([]);

  stopDuringWait(scene, ({ job, method }) => job === 'finalize' && method === 'PATCH');
  await carryOn();
  expect([outcome(), github.pull(2).draft]).toEqual(['stopped', true]);

  // GitHub is still working out whether it can be merged, so the pull request is read again after the batched read.
  const unhook = github.beforeRequest(({ job, route }) => {
    if (job !== 'finalize') return;
    if (route.startsWith('graphql')) github.pull(2).mergeableDelay = 1;
    else if (route.endsWith('/pulls/{pull_number}')) {
      unhook();
      github.commit(BRANCH, { 'theirs.txt': 'Mine.\n' }, { user: 'maintainer' });
    }
  });
  await carryOn();
  expect([scene.ledger().work.pause?.why, github.pull(2).draft]).toEqual(['pushed', true]);
});
