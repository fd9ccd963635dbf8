import { expect, test } from 'vitest';
import { deliver, labelAndApprove } from '../support/scene/in-process.ts';
import { type Scene, setScene } from '../support/scene/index.ts';
import { seeItThrough, twoPassScene } from '../support/scene/maintainer.ts';
import { call, PLAN, submit } from '../support/scene/project.ts';

/** Each comment that notifies somebody: its kind, and whom. */
const mentions = ({ github }: Scene) =>
  github.comments.flatMap(({ body }) => {
    const names = body.replace(/`.*?`/g, '').match(/(?<!\w)@\w+/g);
    return names ? `${/fix-issue:(\w+(?: why=\S+)?)/.exec(body)?.[1]} ${names}` : [];
  });
const folded = (scene: Scene, kind: string) => scene.marked(`fix-issue:${kind}`).map(({ minimized }) => minimized);

test('from label to ready: a mention for each plan and for the end, old comments collapsed, and reviewers requested', async () => {
  const scene = await twoPassScene({ reviewers: ['@octo', 'nobody', 'octo/core'] });
  await deliver(scene, scene.label());
  const first = scene.marked('fix-issue:plan')[0]?.body;
  await deliver(scene, scene.say('/fix-issue plan Be brief.'));
  await seeItThrough(scene);

  expect(mentions(scene)).toEqual(['plan @maintainer', 'plan @maintainer', 'call why=ready @maintainer']);
  expect(folded(scene, 'plan')).toEqual(['outdated', undefined]);
  expect(scene.marked('fix-issue:plan')[0]?.body).toBe(first);
  expect(folded(scene, 'summary')).toEqual(['outdated', undefined]);
  // GitHub refuses the stranger and the team, and that costs the other nothing.
  expect(scene.github.pull(2)).toMatchObject({ draft: false, requestedReviewers: ['octo'] });

  scene.github.pull(2).requestedReviewers = [];
  await deliver(scene, scene.say('/fix-issue review'));
  expect([mentions(scene).length, scene.github.pull(2).requestedReviewers]).toEqual([3, []]);
});

test('a failure is reported each time it happens, and a name in what the model says is no mention', async () => {
  const scene = await setScene({
    script: {
      plan: [submit({ ...PLAN, summary: 'Ask @octo.' })],
      implement: [[call('give_up', { explanation: 'Ask @octo.' })]],
    },
  });
  await labelAndApprove(scene);
  await deliver(scene, scene.say('/fix-issue help'));
  expect(mentions(scene)).toEqual(['plan @maintainer', 'call why=halted @maintainer']);
  expect(scene.marked('fix-issue:call')[0]?.body).toMatch(/\*\*Stopped\.\*\*.*could not go on.*\*\*Next:\*\*/s);
  await deliver(scene, scene.say('/fix-issue continue'));
  expect(mentions(scene)).toHaveLength(3);
});

test('the work gets to ready though GitHub refuses every notification', async () => {
  const scene = await twoPassScene({ reviewers: 'octo' });
  const refused: string[] = [];
  scene.github.beforeRequest(({ route, body }) => {
    const kind = /minimizeComment|requested_reviewers|fix-issue:call/.exec(`${route} ${JSON.stringify(body)}`)?.[0];
    return kind && refused.push(kind) ? { status: 403, message: 'Forbidden' } : undefined;
  });
  await labelAndApprove(scene);
  expect(refused).toEqual(['minimizeComment', 'requested_reviewers', 'fix-issue:call']);
  expect([scene.ledger().work.outcome, scene.github.pull(2).draft]).toEqual(['ready', false]);
});
