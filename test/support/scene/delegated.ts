// An issue whose plan has been approved for Copilot.
import type { WebhookEvent } from '../github/index.ts';
import { deliver, type RunOptions } from './in-process.ts';
import { example, type SceneOptions, setScene } from './index.ts';
import { finding, submit } from './project.ts';

/** The review finds one fault in whatever does not say "fixed". */
export async function plannedScene(options: SceneOptions = {}) {
  const scene = await setScene({
    caller: example('delegate.yml'),
    script: {
      correctness: ({ briefing }) => submit({ findings: /\/\/ fixed|<known/.test(briefing) ? [] : [finding()] }),
    },
    ...options,
    config: { review: 'correctness', ...options.config },
  });
  await deliver(scene, scene.label());
  return {
    ...scene,
    send: async (event: WebhookEvent, more: RunOptions = {}) =>
      (await deliver(scene, event, { delegator: 'octo', ...more })).flatMap(({ results }) => {
        const { value } = typeof results.route === 'object' ? results.route : {};
        return value?.route?.pass ?? [];
      }),
    /** The formal reviews. */
    verdicts: () => scene.github.reviews.filter(({ state }) => state !== 'COMMENTED'),
  };
}

export async function delegatedScene(options: SceneOptions = {}) {
  const scene = await plannedScene(options);
  await scene.send(scene.say('/fix-issue approve delegate'));
  return scene;
}
