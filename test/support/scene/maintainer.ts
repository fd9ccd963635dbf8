// A scenario of two passes whose replies depend only on what they are shown, so that any step may be repeated.
import { deliver } from './in-process.ts';
import { type Scene, setScene } from './index.ts';
import { finding, PLAN, submit } from './project.ts';
import type { Script } from './script.ts';

/** It fails on the bug as `node test.js` does, without starting Node hundreds of times for scenarios about GitHub. */
const QUICK_CHECK = { name: 'test', run: "grep -F '/ values.length;' mean.js" };

export const QUICK_PLAN = { ...PLAN, checks: [QUICK_CHECK] };

/** The first change draws one must-fix finding, and its fix draws none. */
export const TWO_PASS_SCRIPT: Script = {
  plan: [submit(QUICK_PLAN)],
  correctness: ({ briefing }) => submit({ findings: /\/\/ fixed|<known/.test(briefing) ? [] : [finding()] }),
};

export function twoPassScene(config: object = {}) {
  return setScene({ config: { review: 'correctness', ...config }, script: { ...TWO_PASS_SCRIPT } });
}

export function outcomeOf(scene: Scene) {
  if (!scene.status()) return undefined;
  const { owner, work } = scene.ledger();
  return owner ? 'claimed' : work.outcome;
}

/** Does what the status comment asks for, until the pull request is ready. */
export async function seeItThrough(scene: Scene, maxNudges = 5): Promise<void> {
  for (let nudges = 0; outcomeOf(scene) !== 'ready'; nudges++) {
    if (nudges === maxNudges) throw new Error(`The work does not end:\n${scene.status()}`);
    await deliver(
      scene,
      scene.say(outcomeOf(scene) === 'awaiting-approval' ? '/fix-issue approve' : '/fix-issue continue'),
    );
  }
}
