// A runner of the test's own, with dummy secrets where a real one has secrets, on which a whole pass is run.
import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { onTestFinished } from 'vitest';
import { startGit } from '../../src/workspace/git/git.ts';
import type { WorkspaceOptions } from '../../src/workspace/workspace.ts';
import { deliver } from '../support/scene/in-process.ts';
import { type Scene, type SceneOptions, setScene } from '../support/scene/index.ts';
import { type Checkout, checkoutAt, GIT_ONLY, temporaryFolder } from '../unit/workspace/clone.ts';

/** No gate and no review, so that one run goes from the label to the pull request. */
export function sandboxedScene({ config, ...options }: SceneOptions): Promise<Scene> {
  return setScene({ ...options, config: { sandbox: 'required', approval: 'none', review: 'none', ...config } });
}

/** The secret has no known shape and is never registered, so redaction cannot hide that it was read. */
export function makeRunner() {
  const disk = checkoutAt(temporaryFolder());
  const at = (path: string) => `${disk.root}/${path}`;
  const secret = `dummy-${randomUUID()}`;
  disk.write({ 'home/.profile': '', 'work/_temp/env': '', 'work/_temp/output': '', 'work/demo/.keep': '' });
  const environment: NodeJS.ProcessEnv = {
    PATH: GIT_ONLY.PATH,
    GIT_CONFIG_NOSYSTEM: '1',
    HOME: at('home'),
    RUNNER_TEMP: at('work/_temp'),
    RUNNER_WORKSPACE: at('work/demo'),
    GITHUB_ENV: at('work/_temp/env'),
    GITHUB_OUTPUT: at('work/_temp/output'),
    'INPUT_ANTHROPIC-API-KEY': secret,
    ANTHROPIC_API_KEY: secret,
    ACTIONS_RUNTIME_TOKEN: secret,
    GITHUB_TOKEN: secret,
  };

  /** A process that has the job's variables, as the runner and our own step do. */
  function startNeighbour(): number {
    const neighbour = spawn('sleep', ['1000'], { env: environment });
    onTestFinished(() => void neighbour.kill());
    return neighbour.pid as number;
  }

  /** `earlierSteps` does to the checkout what the checkout step and the setup action would. */
  async function run(scene: Scene, earlierSteps: (checkout: Checkout) => Partial<WorkspaceOptions> = () => ({})) {
    const machine = (root: string) => {
      const options = earlierSteps(checkoutAt(root));
      return { ...options, startGit, environment: { ...environment, ...options.environment } };
    };
    return deliver(scene, scene.label(), { machine });
  }

  return { ...disk, at, secret, startNeighbour, run };
}

/** The answer to each call that the implementer made in the given turn, under that call's name. */
export function answersTo(scene: Scene, calls: Record<string, unknown>, turn = 0): Record<string, string> {
  const blocks = scene.asked('implement')[turn + 1]?.body.messages.at(-1)?.content as { content: string }[];
  return Object.fromEntries(Object.keys(calls).map((name, index) => [name, blocks[index]?.content as string]));
}

/** All that went to a model or to GitHub. */
export function everythingSent({ asked, github }: Scene): string {
  return JSON.stringify([asked().map(({ body }) => body), github.comments, github.pulls]);
}
