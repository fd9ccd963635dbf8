import { onTestFinished } from 'vitest';
import { readingTools } from '../../../src/agent/tools/reading.ts';
import { ToolError } from '../../../src/agent/tools/tool.ts';
import { writingTools } from '../../../src/agent/tools/writing.ts';
import { CommandRunner } from '../../../src/workspace/commands/command-runner.ts';
import { Committer } from '../../../src/workspace/commits/committer.ts';
import { openShell } from '../../../src/workspace/sandbox/shell.ts';
import { borrowCheckout } from '../../../src/workspace/tree/tree.ts';
import { type Files, GIT_ONLY, newRepository, workspaceOn } from '../workspace/clone.ts';

/** The implementer's tools on a new repository. */
export async function toolsOn(files: Files) {
  const checkout = newRepository(files);
  const { repository, logs } = workspaceOn(checkout);
  const tree = await borrowCheckout(repository.git, 'HEAD');
  const bare = { readOnly: [], hidden: [], hosts: [], variables: [], install: false };
  const shell = await openShell({ sandbox: 'none', root: tree.root, environment: GIT_ONLY, ...bare });
  onTestFinished(() => shell.close());
  const runner = new CommandRunner(tree, shell, { logs, signal: new AbortController().signal });
  const committer = new Committer(tree, { planned: [], subject: (subject) => subject, signOff: false });
  const tools = [...readingTools(tree, [logs, shell.scratch]), ...writingTools(runner, committer)];
  /** What the model would be told. */
  const use = (name: string, input: object) =>
    tools
      .find(({ definition }) => definition.name === name)
      ?.call(input)
      .catch((error) => (error instanceof ToolError ? `refused: ${error.message}` : Promise.reject(error)));
  return { ...checkout, tools, use, logs };
}
