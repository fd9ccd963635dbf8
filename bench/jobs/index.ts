// Counts the jobs that act really starts for the example caller, each leg of a matrix as one.
import assert from 'node:assert/strict';
import { BRANCH, finding, submit } from '../../test/support/scene/project.ts';
import type { Script } from '../../test/support/scene/script.ts';
import type { Figure, Kit } from '../figure.ts';
import { ENVIRONMENT, requireReady, underAct } from '../requests/act.ts';

const MOST = { run: 8, fixPass: 6, unrelated: 0 };

/** Every lens runs, and the first review has a finding, so that the judge and a fix pass run too. */
const SCRIPT: Script = {
  correctness: ({ conversation }) => (conversation === 0 ? submit({ findings: [finding()] }) : undefined),
};

export function measure(kit: Kit): Promise<Figure[]> {
  return underAct(kit, { script: SCRIPT, config: { ci: { wait: '30m' } } }, async (scene, deliver) => {
    const { github } = scene;
    github.setEnvironment('fix-issue', ENVIRONMENT);
    github.setCi([{ name: 'test' }]);
    const finishCi = () => {
      const run = github.updateCi(BRANCH, [{ name: 'test', conclusion: 'success' }]);
      return deliver(github.workflowRunEvent(run?.id ?? 0));
    };
    const first = await deliver(scene.label());
    const fixing = await finishCi();
    const promoting = await finishCi();
    requireReady(scene);
    const remarks = [
      ...(await deliver(scene.say('I see this too.', { user: 'stranger' }))),
      ...(await deliver(scene.say('Thanks, this looks right.', { on: 2 }))),
    ];

    const fix = fixing.find(({ jobs }) => jobs.implement === 'success');
    assert.ok(fix && scene.asked('fix').length > 0 && first[0]?.jobs.approve === 'success');
    const runs = [...first, ...fixing, ...promoting];
    kit.note(`jobs of each run: ${runs.map(({ started }) => started).join(', ')}`);
    const numbers = {
      run: Math.max(...runs.map(({ started }) => started)),
      fixPass: fix.started,
      unrelated: remarks.reduce((sum, { started }) => sum + started, 0),
    };
    return [
      {
        table: 'targets',
        name: 'Jobs in a run, in a fix pass, and for an unrelated comment',
        target: `at most ${MOST.run}, ${MOST.fixPass}, ${MOST.unrelated}`,
        measured: `${numbers.run}, ${numbers.fixPass}, ${numbers.unrelated}`,
        holds: numbers.run <= MOST.run && numbers.fixPass <= MOST.fixPass && numbers.unrelated <= MOST.unrelated,
        numbers,
      },
    ];
  });
}
