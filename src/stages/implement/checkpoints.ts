import { rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Task } from '../../agent/loop.js';
import type { Tool } from '../../agent/tools/tool.js';
import type { Context } from '../../context/context.js';
import type { Journal } from '../../core/ledger/journal.js';
import type { Change } from '../../core/results/index.js';
import type { Stored } from '../../core/store.js';
import { redactDeep } from '../../text/redact.js';
import { saveFailure } from '../../workspace/storage/journal-file.js';
import type { SubmissionChecker } from './submission/index.js';

/**
 * At a terminal, saves the implementer's commits and its regression test before the tool call that made them returns.
 * Every tool is wrapped, since without the sandbox a shell command can commit too.
 */
export function withCheckpoints<R>(context: Context<'implement'>, checker: SubmissionChecker, task: Task<R>): Task<R> {
  const { journal } = context;
  if (!journal) return task;
  const { runner, head: initialHead } = checker.session;
  let saved = { head: initialHead, snapshot: checker.proofTracker?.snapshot };

  const withCheckpoint = (tool: Tool): Tool => ({
    ...tool,
    async call(input) {
      const output = await tool.call(input);
      const now = { head: await runner.tree.head(), snapshot: checker.proofTracker?.snapshot };
      if (now.head === saved.head && now.snapshot === saved.snapshot) return output;
      await saveCheckpoint(context, journal, checker, now.head).catch((error) => {
        throw saveFailure('The newest commit', error);
      });
      saved = now;
      return output;
    },
  });
  return { ...task, tools: task.tools.map(withCheckpoint) };
}

async function saveCheckpoint(
  context: Context<'implement'>,
  journal: Journal,
  checker: SubmissionChecker,
  head: string,
): Promise<void> {
  const { repository } = context.workspace;
  const { start, exam, runner } = checker.session;
  const put = async (name: string, write: (file: string) => Promise<void>): Promise<Stored> => {
    const file = join(journal.scratch, name);
    // git leaves this file behind if it is killed while it writes a bundle, and then refuses to write another.
    await rm(`${file}.lock`, { force: true });
    await write(file);
    return context.store.put(name, file).finally(() => rm(file));
  };
  const base = await checker.baseOf(head);
  const bundleInto = (file: string): Promise<void> => repository.writeBundle(file, runner.tree.git, [start, base]);
  // The snapshot passes through the temporary folder. If that is full, the commits are saved without it.
  const proof = await checker.proofTracker?.extras().catch(() => undefined);
  const change: Change = {
    start,
    base,
    head,
    bundle: head === start ? null : await put('change.bundle', bundleInto),
    files: await repository.listChangedFiles(base, head),
    exam,
    extras: { ...checker.extras, ...proof },
    blockedHosts: [...runner.blockedHosts],
    denied: runner.denied,
    submission: null,
    probed: checker.probing?.probed,
  };
  const record = await put('checkpoint.json', (file) => writeFile(file, JSON.stringify(redactDeep(change))));
  journal.saveChange(record);
  context.setPartialResult({ ...change, record });
}
