// Recovers from a terminal run that died, using the journal in the clone.

import { readFile, rm } from 'node:fs/promises';
import { loadJson, type Services } from '../context/context.js';
import type { Command } from '../core/ledger/command.js';
import { unsettledPass, withJournalledSpend } from '../core/ledger/journal.js';
import type { Ledger, Work } from '../core/ledger/ledger.js';
import { withChange } from '../core/ledger/record-pass.js';
import { dollars, totalCost } from '../core/ledger/spend.js';
import { Change } from '../core/results/index.js';

/**
 * Adds the commits and spending that only the journal recorded. `stored` is the ledger as the last run left it, and
 * `recovered` is that ledger plus the results that the run had saved.
 */
export async function recoverFromJournal(
  services: Services,
  { stored, recovered }: { stored: Ledger; recovered: Ledger },
  command: Command | undefined,
): Promise<Ledger> {
  if (stored.owner && services.journal && !services.forge.capabilities.hostsPulls)
    await unlockBranch(services, stored.work);
  let work = command?.verb === 'continue' ? withFixRequestRenewed(services, recovered.work) : recovered.work;
  const pass = unsettledPass(stored, services.journal?.record);
  if (!pass) return { ...recovered, work };

  const unfinished = work.account.reserved.implement !== undefined && pass.change;
  const change = unfinished && (await loadJson(services, unfinished, Change));
  if (change) work = withChange(work, { ...change, record: unfinished }, null);
  const account = withJournalledSpend(work.account, pass);
  const commits = work.kept?.bundle ? 'its commits are kept, and ' : '';
  services.progress.note(`the last run died; ${commits}${dollars(totalCost(account.charges))} has been spent`);
  return { ...recovered, work: { ...work, account } };
}

/** Removes the lock file that git leaves if it is killed while moving our branch. Ours is empty or holds our commit. */
async function unlockBranch({ workspace }: Services, { branch, pushing }: Work): Promise<void> {
  if (!branch || !pushing) return;
  const args = ['rev-parse', '--path-format=absolute', '--git-path', `refs/heads/${branch}`];
  const file = `${await workspace.repository.git.run(args)}.lock`;
  const content = await readFile(file, 'utf8').catch(() => undefined);
  if (content !== undefined && pushing.startsWith(content.trim())) await rm(file, { force: true });
}

/**
 * Renews an unfinished `--fix` for this run, since it is valid only in the run that gave it. Its text must match this
 * clone's journal, because other people can edit a ledger on a forge.
 */
function withFixRequestRenewed({ journal, run }: Services, work: Work): Work {
  if (work.request?.done !== false) return work;
  const asks = work.request.asks.map(({ by, evidence }) => {
    const isOurs = evidence.kind === 'terminal' && evidence.words === journal?.record.fix;
    return { by, evidence: isOurs ? { ...evidence, run: run.id } : evidence };
  });
  return { ...work, request: { ...work.request, asks } };
}
