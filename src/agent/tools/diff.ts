import { z } from 'zod';
import { type Patch, splitDiff } from '../../text/diff-parts.js';
import { clampedInt } from './input.js';
import { MAX_TOOL_OUTPUT, type Tool, ToolError, tool } from './tool.js';

/** Leaves room for the notes under a page. */
const PAGE_SIZE = MAX_TOOL_OUTPUT - 2_000;

/** The `diff` tool, for a review whose briefing has only the latest push. */
export function diffTool(patches: Patch[]): Tool {
  return tool({
    name: 'diff',
    description:
      'Shows the whole change against the base: of one file or folder, or of all. A long diff comes in pages.',
    input: z.object({ path: z.string().optional(), page: clampedInt(1).optional() }),
    subject: ({ path = '' }) => path,
    async run({ path = '', page = 1 }) {
      const wanted = path.replace(/^\.(?:\/|$)|\/$/g, '');
      const matches = (file: string): boolean => !wanted || `${file}/`.startsWith(`${wanted}/`);
      const chosen = patches.filter(({ path: file, oldPath = file }) => matches(file) || matches(oldPath));
      if (chosen.length === 0) return 'Nothing that is reviewed differs from the base there.';
      const { parts, unsplittable } = splitDiff(chosen, { size: PAGE_SIZE, maxParts: Number.POSITIVE_INFINITY });
      const part = parts[page - 1];
      if (!part) throw new ToolError(`The last page is ${parts.length}.`);
      const notes = [
        parts.length > 1 && `[page ${page} of ${parts.length}]`,
        unsplittable.length > 0 && `[not shown, for a very long line; use read: ${unsplittable.join(', ')}]`,
      ];
      return part.diff + notes.filter(Boolean).join('\n');
    },
  });
}
