import { readFile, stat } from 'node:fs/promises';
import picomatch from 'picomatch';
import { z } from 'zod';
import { cutEnd } from '../../text/cut.js';
import { decodeText } from '../../text/decode.js';
import { isBinaryText } from '../../text/encoding.js';
import { LineWindow } from '../../text/line-window.js';
import { cleanedText } from '../../text/pieces.js';
import { redact } from '../../text/redact.js';
import type { Tree } from '../../workspace/tree/tree.js';
import { IMAGE_LIMITS, parseImage } from '../images.js';
import { confinePath, requireFile } from './confine.js';
import { grepTool } from './grep.js';
import { clampedInt } from './input.js';
import { linesShownIn, MAX_LINE } from './lines-shown.js';
import { inAnyFolder, linesThatFit, listFiles, MAX_LISTED } from './listing.js';
import { MAX_TOOL_OUTPUT, type Tool, ToolError, type ToolOutput, tool } from './tool.js';

const MAX_FILE_BYTES = 40 * 1024 * 1024;

function asImage(path: string, bytes: Buffer): ToolOutput {
  const image = parseImage(bytes, `The image ${redact(path)}:`);
  if (!image) throw new ToolError(`${path} is binary.`);
  if ('why' in image) throw new ToolError(`${path} ${image.why}.`);
  if (bytes.length > IMAGE_LIMITS.bytes)
    throw new ToolError(`${path} is over ${IMAGE_LIMITS.bytes / 1e6} MB, too large to show.`);
  return image;
}

/**
 * The `read`, `glob` and `grep` tools. `others` are folders outside the checkout that `read` may open, such as logs.
 */
export function readingTools(tree: Tree, others: string[] = []): Tool[] {
  const read = tool({
    name: 'read',
    description:
      'Reads a text file, with line numbers. A long file comes in parts. Shows a PNG, JPEG, GIF or WebP image.',
    input: z.object({ path: z.string(), from: clampedInt(1).optional(), lines: clampedInt(1).optional() }),
    subject: ({ path }) => path,
    async run({ path, from = 1, lines: limit = 1_000 }) {
      const file = await confinePath(path, [tree.root, ...others]);
      await requireFile(file, path);
      const { size } = await stat(file);
      if (size > MAX_FILE_BYTES) throw new ToolError(`${path} is too large to read. Use grep.`);
      const bytes = await readFile(file);
      const text = decodeText(bytes);
      if (text === '') return '[the file is empty]';
      if (isBinaryText(text)) return asImage(path, bytes);
      // The output cannot hold more lines than this. Two extra characters are kept, to tell a long line from one that
      // ends in CR.
      const window = new LineWindow({ from, lines: Math.min(limit, MAX_TOOL_OUTPUT / 3), maxLineLength: MAX_LINE + 2 });
      // Redacts before cutting, since half a secret would not be recognised.
      for await (const piece of cleanedText(text, redact)) window.add(piece);
      const { lines, count } = window;
      if (from > count) throw new ToolError(`${path} has only ${count} lines.`);
      const numbered = lines.map((line, at) => `${from + at}\t${cutEnd(line.replace(/\r$/, ''), MAX_LINE)}`);
      const shown = linesThatFit(numbered, limit);
      const last = from + shown.length - 1;
      linesShownIn(tree)?.add(file, { from, to: last, lineCount: count });
      return [...shown, ...(last < count ? [`[lines ${from}-${last} of ${count}]`] : [])].join('\n');
    },
  });

  const glob = tool({
    name: 'glob',
    description: 'Lists the files that match a pattern, such as src/**/*.ts. Files that git ignores are left out.',
    input: z.object({ pattern: z.string().min(1).max(300) }),
    subject: ({ pattern }) => pattern,
    async run({ pattern }) {
      const matches = picomatch(inAnyFolder(pattern), { dot: true });
      let count = 0;
      const files = await tree.git.listWhere(
        ['ls-files', '-z', '--cached', '--others', '--exclude-standard', '--deduplicate'],
        (file) => matches(file) && ++count <= MAX_LISTED,
      );
      return listFiles(files, count) || 'No file matches.';
    },
  });

  return [read, glob, grepTool(tree)];
}
