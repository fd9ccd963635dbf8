// A scene's events under act, with the shipped workflow and bundle, outside the test runner.
import assert from 'node:assert/strict';
import { followDispatches, type RunOptions, type RunResult, runWorkflow } from '../../test/support/act/index.ts';
import { prepareIn } from '../../test/support/act/prepared.ts';
import type { WebhookEvent } from '../../test/support/github/index.ts';
import { KEY, openScene, type Scene, type SceneOptions } from '../../test/support/scene/index.ts';
import type { Kit } from '../figure.ts';

export type Deliver = (event: WebhookEvent, options?: Partial<RunOptions>) => Promise<RunResult[]>;

export const ENVIRONMENT = { reviewers: ['maintainer'] };

/** `deliver` gives an event's run, and then every run that is dispatched. Somebody approves at the environment. */
export async function underAct<T>(
  kit: Kit,
  options: SceneOptions,
  play: (scene: Scene, deliver: Deliver) => Promise<T>,
): Promise<T> {
  prepareIn(kit.scratch);
  const scene = await openScene(options);
  const { github, models } = scene;
  const deliver: Deliver = async (event, more = {}) => {
    const terms: Omit<RunOptions, 'event'> = {
      github,
      product: kit.product,
      secrets: { ANTHROPIC_API_KEY: KEY },
      beforeJob: (job, runId) => job === 'approve' && github.approveRun(runId, { user: 'maintainer' }),
      ...more,
      env: { ANTHROPIC_BASE_URL: models.url, ...more.env },
    };
    const runs = [await runWorkflow({ ...terms, event }), ...(await followDispatches(terms))];
    for (const { conclusion, log } of runs) assert.equal(conclusion, 'success', log);
    return runs;
  };
  try {
    return await play(scene, deliver);
  } finally {
    await scene.close();
  }
}

export function requireReady(scene: Scene): void {
  assert.equal(scene.ledger().work.outcome, 'ready', scene.status());
  assert.deepEqual(
    scene.github.pulls.map(({ draft }) => draft),
    [false],
  );
}
