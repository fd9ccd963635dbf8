import { expect, test } from 'vitest';
import { jobsOf, runOnce } from '../support/act/scene.ts';
import * as inProcess from '../support/scene/in-process.ts';
import { setScene } from '../support/scene/index.ts';
import { BRANCH, finding, submit } from '../support/scene/project.ts';

test("a person's push during a fix pass survives: it is checked and reviewed, and nothing is pushed over it", async () => {
  const scene = await setScene({
    config: { approval: 'none', review: 'correctness' },
    script: { correctness: ({ conversation }) => (conversation === 0 ? submit({ findings: [finding()] }) : undefined) },
  });
  const { github } = scene;
  const nextPass = () => github.dispatchEvent(github.dispatches.at(-1));
  let theirs: string | undefined;
  await inProcess.runOnce(scene, scene.label());
  await inProcess.runOnce(scene, nextPass(), {
    after(stage) {
      if (stage === 'validate') theirs = github.commit(BRANCH, { 'NOTES.md': 'Mine.\n' }, { user: 'maintainer' });
    },
  });

  const recheck = await runOnce(scene, nextPass());
  expect(jobsOf(recheck), recheck.log).toBe('route validate finalize');

  const reviewing = await inProcess.deliver(scene, nextPass());
  expect(reviewing.map(({ stages }) => stages)).toEqual([['route', 'review-lens', 'triage', 'finalize-pr']]);
  expect(github.pushes).toHaveLength(1);
  expect(github.pulls).toMatchObject([{ headSha: theirs, draft: true }]);
  expect(github.reviews.at(-1)?.commit).toBe(theirs);
  expect(scene.status()).toContain('a person has pushed, so fix-issue has stopped writing');
});
