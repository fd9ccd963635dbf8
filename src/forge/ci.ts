import type { CiCheck, CiFacts } from '../core/ci/verdict.js';
import type { CiRuns } from './ci-runs.js';
import type { Pull } from './pulls.js';

export interface CiCommit {
  head: string;
  branch: string;
  base: string;
}

export interface CiReading {
  /** The pull request that has this commit as its head. If given, the result also says which CI is expected. */
  pull?: Pick<Pull, 'number' | 'author'> & { pushedByWorkflowToken: boolean };
}

/** The results of the repository's own CI. */
export interface Ci {
  readonly runs?: CiRuns | undefined;
  read(commit: CiCommit, reading?: CiReading): Promise<CiFacts>;
  /** `attempt` is the run attempt that failed. False if the forge refused. */
  rerunFailedJobs(run: number, attempt: number): Promise<boolean>;
  /** Saves a check's log to a file. False when it has none. */
  saveLog(check: Pick<CiCheck, 'name'> & { run: number }, file: string): Promise<boolean>;
}
