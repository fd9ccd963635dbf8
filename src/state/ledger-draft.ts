import type { Ledger, Work } from '../core/ledger/ledger.js';

/** A job's working copy of the ledger. It is ahead of the status comment until it is saved. */
export interface LedgerDraft {
  ledger: Ledger;
  save(work: Work): Promise<void>;
}
