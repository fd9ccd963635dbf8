// Lets the implementer start reading while a slow setup runs. Its first call of any other tool waits for the setup.

import { setTimeout as sleep } from 'node:timers/promises';
import type { Task } from '../../agent/loop.js';
import { readingTools } from '../../agent/tools/reading.js';
import { type Tool, ToolError } from '../../agent/tools/tool.js';
import type { Workspace } from '../../workspace/workspace.js';

/** A setup that is simply wrong fails within this time, and then no model has been paid. */
const HEAD_START_MS = 10_000;

/** Whether the setup is still running after its head start. Throws if it has failed. */
export async function isStillRunning(setup: Promise<unknown>): Promise<boolean> {
  const timer = new AbortController();
  const headStart = sleep(HEAD_START_MS, true, { signal: timer.signal });
  return Promise.race([setup.then(() => false), headStart]).finally(() => timer.abort());
}

/**
 * Runs a task beside the setup. Until that ends, the reading tools use a second checkout of `head`: in the first, the
 * setup may have written its secrets, or swap a file for a symlink while it is being read.
 */
export function runDuringSetup<R>(
  workspace: Workspace,
  { head, setup, task }: { head: string; setup: Promise<unknown>; task: Task<R> },
  run: (task: Task<R>) => Promise<R>,
): Promise<R> {
  let isRunning = true;
  const markEnded = (): void => {
    isRunning = false;
  };
  setup.then(markEnded, markEnded);
  /** These are repeated in the real checkout, so that `write` knows which lines have been shown. */
  const earlyReads: (() => Promise<unknown>)[] = [];
  const afterSetup = async (): Promise<void> => {
    await setup;
    for (const read of earlyReads.splice(0)) await read().catch(() => undefined);
  };

  return workspace.withScratchClone(head, { installed: false }, (scratch) =>
    scratch.withTree(head, (tree) => {
      const early = readingTools(tree);
      const duringSetup = (tool: Tool): Tool => ({
        ...tool,
        async call(input) {
          const { name } = tool.definition;
          const standby = isRunning ? early.find(({ definition }) => definition.name === name) : undefined;
          // A file that is missing may be one that the setup makes.
          const output = await standby?.call(input).catch((error) => {
            if (!(error instanceof ToolError)) throw error;
          });
          if (output && name === 'read') earlyReads.push(() => tool.call(input));
          return output || afterSetup().then(() => tool.call(input));
        },
      });
      const objection = (result: R) => afterSetup().then(() => task.objection?.(result));
      return run({ ...task, tools: task.tools.map(duringSetup), objection });
    }),
  );
}
