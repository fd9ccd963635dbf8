import { expect, test } from 'vitest';
import { deliver, FIRST_PASS, jobsOf, logsOf } from '../support/act/scene.ts';
import { setScene } from '../support/scene/index.ts';
import { BRANCH, finding, submit } from '../support/scene/project.ts';

test("a person's push during a fix pass survives: it is checked and reviewed, and nothing is pushed over it", async () => {
  const scene = await setScene({
    config: { approval: 'none' },
    script: { correctness: ({ conversation }) => (conversation === 0 ? submit({ findings: [finding()] }) : undefined) },
  });
  const { github } = scene;
  let theirs: string | undefined;
  const runs = await deliver(scene, scene.label(), {
    beforeJob(job) {
      if (job === 'publish' && github.pulls.length > 0) {
        theirs = github.commit(BRANCH, { 'NOTES.md': 'Mine.\n' }, { user: 'maintainer' });
      }
    },
  });

  expect(runs.map(jobsOf), logsOf(runs)).toEqual([
    FIRST_PASS,
    'route implement validate publish! finalize',
    'route validate finalize',
    'route review finalize',
  ]);
  expect(github.pushes).toHaveLength(1);
  expect(github.pulls).toMatchObject([{ headSha: theirs, draft: true }]);
  expect(github.reviews.at(-1)?.commit).toBe(theirs);
  expect(scene.status()).toContain('a person has pushed, so fix-issue has stopped writing');
});
