import type { ImplementSession, SubmissionFailure } from '../../../context/implement-session.js';
import { describeExit, readLogDigest } from '../../../workspace/commands/command-runner.js';

/** Runs the configured `format` commands. Their changes get a commit of their own, since history is never rewritten. */
export async function applyFormat(
  { runner, committer }: ImplementSession,
  commands: { setup: string[]; format: string[] },
): Promise<SubmissionFailure | undefined> {
  if (commands.format.length === 0) return undefined;
  const prepared = await runner.prepare(await runner.tree.head(), commands.setup, { keep: 'watched', wipe: true });
  const before = await committer.listUncommitted();
  const failure = prepared.failure ?? (await runner.runAll(commands.format)).failure;
  if (failure) {
    // Half-done formatting would otherwise be taken for the implementer's own edits.
    await runner.restoreTracked();
    const objection = `\`${failure.command}\` failed (${describeExit(failure)}).`;
    return { objection, digest: await readLogDigest(failure, 4096), log: failure.logFile };
  }
  const changed = (await committer.listUncommitted()).filter((path) => !before.includes(path));
  await committer.commitAllowed('Apply the format commands', changed);
  return undefined;
}
