import type { Ledger, Work } from '../core/ledger/ledger.js';

/** The ledger as this job has it, which is ahead of the status comment until it is saved. */
export interface Draft {
  ledger: Ledger;
  save(work: Work): Promise<void>;
}
