import { posix } from 'node:path';
import { z } from 'zod';
import { cutEnd } from '../../text/cut.js';
import { decodeText } from '../../text/decode.js';
import { isBinaryText } from '../../text/encoding.js';
import { redact } from '../../text/redact.js';
import type { BaseHistory, HistoryAnswer } from '../../workspace/git/base-history.js';
import { clampedInt } from './input.js';
import { MAX_LINE } from './lines-shown.js';
import { linesThatFit } from './listing.js';
import { type Tool, ToolError, tool } from './tool.js';

const DEFAULT_LINES = { log: 20, blame: 100, show: 500, file: 500 };

const DESCRIPTION =
  'Reads the git history of the base, to learn why code is as it is or when it broke. The change in hand is not in it, ' +
  "so paths and line numbers are the base's.";

const HistoryInput = z.object({
  command: z
    .enum(['log', 'blame', 'show', 'file'])
    .describe(
      "log lists commits, newest first. blame names the commit behind each line. show gives a commit's message and diff. " +
        'file gives a file as it was.',
    ),
  commit: z
    .string()
    .regex(/^[0-9a-f]{7,64}$/i, 'Give the id of a commit, as log prints it. Leave it out for the base.')
    .optional()
    .describe('An id from log or blame. Default: the base.'),
  path: z.string().max(300).optional().describe('A file or a folder, not a glob. blame and file need a file.'),
  text: z.string().max(300).optional().describe('For log: only commits that add or remove this exact text.'),
  message: z.string().max(300).optional().describe('For log: only commits whose message has this text.'),
  from: clampedInt(1).optional().describe('The first line to give.'),
  lines: clampedInt(1, 1_000).optional().describe('How many lines to give. log has one for each commit.'),
});

function repositoryPath(given: string | undefined): string | undefined {
  const path = posix.normalize(given ?? '').replace(/(?<=.)\/$/, '');
  if (/^(?:\/|\.\.(?:\/|$))/.test(path)) throw new ToolError("Give a path relative to the repository's root.");
  return path === '.' ? undefined : path;
}

/** Redacts before cutting, since half a secret would not be recognised. */
const linesOf = (text: string): string[] =>
  redact(text)
    .replace(/\r?\n$/, '')
    .split(/\r?\n/);

function page(all: string[], from: number, limit: number): string {
  if (from > all.length) throw new ToolError(`There are only ${all.length} lines.`);
  const wanted = all.slice(from - 1, from - 1 + limit).map((line) => cutEnd(line, MAX_LINE));
  const shown = linesThatFit(wanted, limit);
  const last = from + shown.length - 1;
  return [...shown, ...(last < all.length ? [`[lines ${from}-${last} of ${all.length}]`] : [])].join('\n');
}

function answerText({ exitCode, stdout, stderr, endsAt }: HistoryAnswer, from: number, limit: number): string {
  if (exitCode !== 0) throw new ToolError(`git could not answer: ${cutEnd(stderr.trim(), 500)}`);
  const text = stdout === '' ? 'No commit matches.' : page(linesOf(stdout), from, limit);
  if (endsAt.length === 0) return text;
  const ends = endsAt.slice(0, 5).map((id) => id.slice(0, 10));
  return `${text}\n[The history before ${ends.join(', ')} could not be had, so older changes seem to have been made there.]`;
}

/** The `history` tool: git's log, blame and show, over the base and its ancestors. */
export function historyTool(history: BaseHistory, description = DESCRIPTION): Tool {
  return tool({
    name: 'history',
    description,
    input: HistoryInput,
    subject: ({ command, commit, path }) => [command, commit, path].filter(Boolean).join(' '),
    async run({ command, text, message, from = 1, lines = DEFAULT_LINES[command], ...given }) {
      const path = repositoryPath(given.path);
      if (command !== 'log' && (text || message)) throw new ToolError('`text` and `message` are only for log.');
      const commit = given.commit ? await history.findCommit(given.commit) : history.base;
      if (!commit) throw new ToolError(`${given.commit} is not in the base's history.`);
      if (command === 'show') return answerText(await history.show(commit, path), from, lines);
      if (command === 'log')
        return answerText(await history.log(commit, { path, text, message, count: from - 1 + lines }), from, lines);

      if (!path) throw new ToolError(`${command} needs a \`path\`.`);
      const bytes = await history.readFile(commit, path);
      if (!bytes) throw new ToolError(`${path} is not a file in ${commit.slice(0, 10)}.`);
      const content = decodeText(bytes);
      if (content === '') return '[the file is empty]';
      if (isBinaryText(content)) throw new ToolError(`${path} is binary.`);
      const all = linesOf(content);
      if (command === 'file' || from > all.length)
        return page(
          all.map((line, index) => `${index + 1}\t${line}`),
          from,
          lines,
        );
      const answer = await history.blame(commit, path, { from, lines });
      // The lines' text comes from the whole file, in which a secret that spans lines can be recognised.
      const origins = answer.stdout.split('\n').slice(0, all.length - from + 1);
      const blamed = origins.flatMap((line, index) => {
        const origin = new RegExp(`^.*? ${from + index}\\)`).exec(line)?.[0];
        return origin ? `${origin} ${all[from + index - 1]}\n` : [];
      });
      return answerText({ ...answer, stdout: blamed.join('') }, 1, lines);
    },
  });
}
