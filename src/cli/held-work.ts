import { existsSync, mkdirSync, readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Progress } from '../context/context.js';
import type { Command } from '../core/ledger/command.js';
import { ownFlagOf } from '../core/ledger/command-table.js';
import type { PlanFile } from '../core/plan/plan-file.js';
import { Stop } from '../core/stop.js';
import type { Forge } from '../forge/forge.js';
import { clearIfDead } from '../stages/run-folder/index.js';
import { clearOldWorktrees } from '../stages/run-folder/old-worktrees.js';
import type { Ending } from '../stages/runner.js';
import { homeOf } from '../state/adopt.js';
import { readIssueState } from '../state/issue-state.js';
import { redact } from '../text/redact.js';
import { JournalFile, readJournal } from '../workspace/journal-file.js';
import { type Lock, tryLock, waitForLock } from '../workspace/lock.js';
import type { Place } from './place.js';

/** Each piece of work that a terminal runs has a lock and a journal in the clone, under one name. */

const LOCK_WAIT_MS = 300;

type Asked = Pick<Command, 'verb' | 'words'>;

const runsIn = (state: string): string => join(state, 'runs');
export const journalOfLocalWork = (state: string, number: number): string => join(runsIn(state), `local-${number}`);

export function isRunning(journalFolder: string): boolean {
  if (!existsSync(`${journalFolder}.lock`)) return false;
  const lock = tryLock(`${journalFolder}.lock`);
  lock?.release();
  return !lock;
}

/** Clears up after this clone's dead runs, also those that had another temporary folder than we have. */
export async function clearUp({ state, git }: Place, progress: Progress): Promise<void> {
  const runs = runsIn(state);
  for (const name of existsSync(runs) ? readdirSync(runs) : []) {
    // Looking at a dead run's lock removes its file.
    if (isRunning(join(runs, name))) continue;
    const folder = readJournal(join(runs, name))?.folder;
    if (folder) await clearIfDead(folder);
  }
  for (const ref of await clearOldWorktrees(git, dirname(state)))
    progress.warn(`A run of an older fix-issue died here. Its commits are now at ${ref}.`);
}

/** A pull request and its issue are one piece of work. */
async function nameOnGitHub(forge: Forge, number: number): Promise<{ name: string; home: number }> {
  const home = (await homeOf(forge, await readIssueState(forge, number))).issue.number;
  return { name: encodeURIComponent(`${(await forge.repository()).name.toLowerCase()}#${home}`), home };
}

/** A piece of work that this process has to itself. */
export class HeldWork {
  private constructor(
    readonly journal: JournalFile,
    private readonly lock: Lock,
  ) {}

  /** Stops if another run in this clone has the work. `folder` is this run's temporary folder. */
  static async take({ state, forge }: Place, number: number, folder: string): Promise<HeldWork> {
    const remote = forge.local ? undefined : await nameOnGitHub(forge, number);
    const place = remote ? join(runsIn(state), remote.name) : journalOfLocalWork(state, number);
    mkdirSync(runsIn(state), { recursive: true });
    const lock = await waitForLock(`${place}.lock`, LOCK_WAIT_MS);
    if (!lock) {
      const cause = `${remote ? `Issue ${remote.home}` : `Local work ${number}`} is busy: another run in this clone is working on it.`;
      throw new Stop('usage', cause, 'Wait for that run to end, or stop it with Ctrl-C.');
    }
    try {
      const journal = new JournalFile(place);
      journal.update({ folder });
      return new HeldWork(journal, lock);
    } catch (error) {
      lock.release();
      throw error;
    }
  }

  /** Whether this is the command of a run that was cut short. Giving that again means "carry on". */
  isRepeated({ verb, words }: Asked): boolean {
    const last = this.journal.record.command;
    // Obeying a command's flag a second time would throw away, or pay again for, what the first time made.
    return ownFlagOf(verb) !== undefined && last?.verb === verb && last.words === redact(words);
  }

  /** Called once the ledger has taken the command in. */
  noteObeyed({ verb, words }: Asked, planFile: PlanFile | undefined): void {
    // A run that only carries on leaves the command that it carries on with.
    const command = (verb === 'continue' && this.journal.record.command) || { verb, words: redact(words) };
    this.journal.update({ command, planFile: planFile && { ...planFile, text: redact(planFile.text) } });
  }

  /** Keeps of the journal only what the next run can use. */
  noteEnding({ conclusion, stop }: Ending, { cancelled }: { cancelled: boolean }): void {
    if (!conclusion || cancelled) return;
    if (stop) this.journal.update({ command: undefined });
    else this.journal.remove();
  }

  release(): void {
    this.lock.release();
  }
}
