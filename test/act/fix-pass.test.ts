import { expect, test } from 'vitest';
import { deliver, expectReady, FIX_PASS, jobsOf, logsOf } from '../support/act/scene.ts';
import * as inProcess from '../support/scene/in-process.ts';
import { GREEN, setScene } from '../support/scene/index.ts';
import { BRANCH, finding, submit } from '../support/scene/project.ts';
import { EXAMPLE_TEST, handIn } from '../support/scene/tester.ts';

const RED = [{ name: 'test', conclusion: 'failure', log: 'Error: mean.js has no comment' }];

test('a comment approves the plan, the end of CI wakes the work, and one fix answers the review and CI', async () => {
  const scene = await setScene({
    config: { ci: { wait: '30m' } },
    script: {
      tester: [handIn(EXAMPLE_TEST)],
      correctness: ({ conversation }) => (conversation === 0 ? submit({ findings: [finding()] }) : undefined),
    },
  });
  const { github } = scene;
  github.setCi([{ name: 'test', status: 'in_progress' }]);
  await inProcess.deliver(scene, scene.label());

  const approved = await deliver(scene, scene.say('/fix-issue approve but keep it on one line'));
  expect(approved.map(jobsOf), logsOf(approved)).toEqual([FIX_PASS]);
  expect(scene.asked('implement')[0]?.instruction).toContain('keep it on one line');
  expect(scene.marked('fix-issue:plan')).toHaveLength(1);
  // No runner waits for CI.
  expect(scene.ledger()).toMatchObject({ owner: null, work: { outcome: 'awaiting-ci' } });
  expect(github.pulls).toMatchObject([{ draft: true }]);

  const failing = github.head(BRANCH);
  github.setCi((sha) => (sha === failing ? RED : GREEN));
  const ci = github.updateCi(BRANCH, RED);
  const woken = await deliver(scene, github.workflowRunEvent(ci?.id as number));
  expect(woken.map(jobsOf), logsOf(woken)).toEqual(['route', 'route finalize', FIX_PASS]);
  expect(ci?.attempt).toBe(2);
  expect(scene.asked('ci')[0]?.briefing).toContain('mean.js has no comment');
  expect(scene.asked('fix')[0]?.briefing).toMatch(/An empty list gives NaN.*mean\.js has no comment/s);
  expect(github.threads).toMatchObject([{ path: 'mean.js', line: 1, resolved: true }]);
  expect(scene.ledger()?.work.review).toMatchObject({ round: 2, findings: [], closed: [{ how: 'resolved' }] });
  // The second review got the tester's tests from the first one's run.
  expect(scene.asked('tester')).toHaveLength(1);
  expect(github.reviews[1]?.body).toContain('✅ It gives 2.');
  expect(github.pushes).toHaveLength(2);
  expectReady(scene);
});
