import { expect, test } from 'vitest';
import { deliver, expectReady, jobsOf, logsOf, runOnce } from '../support/act/scene.ts';
import * as inProcess from '../support/scene/in-process.ts';
import { setScene } from '../support/scene/index.ts';
import { finding, ruling, submit } from '../support/scene/project.ts';

test("a maintainer's reply is passed to a run on the default branch, where the judge withdraws the finding", async () => {
  const scene = await setScene({
    config: { review: 'correctness' },
    script: {
      correctness: () => submit({ findings: [finding()] }),
      triage: [submit({ rulings: [ruling('correctness-1.1', 'CONFIRMED', { severity: 'MEDIUM' })] })],
      reply: [submit({ verdict: 'WITHDRAWN', answer: 'The caller checks the length.' })],
    },
  });
  const { github } = scene;
  await inProcess.labelAndApprove(scene);
  const [thread] = github.threads;
  const reply = (user: string) => github.replyInThread(thread.id, 'It is never empty.', { user });
  expect(jobsOf(await runOnce(scene, reply('helper[bot]')))).toBe('');

  const runs = await deliver(scene, reply('maintainer'));
  expect(runs.map(jobsOf), logsOf(runs)).toEqual(['route', 'route review finalize']);
  expect(thread.comments.at(-1).body).toMatch(/Withdrawn.*The caller checks the length.*Cost: /s);
  expect([thread.resolved, scene.asked('reply').length, scene.asked('correctness').length]).toEqual([true, 1, 1]);
  expectReady(scene);
});
