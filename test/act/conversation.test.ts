import { expect, test } from 'vitest';
import { deliver, jobsOf, logsOf, outputsOf, runOnce } from '../support/act/scene.ts';
import * as inProcess from '../support/scene/in-process.ts';
import { example, setScene } from '../support/scene/index.ts';
import { ASK_MAINTAINER } from '../support/scene/project.ts';

test("a maintainer's question is answered while the planner waits for an answer to its own", async () => {
  const scene = await setScene({ script: { plan: ({ conversation }) => (conversation ? undefined : ASK_MAINTAINER) } });
  const runs = await deliver(scene, scene.label());
  const waiting = scene.ledger();
  expect(scene.marked('fix-issue:question'), logsOf(runs)).toHaveLength(1);

  runs.push(...(await deliver(scene, scene.say('/fix-issue ask Who calls it?'))));
  expect(scene.marked('fix-issue:ask'), logsOf(runs)).toMatchObject([
    { body: expect.stringContaining(`[\`mean.js:1\`](${scene.github.serverUrl}/octo/demo/blob/`) },
  ]);
  expect(scene.ledger()).toEqual(waiting);
  expect(runs.map(jobsOf), logsOf(runs)).toEqual(['route plan finalize', 'route ask']);

  await inProcess.deliver(scene, scene.say('/fix-issue answer 1'));
  expect(scene.marked('fix-issue:plan')[0]?.body).toContain('chose:** It throws a RangeError.');
});

test('the root action answers on a pull request, and checks nothing out for a stranger', async () => {
  const scene = await setScene({ caller: example('single-job.yml') });
  const { number } = scene.github.openPull({ head: 'theirs', fork: { 'new.js': '' }, user: 'stranger' });
  const run = await runOnce(scene, scene.say('/fix-issue ask Where?', { on: number }));
  expect(outputsOf(run, 'run'), run.log).toMatchObject({ report: expect.stringContaining('1 citation checked') });
  expect([jobsOf(run), scene.marked('fix-issue:ask').length]).toEqual(['fix-issue', 1]);

  const refused = await runOnce(scene, scene.say('/fix-issue ask Where?', { on: number, user: 'stranger' }));
  expect(outputsOf(refused, 'admit'), refused.log).toEqual({ ignored: 'true' });
  expect(
    [run, refused].map(({ log }) => /Run Main \S*checkout/.test(log)),
    run.log,
  ).toEqual([true, false]);
});
