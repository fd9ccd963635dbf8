import { lstat, mkdir, readFile, writeFile } from 'node:fs/promises';
import { dirname, relative } from 'node:path';
import { z } from 'zod';
import { cutMiddle } from '../../text/cut.js';
import { encode, type TextFile, textFileOf } from '../../text/encoding.js';
import { splitLines } from '../../text/line-endings.js';
import { cleanedPieces } from '../../text/pieces.js';
import { printableAndRedacted } from '../../text/printable.js';
import { type CommandRunner, describeExit } from '../../workspace/commands/command-runner.js';
import { CommitRefused, type Committer } from '../../workspace/commits/committer.js';
import { contains } from '../../workspace/sandbox/paths.js';
import { confinePath, requireFile } from './confine.js';
import { applyEdit } from './edit-file.js';
import { clampedInt } from './input.js';
import { trackLinesShown } from './lines-shown.js';
import { applyRewrite } from './rewrite-file.js';
import { type Tool, ToolError, tool } from './tool.js';

const MAX_SHELL_OUTPUT = 12_000;
const DEFAULT_SECONDS = 300;
const MAX_SECONDS = 3600;

/** Reads the start and end of a log, more than will be shown, and counts the characters dropped between them. */
async function readLogEnds(logFile: string): Promise<{ output: string; omitted: number }> {
  let [output, omitted] = ['', 0];
  for await (const piece of cleanedPieces(logFile, printableAndRedacted)) {
    output += piece;
    const middle = output.trimEnd().length - 2 * MAX_SHELL_OUTPUT;
    if (middle <= 0) continue;
    output = output.slice(0, MAX_SHELL_OUTPUT) + output.slice(MAX_SHELL_OUTPUT + middle);
    omitted += middle;
  }
  return { output: output.trimEnd(), omitted };
}

async function readExistingText(file: string, path: string, remedy: string): Promise<TextFile> {
  await requireFile(file, path);
  const found = textFileOf(await readFile(file));
  if (!found) throw new ToolError(`${path} is binary, and changing it here would damage it. ${remedy}`);
  return found;
}

/** The `edit`, `write` and `shell` tools. */
export function fileAndShellTools(runner: CommandRunner, isForbidden: (path: string) => boolean): Tool[] {
  const { tree, shell } = runner;
  const shown = trackLinesShown(tree);

  async function resolveWritable(path: string): Promise<string> {
    const file = await confinePath(path, [tree.root, shell.scratch]);
    const isReadOnly = shell.readOnly.some((place) => contains(tree.root, place) && contains(place, file));
    if (isReadOnly || (file.startsWith(`${tree.root}/`) && isForbidden(relative(tree.root, file))))
      throw new ToolError(`${path} is protected: only a person may change it.`);
    return file;
  }

  const edit = tool({
    name: 'edit',
    description: 'Replaces text in a file. `old` must match exactly, and only once unless `all` is set.',
    input: z.object({ path: z.string(), old: z.string().min(1), new: z.string(), all: z.boolean().optional() }),
    subject: ({ path }) => path,
    async run({ path, old, new: replacement, all = false }) {
      const file = await resolveWritable(path);
      const before = await readExistingText(file, path, 'Use the shell.');
      const { exact, count } = applyEdit(before, { old, replacement, all });
      await writeFile(file, encode(exact, before.encoding));
      shown.noteEdited(file, { before: splitLines(before.exact).length, after: splitLines(exact).length });
      return count > 1 ? `Replaced in ${count} places.` : 'Edited.';
    },
  });

  const write = tool({
    name: 'write',
    description: 'Creates a file, or replaces all of one. An existing file keeps its encoding and line endings.',
    input: z.object({ path: z.string(), content: z.string() }),
    subject: ({ path }) => path,
    async run({ path, content }) {
      const file = await resolveWritable(path);
      if (await lstat(file).catch(() => undefined)) {
        const before = await readExistingText(file, path, 'To replace it on purpose, delete it with the shell first.');
        const inHead = await tree.git.tryRun(['cat-file', '-e', `HEAD:${relative(tree.root, file)}`]);
        const exact = applyRewrite(
          before,
          content,
          (lineCount) => shown.leftOut(file, lineCount),
          inHead !== undefined,
        );
        await writeFile(file, encode(exact, before.encoding));
      } else {
        await mkdir(dirname(file), { recursive: true });
        await writeFile(file, content);
      }
      shown.noteWritten(file, splitLines(content).length);
      return 'Written.';
    },
  });

  const run = tool({
    name: 'shell',
    description:
      "Runs a bash command (with pipefail) at the checkout's root, with no input. Each call is a fresh shell, and whatever it " +
      'starts ends with it.',
    input: z.object({
      command: z.string().min(1),
      seconds: clampedInt(1, MAX_SECONDS)
        .optional()
        .describe(`Time limit. Default ${DEFAULT_SECONDS}, at most ${MAX_SECONDS}.`),
    }),
    subject: ({ command }) => command,
    async run({ command, seconds = DEFAULT_SECONDS }) {
      await runner.shell.useCopyOfCaches();
      const ran = await runner.run(command, { timeoutMs: seconds * 1000 });
      const { output, omitted } = await readLogEnds(ran.logFile);
      const notes = [describeExit(ran)];
      if (output.length > MAX_SHELL_OUTPUT) notes.push(`the whole output is in ${ran.logFile}`);
      if (ran.blockedHosts.length > 0) notes.push(`the sandbox does not allow ${ran.blockedHosts.join(', ')}`);
      const hidden = ran.denied.filter(({ kind }) => kind === 'path').map(({ value }) => value);
      if (hidden.length > 0) notes.push(`the sandbox does not show ${hidden.join(', ')}`);
      const report = `${cutMiddle(output, MAX_SHELL_OUTPUT, omitted)}\n[${notes.join('; ')}]`.replace(/^\n/, '');
      if (ran.exitCode !== 0) throw new ToolError(report);
      return report;
    },
  });

  return [edit, write, run];
}

/** Those tools and `commit`, which the implementer has in addition to the reading tools. */
export function writingTools(runner: CommandRunner, committer: Committer): Tool[] {
  const commit = tool({
    name: 'commit',
    description: 'Commits the named files as they stand: changed, new or deleted. Commits cannot be amended.',
    input: z.object({
      message: z.string().trim().min(1).max(4000).describe('An imperative subject line, then why. No issue numbers.'),
      paths: z.array(z.string().min(1)).min(1).max(500),
      intended: z
        .array(z.string().min(1))
        .max(500)
        .optional()
        .describe('Files that a refusal named, if the task asks for that very change, such as another encoding.'),
    }),
    subject: ({ message }) => message.split('\n')[0] ?? '',
    run: ({ message, paths, intended }) =>
      committer.commit(message, paths, intended).catch((error: unknown) => {
        throw error instanceof CommitRefused ? new ToolError(error.message) : error;
      }),
  });

  return [...fileAndShellTools(runner, committer.isForbidden), commit];
}
