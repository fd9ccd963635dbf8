// Detects work in progress. An issue can be worked on under its own ledger or its umbrella's, and must not be under
// both.

import type { Ledger } from '../../core/ledger/ledger.js';
import { issueThread } from '../../core/thread.js';
import type { Forge } from '../../forge/forge.js';
import type { Issue } from '../../forge/threads.js';
import { readIssueState } from '../issue-state.js';

export function isInProgress(ledger: Ledger | undefined): boolean {
  if (!ledger) return false;
  const { owner, work } = ledger;
  if (owner) return true;
  if (work.outcome === 'merged' || work.outcome === 'closed') return false;
  return work.pull !== null || work.escalated || (work.outcome !== 'stopped' && work.outcome !== 'halted');
}

/** The number of the issue's parent, if the parent's work in progress is on this issue. */
export async function findUmbrellaWorkingOn(forge: Forge, { number, parent }: Issue): Promise<number | undefined> {
  if (!parent || parent.repository.toLowerCase() !== (await forge.readRepository()).name.toLowerCase())
    return undefined;
  const { ledger } = await readIssueState(forge, issueThread(parent.number));
  return ledger?.work.item?.number === number && isInProgress(ledger) ? parent.number : undefined;
}
