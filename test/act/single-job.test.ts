import { expect, test } from 'vitest';
import { expectNothingPublished, expectReady, jobsOf, outputsOf, runOnce } from '../support/act/scene.ts';
import { example, setScene } from '../support/scene/index.ts';
import { finding, submit } from '../support/scene/project.ts';
import { expectBlind, MARKED_CHANGE, SEARCHING_TESTER } from '../support/scene/tester.ts';

test('the root action takes a labelled issue to ready in the sandbox, with a fix pass and no dispatch', async () => {
  const scene = await setScene({
    caller: example('single-job.yml'),
    config: { sandbox: 'required' },
    files: { '.gitignore': 'built\n' },
    script: {
      implement: MARKED_CHANGE,
      tester: SEARCHING_TESTER,
      correctness: ({ conversation }) => (conversation === 0 ? submit({ findings: [finding()] }) : undefined),
    },
  });
  const planning = await runOnce(scene, scene.label());
  expect(jobsOf(planning), planning.log).toBe('fix-issue');
  expect(outputsOf(planning, 'run')).toMatchObject({ outcome: 'awaiting-approval' });
  expectNothingPublished(scene);

  const working = await runOnce(scene, scene.say('/fix-issue approve'));
  expect(jobsOf(working), working.log).toBe('fix-issue');
  expectReady(scene);
  expectBlind(scene);
  expect(scene.github.reviews[1]?.body).toContain('✅ It gives 2.');
  expect(scene.github.pushes).toHaveLength(2);
  expect(scene.github.dispatches).toEqual([]);
  expect(outputsOf(working, 'run')).toMatchObject({
    outcome: 'ready',
    'pull-request-url': expect.stringMatching(/\/2$/),
  });
  expect(working.summaries['fix-issue']).toMatch(/ready for your review.*<summary>implement<.*<summary>publish</s);
});
