import { expect, test } from 'vitest';
import { errorsOf, jobsOf, runOnce, setupAction } from '../support/act/scene.ts';
import { REVIEW_WORKFLOW } from '../support/scene/in-process.ts';
import { example } from '../support/scene/index.ts';
import { FIXED, finding, submit } from '../support/scene/project.ts';
import { reviewScene } from '../support/scene/reviewing.ts';

const OPTIONS = { workflow: REVIEW_WORKFLOW };

test('the review workflow, without the pipeline, follows a pull request from a finding to ready-for-merge', async () => {
  const scene = await reviewScene({
    files: {
      '.github/workflows/fix-issue.yml': null,
      [REVIEW_WORKFLOW]: `${example('review.yml')}    with: { fail-on: must-fix }\n`,
    },
    script: { correctness: ({ conversation }) => (conversation === 0 ? submit({ findings: [finding()] }) : undefined) },
  });
  const { github } = scene;
  const opened = await runOnce(scene, scene.open(), OPTIONS);
  expect(jobsOf(opened), opened.log).toBe('route review finalize check!');
  expect(errorsOf(opened)).toEqual([expect.stringContaining('1 finding that is must-fix')]);

  // An unrelated label starts no review, and cannot turn the check green.
  expect(jobsOf(await runOnce(scene, github.label(2, 'docs'), OPTIONS))).toBe('check!');

  const superseded = await runOnce(scene, scene.push(), {
    ...OPTIONS,
    beforeJob: (job) => void (job === 'review' && scene.push()),
  });
  expect(jobsOf(superseded), superseded.log).toBe('route review finalize check!');
  expect([superseded.log.includes('was cancelled, because'), scene.asked('triage').length]).toEqual([true, 1]);

  const pushed = await runOnce(scene, github.pullEvent(2, 'synchronize'), OPTIONS);
  expect(jobsOf(pushed), pushed.log).toBe('route review finalize check');
  expect(github.threads).toMatchObject([{ resolved: true }]);
  expect([scene.labels(), github.reviews.length]).toEqual([['docs', 'ready-for-merge'], 2]);

  expect(jobsOf(await runOnce(scene, github.mergeGroupEvent(2), OPTIONS))).toBe('check');

  github.pull(2).draft = true;
  expect(jobsOf(await runOnce(scene, scene.push(), OPTIONS))).toBe('route');
  expect([scene.labels(), github.pushes, github.dispatches]).toEqual([['docs'], [], []]);
});

test("a fork's pull request starts no job; on a command it is reviewed with no setup, and `contents: read` is enough", async () => {
  const scene = await reviewScene({
    files: {
      [REVIEW_WORKFLOW]: example('review.yml').replace('contents: write', 'contents: read'),
      ...setupAction('echo "SETUP" "RAN"'),
    },
  });
  const fork = { 'mean.js': FIXED, ...setupAction('echo "FORK" "RAN"') };
  expect(jobsOf(await runOnce(scene, scene.open({ head: 'patch', user: 'stranger', fork }), OPTIONS))).toBe('');

  const run = await runOnce(scene, scene.say('/fix-issue review', { on: 2 }), OPTIONS);
  expect(jobsOf(run), run.log).toBe('route review finalize');
  expect(run.log).not.toMatch(/(SETUP|FORK) RAN/);
  expect([scene.github.reviews.length, scene.labels()]).toEqual([1, []]);
});

test('the pipeline takes a renamed label off at a push too, and leaves the review to the review workflow', async () => {
  const scene = await reviewScene({ config: { labels: { 'ready-for-merge': 'ship it' } } });
  await scene.review(scene.open(), { review: { grant: { issues: 'write' } } });
  expect(scene.labels()).toEqual(['ship it']);
  const run = await runOnce(scene, scene.push());
  expect(jobsOf(run), run.log).toBe('route');
  expect([scene.labels(), scene.github.dispatches]).toEqual([[], []]);
});
