// Seeded sequences of events: duplicated, held back, and arriving in the middle of other runs, with runs dying too.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { totalCost } from '../../src/core/ledger/spend.ts';
import type { WebhookEvent } from '../support/github/index.ts';
import { deliver, runOnce } from '../support/scene/in-process.ts';
import { GREEN, type Scene } from '../support/scene/index.ts';
import { outcomeOf, seeItThrough, twoPassScene } from '../support/scene/maintainer.ts';
import { BRANCH } from '../support/scene/project.ts';

const SEQUENCES = Number(process.env.SEQUENCES ?? 6);
const BUDGET = 15;

const ACTS = {
  label: (scene: Scene) => scene.label(),
  approve: (scene: Scene) => scene.say('/fix-issue approve'),
  continue: (scene: Scene) => scene.say('/fix-issue continue'),
  stop: (scene: Scene) => scene.say('/fix-issue stop'),
  plan: (scene: Scene) => scene.say('/fix-issue plan Think again.'),
  review: (scene: Scene) => scene.say('/fix-issue review'),
  strangerApproves: (scene: Scene) => scene.say('/fix-issue approve', { user: 'stranger' }),
  strangerEdits: ({ github }: Scene) => github.editIssue(1, { body: `${github.issue(1).body}!`, user: 'stranger' }),
  dispatch: ({ github }: Scene) => github.dispatch({ issue: '1' }),
  personPushes: ({ github }: Scene) =>
    void (
      github.head(BRANCH) && github.commit(BRANCH, { [`${github.log(BRANCH).length}.txt`]: 'mine' }, { user: 'octo' })
    ),
  ciFailsOnce: ({ github }: Scene) =>
    void github.setCi((_sha, attempt) => (attempt === 1 ? [{ name: 'test', conclusion: 'failure' }] : GREEN)),
} satisfies Record<string, (scene: Scene) => WebhookEvent | undefined>;

const RandomEvent = fc.record({
  act: fc.constantFrom(...(Object.keys(ACTS) as (keyof typeof ACTS)[])),
  /** How many of a run's requests pass before it happens, so that it lands anywhere in a run. */
  delay: fc.integer({ min: 1, max: 45 }),
  delivery: fc.constantFrom('once', 'twice', 'late', 'never', 'kills the run'),
});

/** Checks each push and each change to ready against GitHub's own record, at the moment that it happens. */
function watchPromises(scene: Scene) {
  const { github } = scene;
  const broken: string[] = [];
  github.afterRequest(({ route, job, write, status }) => {
    if (write && ['implement', 'validate', 'review'].includes(job ?? '')) broken.push(`${job} wrote: ${route}`);
    if (route === 'git push' && status < 400) {
      const { plan, approval, request } = scene.ledger().work;
      const posted = scene.marked(`fix-issue:plan version=2 digest=${plan?.digest}`)[0]?.id ?? Number.POSITIVE_INFINITY;
      const consent = github.comments.some(
        ({ id, user, body }) =>
          user === 'maintainer' && (body === '/fix-issue fix' || (id > posted && body === '/fix-issue approve')),
      );
      if (!consent || !(approval ?? request)) broken.push('pushed without consent');
    }
    if (route.includes('markPullRequestReadyForReview')) {
      const { head } = scene.ledger().work;
      const reviewed = github.reviews.some(({ body }) => body.includes(`head=${head} clean=true`));
      if (!reviewed || github.ciRun(head as string)?.conclusion !== 'success')
        broken.push('promoted without a clean review and green CI');
    }
  });
  return broken;
}

test('whatever happens in whatever order, the six promises hold and the work ends', {
  timeout: 600_000 + SEQUENCES * 60_000,
}, async () => {
  const sequences = fc.sample(fc.array(RandomEvent, { minLength: 3, maxLength: 6 }), {
    seed: 20_261_225,
    numRuns: SEQUENCES,
  });
  for (const happenings of sequences) {
    const scene = await twoPassScene({ budget: BUDGET });
    const { github } = scene;
    const story = JSON.stringify(happenings);
    const broken = watchPromises(scene);
    const [waiting, late, dead] = [[...happenings], [] as WebhookEvent[], new Set<number | undefined>()];
    const peoples: string[] = [];
    let [requests, interfering] = [0, false];

    const unhook = github.beforeRequest(async ({ job, runId }) => {
      if (dead.has(runId)) return { status: 403, message: 'The runner is gone' };
      // Route jobs queue behind one another. Anything may come in during any other job.
      if (interfering || !job || job === 'route' || ++requests < (waiting[0]?.delay ?? Number.POSITIVE_INFINITY))
        return undefined;
      const { act, delivery } = waiting.shift() as (typeof happenings)[number];
      [requests, interfering] = [0, true];
      const event = ACTS[act](scene);
      if (act === 'personPushes' && github.head(BRANCH)) peoples.push(github.head(BRANCH) as string);
      if (delivery === 'kills the run') dead.add(runId);
      if (event && delivery !== 'never' && delivery !== 'once') late.push(event);
      if (event && (delivery === 'once' || delivery === 'twice')) await runOnce(scene, event);
      interfering = false;
      return undefined;
    });

    await deliver(scene, scene.label());
    for (let round = 0; round < 3 && outcomeOf(scene) !== 'ready'; round++) {
      await deliver(
        scene,
        scene.say(outcomeOf(scene) === 'awaiting-approval' ? '/fix-issue approve' : '/fix-issue continue'),
      );
    }
    unhook();
    for (const event of late.reverse()) await deliver(scene, { ...event, runId: undefined });
    // An edit of the issue voids the approval, and then only a maintainer's request allows a push.
    if (github.pulls.length > 0 && outcomeOf(scene) !== 'ready') await deliver(scene, scene.say('/fix-issue continue'));
    if (scene.status().includes('No current approval')) await deliver(scene, scene.say('/fix-issue fix'));
    await seeItThrough(scene);

    const marks = [...github.comments, ...github.reviews].flatMap(
      ({ body }) => body.match(/<!-- fix-issue:(?:ledger|(?:plan|round|review) .*|summary \S+ \S+)/) ?? [],
    );
    expect(broken, story).toEqual([]);
    expect(github.pulls, story).toMatchObject([{ draft: false }]);
    expect(marks, story).toEqual([...new Set(marks)]);
    expect(
      github.log(BRANCH).map(({ sha }) => sha),
      story,
    ).toEqual(expect.arrayContaining(peoples));
    expect(totalCost(scene.ledger().work.account.charges), story).toBeLessThanOrEqual(BUDGET);
    await scene.close();
  }
});
