import type { RunJob, WorkflowRun } from '../core/failed-run/rules.js';

export interface GreenRun {
  id: number;
  url: string;
  head: string;
}

/** Reads a run of the repository's own CI, so that work can start from its failure. */
export interface CiRuns {
  /** With the jobs of all its attempts. Undefined if there is no such run. */
  read(id: number): Promise<{ run: WorkflowRun; jobs: RunJob[] } | undefined>;
  /** The newest run that passed, of the same workflow on the same branch, and started by the same kind of event. */
  findNewestGreen(like: WorkflowRun): Promise<GreenRun | undefined>;
  /** False if the log has expired or was deleted. */
  saveJobLog(job: number, file: string): Promise<boolean>;
  /** The newest of the commits that `to` has and `from` lacks, oldest first. Undefined if one of the two is gone. */
  listCommits(
    from: string,
    to: string,
  ): Promise<{ total: number; commits: { sha: string; subject: string }[] } | undefined>;
}
