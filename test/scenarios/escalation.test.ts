import { expect, test } from 'vitest';
import { deliver } from '../support/scene/in-process.ts';
import { setScene } from '../support/scene/index.ts';
import { finding, submit } from '../support/scene/project.ts';

test('must-fix findings in three rounds call a person, and the dispatching ends', async () => {
  const scene = await setScene({
    config: { approval: 'none', review: 'correctness' },
    script: {
      correctness: ({ conversation }) => submit({ findings: [finding({ title: `Defect ${conversation + 1}` })] }),
    },
  });
  const { github } = scene;
  const runs = await deliver(scene, scene.label());

  expect(runs.map(({ results }) => results.route?.value?.route?.pass)).toEqual(['first', 'fix', 'fix']);
  expect(scene.marked('fix-bug-escalation')).toMatchObject([
    { issue: 2, body: expect.stringMatching(/after 3 review rounds.*Defect 3.*\/fix-issue continue/s) },
  ]);
  expect(github.issue(1).labels).toContain('needs developer attention');
  expect(github.pulls).toMatchObject([{ draft: true, labels: ['needs developer attention'] }]);
  expect(github.pushes).toHaveLength(3);
});
