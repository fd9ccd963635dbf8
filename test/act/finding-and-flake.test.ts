import { expect, test } from 'vitest';
import { deliver, expectReady, FIRST_PASS, FIX_PASS, jobsOf, logsOf } from '../support/act/scene.ts';
import { setScene } from '../support/scene/index.ts';
import { BRANCH, finding, submit } from '../support/scene/project.ts';
import { EXAMPLE_TEST, handIn } from '../support/scene/tester.ts';

test('with no gate, a finding is fixed and confirmed, and a flake passes on its re-run', async () => {
  const scene = await setScene({
    config: { approval: 'none' },
    script: {
      tester: [handIn(EXAMPLE_TEST)],
      correctness: ({ conversation }) => (conversation === 0 ? submit({ findings: [finding()] }) : undefined),
    },
  });
  const { github } = scene;
  github.setCi((sha, attempt) => {
    const flakes = attempt === 1 && github.readFile('mean.js', sha)?.includes('fixed after');
    return [{ name: 'test', conclusion: flakes ? 'failure' : 'success' }];
  });
  const runs = await deliver(scene, scene.label());

  expect(runs.map(jobsOf), logsOf(runs)).toEqual([FIRST_PASS, FIX_PASS]);
  expect(scene.asked('fix')[0]?.briefing).toContain('An empty list gives NaN');
  expect(github.threads).toMatchObject([{ path: 'mean.js', line: 1, resolved: true }]);
  expect(scene.ledger()?.work.review).toMatchObject({ round: 2, findings: [], closed: [{ how: 'resolved' }] });
  // The second run got the tester's tests from the first.
  expect(scene.asked('tester')).toHaveLength(1);
  expect(github.reviews[1]?.body).toContain('✅ It gives 2.');
  expect(github.ciRun(BRANCH)).toMatchObject({ attempt: 2, conclusion: 'success' });
  expect(scene.asked('ci')).toEqual([]);
  expect(github.pushes).toHaveLength(2);
  expectReady(scene);
});
