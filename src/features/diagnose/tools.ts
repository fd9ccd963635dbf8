// The model's tools in a diagnosis: `loop` while reproducing the bug, and `probe` and `fork` while fixing it.

import { z } from 'zod';
import { checkTestInput, TestInput } from '../../agent/tools/regression-test.js';
import { type Tool, ToolError, tool } from '../../agent/tools/tool.js';
import { text } from '../../core/bounded-text.js';
import { DesignChoice } from '../../core/diagnose/hypotheses.js';
import { LoopKind } from '../../core/diagnose/reproduction.js';
import type { Tree } from '../../workspace/tree/tree.js';

const LoopOffer = TestInput.extend({ kind: LoopKind });
export type LoopOffer = z.infer<typeof LoopOffer>;

export function loopTool(tree: Tree, onOffer: (offer: LoopOffer) => Promise<string>): Tool {
  return tool({
    name: 'loop',
    description:
      'Offers a loop. The harness runs the command on the base with just the named files as they stand now, and accepts it ' +
      'if it prints the symptom and exits non-zero three times running, or twice in 20 runs, in at most two minutes each. The ' +
      'last that it accepts is the one that counts. The first is kept as the original, which the fix must turn green as well.',
    input: LoopOffer,
    subject: ({ run }) => run,
    run: async (offer) => onOffer(await checkTestInput(tree, offer)),
  });
}

/**
 * The implementer's tools without `commit`, and with a shell that refuses any command for which `faultIn` gives a
 * reason.
 */
export function reproduceTools(writing: Tool[], faultIn: (command: string) => string | undefined): Tool[] {
  const Call = z.object({ command: z.string() });
  const guarded = (shell: Tool): Tool => ({
    ...shell,
    async call(input) {
      const fault = faultIn(Call.safeParse(input).data?.command ?? '');
      if (fault) throw new ToolError(fault);
      return shell.call(input);
    },
  });
  return writing
    .filter(({ definition }) => definition.name !== 'commit')
    .map((writingTool) => (writingTool.definition.name === 'shell' ? guarded(writingTool) : writingTool));
}

export function probeTool(probe: (hypothesis: number, change: string) => Promise<string>): Tool {
  return tool({
    name: 'probe',
    description:
      "Tests one hypothesis, after you have made the change that it predicts. The harness runs the loop on the checkout as it stands: green confirms it, and red refutes it. A hypothesis's last probe counts.",
    input: z.object({
      hypothesis: z.int().describe('Its number.'),
      change: text(300).describe('What you changed, and what you learnt if it is not the cause. People read this.'),
    }),
    subject: ({ hypothesis }) => `${hypothesis}`,
    run: ({ hypothesis, change }) => probe(hypothesis, change),
  });
}

export function forkTool(onFork: (fork: DesignChoice) => Promise<string>): Tool {
  return tool({
    name: 'fork',
    description: 'Ends the task by handing the maintainer a choice that is theirs, with your recommendation.',
    input: DesignChoice,
    run: onFork,
  });
}
