import { readFile, stat } from 'node:fs/promises';
import picomatch from 'picomatch';
import { z } from 'zod';
import { cutEnd } from '../../text/cut.js';
import { decodeText } from '../../text/decode.js';
import { isBinaryText } from '../../text/encoding.js';
import { LineWindow } from '../../text/line-window.js';
import { cleanedText } from '../../text/pieces.js';
import { redact } from '../../text/redact.js';
import type { Git } from '../../workspace/git/git.js';
import type { Tree } from '../../workspace/tree/tree.js';
import { confinePath, requireFile } from './confine.js';
import { linesShownIn, MAX_LINE } from './lines-shown.js';
import { MAX_TOOL_OUTPUT, type Tool, ToolError, tool } from './tool.js';
import { findUtf16Candidates, searchUtf16Copies } from './utf16-copies.js';

const MAX_FILE_BYTES = 40 * 1024 * 1024;
const MAX_LISTED = 300;
/** A search ends once it has found this many lines. */
const MAX_COUNTED = 10_000;
/**
 * How much of a matching line is kept. It is far more than is shown, so that a secret that begins in the shown part is
 * recognised whole.
 */
const MAX_FOUND_LINE = 32_768;
const GREP_TIMEOUT_MS = 30_000;

/** The first lines, as many as fit the limit and a tool's output. */
function linesThatFit(lines: Iterable<string>, limit: number): string[] {
  const kept: string[] = [];
  let size = 0;
  for (const line of lines) {
    size += line.length + 1;
    if (kept.length >= limit || size > MAX_TOOL_OUTPUT - 200) break;
    kept.push(line);
  }
  return kept;
}

function formatListing(lines: string[], none: string, { count = lines.length, isAll = true } = {}): string {
  const shown = linesThatFit(lines, MAX_LISTED);
  const more = count - shown.length;
  const rest = `[${isAll ? '' : 'over '}${more} more lines; narrow the search]`;
  return [...shown, ...(more > 0 ? [rest] : [])].join('\n') || none;
}

/** A pattern with no slash matches in any folder, as in .gitignore. */
const inAnyFolder = (pattern: string): string =>
  pattern.includes('/') ? pattern.replace(/^\.\//, '') : `**/${pattern}`;

/** Expands `{a,b}`, which git's globs lack and would report as "no match". Two sets are enough in practice. */
function expandBraces(glob: string, sets = 2): string[] {
  const [, before, choices, after] = /^(.*?)\{([^{}]*)\}(.*)$/.exec(glob) ?? [];
  if (choices === undefined || sets === 0) return [glob];
  return choices.split(',').flatMap((choice) => expandBraces(`${before}${choice}${after}`, sets - 1));
}

/**
 * The `read`, `glob` and `grep` tools. `others` are folders outside the checkout that `read` may open, such as logs.
 */
export function readingTools(tree: Tree, others: string[] = []): Tool[] {
  const read = tool({
    name: 'read',
    description: 'Reads a text file, with line numbers. A long file comes in parts.',
    input: z.object({ path: z.string(), from: z.int().min(1).optional(), lines: z.int().min(1).optional() }),
    subject: ({ path }) => path,
    async run({ path, from = 1, lines: limit = 1_000 }) {
      const file = await confinePath(path, [tree.root, ...others]);
      await requireFile(file, path);
      const { size } = await stat(file);
      if (size > MAX_FILE_BYTES) throw new ToolError(`${path} is too large to read. Use grep.`);
      const text = decodeText(await readFile(file));
      if (text === '') return '[the file is empty]';
      if (isBinaryText(text)) throw new ToolError(`${path} is binary.`);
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
      return formatListing(files, 'No file matches.', { count });
    },
  });

  let utf16Files: Promise<string[]> | undefined;
  const grep = tool({
    name: 'grep',
    description: 'Searches the files that git does not ignore for a Perl-style regular expression.',
    input: z.object({
      pattern: z.string().min(1).max(1000),
      path: z.string().max(300).optional().describe('A file, a folder or a glob such as *.py.'),
      context: z.int().min(0).max(20).optional().describe('Lines to show around each match.'),
    }),
    subject: ({ pattern }) => pattern,
    async run({ pattern, path, context = 0 }) {
      const isGlob = /\*|\{.*,.*\}/.test(path ?? '');
      const scope = !path
        ? []
        : isGlob
          ? expandBraces(path).map((glob) => `:(glob)${inAnyFolder(glob)}`)
          : [`:(literal)${path}`];
      const call = { timeoutMs: GREP_TIMEOUT_MS, variables: { GIT_LITERAL_PATHSPECS: '0' } };
      const flags = ['-I', '-n', '--no-column', '--no-textconv', `--context=${context}`];
      const window = new LineWindow({ from: 1, lines: MAX_LISTED, maxLineLength: MAX_FOUND_LINE });
      const take = (piece: string): boolean => {
        window.add(piece);
        return window.count <= MAX_COUNTED;
      };
      const search = (git: Git, ...modes: string[]) =>
        git.exec(['grep', ...modes, ...flags, '-e', pattern, '--', ...scope], { ...call, onOutput: take });
      let found = await search(tree.git, '--untracked', '-P');
      if (/USE_LIBPCRE/.test(found.stderr)) found = await search(tree.git, '--untracked', '-E');
      if (found.exitCode > 1) throw new ToolError(`The search failed: ${found.stderr.trim()}`);
      utf16Files ??= findUtf16Candidates(tree);
      await searchUtf16Copies(tree, await utf16Files, (folder) =>
        search(tree.git.inFolder(folder), '--no-index', '-P'),
      );
      const listed = ['ls-files', '--cached', '--others', '--exclude-standard', '--', ...scope];
      if (path && window.count === 0 && !(await tree.git.tryRun(listed, call)))
        throw new ToolError(`No file matches ${path}.`);
      const lines = redact(window.lines.join('\n')).split('\n').filter(Boolean);
      return formatListing(
        lines.map((line) => cutEnd(line, 300)),
        'No match.',
        { count: Math.min(window.count, MAX_COUNTED), isAll: window.count <= MAX_COUNTED },
      );
    },
  });

  return [read, glob, grep];
}
