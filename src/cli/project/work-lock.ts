// Each piece of work that runs at a terminal has a lock file and a journal folder of the same name in the clone.

import { existsSync, mkdirSync, readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Progress } from '../../context/context.js';
import { digestOf } from '../../core/digest.js';
import type { Command } from '../../core/ledger/command.js';
import { ownFlagOf } from '../../core/ledger/command-table.js';
import type { PlanFile } from '../../core/plan/plan-file.js';
import { Stop } from '../../core/stop.js';
import { type Thread, threadOf } from '../../core/thread.js';
import { threadName } from '../../core/wording.js';
import { clearIfDead } from '../../stages/run-folder/index.js';
import { clearOldWorktrees } from '../../stages/run-folder/old-worktrees.js';
import type { RunResult } from '../../stages/runner.js';
import { findLedgerHolder } from '../../state/adopt.js';
import { readIssueState } from '../../state/issue-state.js';
import { formatReference } from '../../text/issue/references.js';
import { redact } from '../../text/redact.js';
import { type Lock, tryLock, waitForLock } from '../../workspace/storage/file-lock.js';
import { JournalFile, readJournal } from '../../workspace/storage/journal-file.js';
import type { Project } from './index.js';

const LOCK_WAIT_MS = 300;
/** A file's name has at most 255 bytes, and the path of a project in nested groups can be longer. */
const MAX_NAME_LENGTH = 200;

type GivenCommand = Pick<Command, 'verb' | 'words'>;

const runsFolder = (stateFolder: string): string => join(stateFolder, 'runs');
export const localJournalFolder = (stateFolder: string, number: number): string =>
  join(runsFolder(stateFolder), `local-${number}`);

export function isRunning(journalFolder: string): boolean {
  if (!existsSync(`${journalFolder}.lock`)) return false;
  const lock = tryLock(`${journalFolder}.lock`);
  lock?.release();
  return !lock;
}

/** Cleans up after this clone's dead runs, including those that used another temporary folder. */
export async function cleanUpDeadRuns({ stateFolder, git }: Project, progress: Progress): Promise<void> {
  const runs = runsFolder(stateFolder);
  for (const name of existsSync(runs) ? readdirSync(runs) : []) {
    // This also removes a dead run's lock file.
    if (isRunning(join(runs, name))) continue;
    const folder = readJournal(join(runs, name))?.folder;
    if (folder) await clearIfDead(folder);
  }
  for (const ref of await clearOldWorktrees(git, dirname(stateFolder)))
    progress.warn(`A run of an older fix-issue died here. Its commits are now at ${ref}.`);
}

/** The lock's name for work on a forge. A pull request shares it with its issue, which is then the `holder`. */
async function readLockName({ forge, key }: Project, thread: Thread): Promise<{ name: string; holder: Thread }> {
  const holder = threadOf((await findLedgerHolder(forge, await readIssueState(forge, thread))).issue);
  const name = encodeURIComponent(formatReference(forge.syntax, { ...holder, repository: key.toLowerCase() }));
  return { name: name.length > MAX_NAME_LENGTH ? digestOf(name) : name, holder };
}

/** This process's lock on a piece of work, with that work's journal. */
export class WorkLock {
  private constructor(
    readonly journal: JournalFile,
    private readonly lock: Lock,
  ) {}

  /** Takes the lock, or throws if another run in this clone has it. `folder` is this run's temporary folder. */
  static async acquire(project: Project, thread: Thread, folder: string): Promise<WorkLock> {
    const { stateFolder, forge, isLocal } = project;
    const { number } = thread;
    const remote = isLocal ? undefined : await readLockName(project, thread);
    const journalFolder = remote ? join(runsFolder(stateFolder), remote.name) : localJournalFolder(stateFolder, number);
    mkdirSync(runsFolder(stateFolder), { recursive: true });
    const lock = await waitForLock(`${journalFolder}.lock`, LOCK_WAIT_MS);
    if (!lock) {
      const cause = `${remote ? threadName(remote.holder, forge.wording) : `Local work ${number}`} is busy: another run in this clone is working on it.`;
      throw new Stop('usage', cause, 'Wait for that run to end, or stop it with Ctrl-C.');
    }
    try {
      const journal = new JournalFile(journalFolder);
      journal.update({ folder });
      return new WorkLock(journal, lock);
    } catch (error) {
      lock.release();
      throw error;
    }
  }

  /** Whether an interrupted run was given this same command. Repeating it then means "resume". */
  isRepeated({ verb, words }: GivenCommand): boolean {
    const last = this.journal.record.command;
    // Applying the flag a second time would discard the first run's results, or pay for them again.
    return ownFlagOf(verb) !== undefined && last?.verb === verb && last.words === redact(words);
  }

  /** Records the command in the journal, once the ledger has applied it. */
  recordCommand({ verb, words }: GivenCommand, planFile: PlanFile | undefined): void {
    // A run that only resumes keeps the interrupted command on record.
    const command = (verb === 'continue' && this.journal.record.command) || { verb, words: redact(words) };
    this.journal.update({ command, planFile: planFile && { ...planFile, text: redact(planFile.text) } });
  }

  /** Removes from the journal whatever the next run cannot use. */
  recordEnding({ conclusion, stop }: RunResult, { cancelled }: { cancelled: boolean }): void {
    if (!conclusion || cancelled) return;
    if (stop) this.journal.update({ command: undefined });
    else this.journal.remove();
  }

  release(): void {
    this.lock.release();
  }
}
