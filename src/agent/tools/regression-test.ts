import { relative } from 'node:path';
import { z } from 'zod';
import { text } from '../../core/bounded-text.js';
import type { Tree } from '../../workspace/tree/tree.js';
import { confinePath, requireFile } from './confine.js';
import { type Tool, ToolError, tool } from './tool.js';

const MAX_TEST_FILES = 20;

export const TestInput = z.object({
  paths: z
    .array(text(200))
    .max(MAX_TEST_FILES)
    .describe(
      'The files that you wrote or changed for it, fixtures included. Empty if an existing test fails already.',
    ),
  run: text(500).describe(
    'A bash command that runs this test and as little else as it can, and builds what it needs. A time-out shows nothing, so a test of a hang needs a limit of its own.',
  ),
  symptom: text(200).describe(
    'Text from one line of its output that shows the reported fault, such as the wrong value, and is not printed when it passes.',
  ),
});
export type TestInput = z.infer<typeof TestInput>;

/** Checks that a snapshot can be made of the test, and returns the input with its paths as git has them. */
export async function checkTestInput<T extends TestInput>(tree: Tree, input: T): Promise<T> {
  if (input.run.includes(input.symptom)) {
    throw new ToolError('The command itself contains the symptom. It must come from running the code.');
  }
  const paths: string[] = [];
  for (const path of input.paths) {
    const file = await confinePath(path, [tree.root]);
    await requireFile(file, path);
    paths.push(relative(tree.root, file));
  }
  if (paths.length === 0) return input;
  const known = await tree.git.list(['ls-files', '-z', '--cached', '--others', '--exclude-standard', '--', ...paths]);
  const ignored = paths.find((path) => !known.includes(path));
  if (ignored) throw new ToolError(`${ignored} is ignored by git, so a fresh checkout would lack it.`);
  return { ...input, paths };
}

const RedInput = TestInput.extend({
  flaky: z.boolean().optional().describe('True if it fails only sometimes. It must then fail twice in 20 runs.'),
});
export type RedInput = z.infer<typeof RedInput>;

/** The `red` tool, with which the implementer hands in a regression test that must fail before the fix. */
export function redTool(tree: Tree, onTest: (input: RedInput) => Promise<string>): Tool {
  return tool({
    name: 'red',
    description:
      'Says that the regression test is written. The harness takes a snapshot of the base with just the named files as they ' +
      'stand now, and runs the command there; your other changes are set aside meanwhile. It must fail with the symptom. ' +
      'Its lines must then stay in one piece: to alter them or add between them, call it again, and the newest snapshot counts.',
    input: RedInput,
    subject: ({ run }) => run,
    run: async (input) => onTest(await checkTestInput(tree, input)),
  });
}
