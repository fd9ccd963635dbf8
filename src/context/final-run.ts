// At a terminal and in the single job, the checks and the proof at `submit` are final: they start from a clean
// checkout in the same process as `validate`, which uses their results instead of running them again.

import type { Proof } from '../core/checks/proof.js';
import type { HunkReport } from '../core/hunks/schema.js';
import type { Change } from '../core/results/index.js';
import type { CheckReport } from '../workspace/checks/check-runner.js';

/** What was seen when a submission passed. There is a proof only if it has a regression test. */
export interface FinalRun {
  report: CheckReport;
  proof: Proof | undefined;
  hunks: HunkReport | undefined;
}

const keyOf = ({ base, head, exam, extras }: Change): string => JSON.stringify([base, head, exam, extras]);

/** Lives in memory for one pass. It is never stored or passed between jobs, where the change's code could forge it. */
export class FinalRuns {
  readonly #runs = new Map<string, FinalRun>();

  add(change: Change, run: FinalRun): void {
    this.#runs.set(keyOf(change), run);
  }

  /** The run for exactly these commits, checks and regression test. */
  find(change: Change): FinalRun | undefined {
    return this.#runs.get(keyOf(change));
  }
}
