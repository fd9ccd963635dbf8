import { expect, test } from 'vitest';
import { deliver, expectNothingPublished, jobsOf, logsOf, outputsOf, runOnce } from '../support/act/scene.ts';
import { advise } from '../support/scene/advice.ts';
import { example, setScene } from '../support/scene/index.ts';

/** The usual caller, with the two changes that the manual asks for. */
const callerWith = (autoTriage: boolean) =>
  example('fix-issue.yml')
    .replace('types: [labeled', 'types: [opened, edited, labeled')
    .replace('    secrets:', `    with:\n      auto-triage: ${autoTriage}\n    secrets:`);

test("a stranger's issue is triaged, their answer is heard, and a maintainer's label plans it, all under other names", async () => {
  const scene = await setScene({
    caller: callerWith(true),
    config: { labels: { 'needs-info': 'question', 'ready-to-code': 'go' } },
    script: { intake: ({ conversation }) => advise(conversation === 0 ? { questions: ['Which numbers?'] } : {}) },
  });
  const { github } = scene;
  github.label(1, 'question');
  const opened = github.openIssue({ title: 'Wrong result', user: 'stranger' });
  const say = (words: string) => scene.say(words, { user: 'stranger', on: opened.number });
  const runs = await deliver(scene, opened);
  expect(github.issue(2).labels, logsOf(runs)).toEqual(['question']);
  expect(runs.map((run) => outputsOf(run, 'classify')?.triage)).toEqual(['needs-info']);

  runs.push(...(await deliver(scene, say('1 and 3.'))));
  expect(github.issue(2).labels, logsOf(runs)).toEqual(['go']);
  runs.push(...(await deliver(scene, say('Thanks.'))));
  expect(scene.asked().map(({ kind }) => kind)).toEqual(['intake', 'intake']);

  runs.push(...(await deliver(scene, github.label(2, 'go', { user: 'maintainer' }))));
  expect(runs.map(jobsOf), logsOf(runs)).toEqual(['route plan', 'route plan', '', 'route plan finalize']);
  // Without an environment the pass ends at the plan.
  expect(scene.ledger(2).work.outcome).toBe('awaiting-approval');
  expect(scene.status(2)).toContain('/fix-issue approve');
  expectNothingPublished(scene);
});

test('without the opt-in, a new issue and an answer start no job', async () => {
  const scene = await setScene({ caller: callerWith(false) });
  const opened = scene.github.openIssue({ title: 'Wrong result', user: 'stranger', labels: ['needs-info'] });
  for (const event of [opened, scene.say('1 and 3.', { user: 'stranger', on: 2 })]) {
    expect(jobsOf(await runOnce(scene, event))).toBe('');
  }
});

test('the root action triages with a token that cannot push', async () => {
  const scene = await setScene({ caller: example('single-job-triage.yml') });
  const run = await runOnce(scene, scene.github.editIssue(1, { title: 'The mean is off', user: 'stranger' }));
  expect(outputsOf(run, 'run'), run.log).toMatchObject({
    triage: 'ready-to-code',
    report: expect.stringContaining('### Triage'),
  });
  expect([jobsOf(run), scene.github.issue(1).labels]).toEqual(['triage', ['ready-to-code']]);
});
