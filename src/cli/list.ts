import { statSync } from 'node:fs';
import { join } from 'node:path';
import { unsettledPass, withJournalledSpend } from '../core/ledger/journal.js';
import type { Outcome } from '../core/ledger/ledger.js';
import { dollars, totalCost } from '../core/ledger/spend.js';
import { Stop } from '../core/stop.js';
import { issueThread } from '../core/thread.js';
import { localForge } from '../forge/local.js';
import { localWorkFile, localWorkNumbers } from '../forge/local-records.js';
import { readIssueState } from '../state/issue-state.js';
import { cutEnd } from '../text/cut.js';
import type { Git } from '../workspace/git/git.js';
import { readJournal } from '../workspace/storage/journal-file.js';
import { type ContextOptions, findClone, findStateFolder, requireClone } from './project/context.js';
import { isRunning, localJournalFolder } from './project/work-lock.js';
import type { Terminal } from './terminal/index.js';

const MAX_TITLE = 60;

interface WorkSummary {
  number: number;
  title: string;
  state: Outcome | 'running' | 'interrupted' | 'unreadable';
  branch: string | null;
  cost: number | null;
  updated: string;
}

/** Reads the state and cost of one piece of local work. Undefined if it has a number but never started. */
async function readSummary(git: Git, stateFolder: string, number: number): Promise<WorkSummary | undefined> {
  const folder = join(stateFolder, 'work');
  const updated = statSync(localWorkFile(folder, number)).mtime.toISOString();
  try {
    const forge = localForge({ git, root: git.folder, folder, branch: '', user: '', number });
    const journal = localJournalFolder(stateFolder, number);
    const running = isRunning(journal);
    const { ledger, issue } = await readIssueState(forge, issueThread(number));
    if (!ledger) return undefined;
    const { account, outcome, pull, head, branch } = ledger.work;
    const pass = unsettledPass(ledger, readJournal(journal));
    // A live run will still settle its model calls, so their reservations are not shown as spent.
    const { charges } = pass ? withJournalledSpend(account, running ? { ...pass, inFlight: {} } : pass) : account;
    // If a run died without a journal, the next run counts its whole allowance as spent.
    const unreported = running || pass ? 0 : Object.values(account.reserved).reduce((sum, usd) => sum + usd, 0);
    const pullState = pull ? (await forge.readPull(pull.number)).state : 'open';
    const savedState = ledger.owner || outcome === 'continuing' ? 'interrupted' : outcome;
    const shown = running ? 'running' : pullState === 'open' ? savedState : pullState;
    return {
      number,
      title: issue.title,
      state: shown,
      branch: head && branch,
      cost: totalCost(charges) + unreported,
      updated,
    };
  } catch (error) {
    if (!(error instanceof Stop)) throw error;
    return { number, title: error.message, state: 'unreadable', branch: null, cost: null, updated };
  }
}

function alignColumns(rows: string[][]): string[] {
  const width = (column: number): number => Math.max(...rows.map((row) => row[column]?.length ?? 0));
  return rows.map((row) =>
    row
      .map((cell, column) => cell.padEnd(width(column)))
      .join('  ')
      .trimEnd(),
  );
}

/** `fix-issue list`: shows this clone's local work. It needs no key and no network. */
export async function list(terminal: Terminal, request: ContextOptions & { json?: boolean }): Promise<void> {
  const git = requireClone(await findClone(request));
  const stateFolder = await findStateFolder(git);
  const work: WorkSummary[] = [];
  for (const number of localWorkNumbers(join(stateFolder, 'work'))) {
    const summary = await readSummary(git, stateFolder, number);
    if (summary) work.push(summary);
  }
  if (request.json) return terminal.print({ work, error: null });
  if (work.length === 0)
    return terminal.line('This clone has no local work. To start some: fix-issue run "describe the problem" --local');
  const rows = work.map(({ number, state, cost, branch, title }) => [
    `${number}`,
    state,
    cost === null ? '-' : dollars(cost),
    branch ?? '-',
    state === 'unreadable' ? title : cutEnd(title, MAX_TITLE),
  ]);
  for (const line of alignColumns([['N', 'STATE', 'COST', 'BRANCH', 'TITLE'], ...rows])) terminal.line(line);
  terminal.line('');
  terminal.line('To resume one, or see its report: fix-issue run N --local');
}
