import { statSync } from 'node:fs';
import { join } from 'node:path';
import { unsettledPass, withJournalledSpend } from '../core/ledger/journal.js';
import type { Outcome } from '../core/ledger/ledger.js';
import { dollars, total } from '../core/ledger/spend.js';
import { Stop } from '../core/stop.js';
import { localForge } from '../forge/local.js';
import { localWorkFile, localWorkNumbers } from '../forge/local-records.js';
import { readIssueState } from '../state/issue-state.js';
import { cutEnd } from '../text/cut.js';
import type { Git } from '../workspace/git.js';
import { readJournal } from '../workspace/journal-file.js';
import { isRunning, journalOfLocalWork } from './held-work.js';
import { cloneAround, requireClone, stateOf, type WhereAsked } from './place.js';
import type { Terminal } from './terminal.js';

const MAX_TITLE = 60;

interface Listed {
  number: number;
  title: string;
  state: Outcome | 'running' | 'interrupted' | 'unreadable';
  branch: string | null;
  cost: number | null;
  updated: string;
}

/** Undefined for a number whose work never began. */
async function describe(git: Git, state: string, number: number): Promise<Listed | undefined> {
  const folder = join(state, 'work');
  const updated = statSync(localWorkFile(folder, number)).mtime.toISOString();
  try {
    const forge = localForge({ git, root: git.folder, folder, branch: '', user: '', number });
    const journal = journalOfLocalWork(state, number);
    const running = isRunning(journal);
    const { ledger, issue } = await readIssueState(forge, number);
    if (!ledger) return undefined;
    const { account, outcome, pull, head, branch } = ledger.work;
    const pass = unsettledPass(ledger, readJournal(journal));
    // A living run's calls will be settled, so their reservations are not shown as spent.
    const { charges } = pass ? withJournalledSpend(account, running ? { ...pass, inFlight: {} } : pass) : account;
    // Without a journal, the next run counts a dead one's whole allowance.
    const unreported = running || pass ? 0 : Object.values(account.reserved).reduce((sum, usd) => sum + usd, 0);
    const pullState = pull ? (await forge.pull(pull.number)).state : 'open';
    const resting = ledger.owner || outcome === 'continuing' ? 'interrupted' : outcome;
    const shown = running ? 'running' : pullState === 'open' ? resting : pullState;
    return {
      number,
      title: issue.title,
      state: shown,
      branch: head && branch,
      cost: total(charges) + unreported,
      updated,
    };
  } catch (error) {
    if (!(error instanceof Stop)) throw error;
    return { number, title: error.message, state: 'unreadable', branch: null, cost: null, updated };
  }
}

function asColumns(rows: string[][]): string[] {
  const width = (column: number): number => Math.max(...rows.map((row) => row[column]?.length ?? 0));
  return rows.map((row) =>
    row
      .map((cell, column) => cell.padEnd(width(column)))
      .join('  ')
      .trimEnd(),
  );
}

/** Shows this clone's local work. It needs no key and no network. */
export async function list(terminal: Terminal, request: WhereAsked & { json?: boolean }): Promise<void> {
  const git = requireClone(await cloneAround(request));
  const state = await stateOf(git);
  const work: Listed[] = [];
  for (const number of localWorkNumbers(join(state, 'work'))) {
    const listed = await describe(git, state, number);
    if (listed) work.push(listed);
  }
  if (request.json) return terminal.print({ work, error: null });
  if (work.length === 0)
    return terminal.line('This clone has no local work. To start some: fix-issue run "the problem in words" --local');
  const rows = work.map(({ number, state, cost, branch, title }) => [
    `${number}`,
    state,
    cost === null ? '-' : dollars(cost),
    branch ?? '-',
    state === 'unreadable' ? title : cutEnd(title, MAX_TITLE),
  ]);
  for (const line of asColumns([['N', 'STATE', 'COST', 'BRANCH', 'TITLE'], ...rows])) terminal.line(line);
  terminal.line('');
  terminal.line('To carry on with one, or see its report: fix-issue run N --local');
}
