import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { Stop } from '../core/stop.js';
import { CONTINUE, phrase } from '../core/wording.js';
import { removeFolder } from '../workspace/sandbox/folders.js';
import { clearDeadRuns, endProcessesOf, makeRunFolder } from './run-folder/index.js';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/**
 * Gives a run a private folder and an abort signal, so that it can clean up when the process is told to end. At a
 * terminal, dead runs are cleaned up first, and a second Ctrl-C ends the process at once.
 */
export async function withLifetime<T>(
  { temporary, atTerminal }: { temporary: string; atTerminal: boolean },
  run: (lifetime: { folder: string; signal: AbortSignal }) => Promise<T>,
): Promise<T> {
  if (atTerminal) await clearDeadRuns(temporary);
  const { folder, lock } = atTerminal
    ? makeRunFolder(temporary)
    : { folder: realpathSync(mkdtempSync(join(temporary, 'fix-issue-'))), lock: undefined };
  const controller = new AbortController();
  let hungUp = false;
  const cancel = (name: NodeJS.Signals): void => {
    hungUp ||= name === 'SIGHUP';
    // A terminal that closes can send SIGHUP twice: once by its shell, and once by the kernel.
    if (controller.signal.aborted && atTerminal && name !== 'SIGHUP') process.exit(130);
    controller.abort(new Stop('cancelled', 'The run was cancelled.', phrase`${CONTINUE} to carry on.`));
  };
  const removeAtExit = (): void => {
    if (lock) endProcessesOf(folder);
    try {
      rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
      lock?.release();
    } catch {
      // The lock file stays, so the next run cleans up.
    }
  };
  process.once('exit', removeAtExit);
  for (const name of SIGNALS) process.on(name, cancel);
  try {
    return await run({ folder, signal: controller.signal });
  } finally {
    if (lock) endProcessesOf(folder);
    // A failure to remove the folder must not hide the run's result.
    await removeFolder(folder).then(
      () => lock?.release(),
      () => undefined,
    );
    for (const name of SIGNALS) process.off(name, cancel);
    process.off('exit', removeAtExit);
    // At an ordinary exit Node restores the terminal's settings, and aborts with a core dump if the terminal is gone.
    if (hungUp && atTerminal) process.once('exit', () => process.kill(process.pid, 'SIGHUP'));
  }
}
