import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { deliver, expectReady, jobsOf, logsOf } from '../support/act/scene.ts';
import { setScene } from '../support/scene/index.ts';
import { commit, done, FIXED, TEST_WITH_REGRESSION } from '../support/scene/project.ts';

/** Like `setup-node` with `cache:`, whose post step fails when the folder to save was never made. */
const FAILS_AFTERWARDS = {
  '.github/actions/fix-issue-setup/action.yml': stringify({
    runs: { using: 'composite', steps: [{ uses: './.github/actions/cache' }] },
  }),
  '.github/actions/cache/action.yml': stringify({ runs: { using: 'node24', main: 'main.js', post: 'post.js' } }),
  '.github/actions/cache/main.js': '',
  '.github/actions/cache/post.js': "console.log('Nothing to save.');\nprocess.exit(1);\n",
};

test("a change that fails the gate goes back by itself, and the setup action's failing post step stops nothing", async () => {
  const scene = await setScene({
    config: { approval: 'none', review: 'none', setup: 'true' },
    files: FAILS_AFTERWARDS,
    script: {
      implement: ({ conversation }) => [
        ...commit(conversation === 0 ? { 'test.js': TEST_WITH_REGRESSION } : { 'mean.js': FIXED }),
        ...done(),
      ],
    },
  });
  const runs = await deliver(scene, scene.label());

  // act fails a job for a post step inside a composite action, whatever `continue-on-error` says.
  expect(runs.map(jobsOf), logsOf(runs)).toEqual([
    'route plan implement! validate! finalize',
    'route implement! validate! publish finalize',
  ]);
  expect(runs[1].log).toContain('Nothing to save.');
  expect(runs[0].log).toContain('go back to the implementer');
  expect(scene.github.pushes).toHaveLength(1);
  expectReady(scene);
});
