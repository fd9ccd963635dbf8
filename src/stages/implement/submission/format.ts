import type { ImplementSession, SubmissionFailure } from '../../../context/implement-session.js';
import { ending, logDigestOf } from '../../../workspace/command-runner.js';

/** Runs the configured `format` commands. Their changes get a commit of their own, since history is never rewritten. */
export async function applyFormat(
  { runner, committer }: ImplementSession,
  commands: { setup: string[]; format: string[] },
): Promise<SubmissionFailure | undefined> {
  if (commands.format.length === 0) return undefined;
  const prepared = await runner.prepare(await runner.tree.head(), commands.setup);
  const before = await committer.uncommitted();
  const failure = prepared.failure ?? (await runner.runAll(commands.format)).failure;
  if (failure) {
    // Half-done formatting would otherwise be taken for the implementer's own edits.
    await runner.restoreTracked();
    const objection = `\`${failure.command}\` failed (${ending(failure)}).`;
    return { objection, digest: await logDigestOf(failure, 4096), log: failure.logFile };
  }
  const changed = (await committer.uncommitted()).filter((path) => !before.includes(path));
  await committer.commitFit('Apply the format commands', changed);
  return undefined;
}
