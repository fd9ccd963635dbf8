// The interface to the CI engine that runs fix-issue itself, which is GitHub Actions. A run at a terminal has it too
// where there is one, since a workflow run may own the ledger.
import type { Thread } from '../core/thread.js';

/** A reviewer's answer at an environment's approval gate. */
export interface GateDecision {
  approved: boolean;
  /** An administrator started the job without a review, which neither approves nor rejects. */
  bypassed?: true;
  by: string;
  /** The reviewer's comment. */
  words: string;
}

/** A person's login, or a team's slug. */
export interface EnvironmentReviewer {
  name: string;
  isTeam: boolean;
}

export const reviewerLabel = ({ name, isTeam }: EnvironmentReviewer): string => (isTeam ? `team ${name}` : name);

/** The environments at which a run waits for approval. */
export interface Gates {
  /** Undefined when there is no such environment. */
  readEnvironment(name: string): Promise<{ reviewers: EnvironmentReviewer[]; preventsSelfReview: boolean } | undefined>;
  listGateDecisions(run: string, environment: string): Promise<GateDecision[]>;
}

export interface Runs {
  /** Null for a run at a terminal. */
  runUrl(run: string): string | null;
  readRunState(run: string): Promise<{ live: boolean; attempt: number }>;
  cancelRun(run: string): Promise<void>;
}

/** The workflow that is running now. */
export interface CallingWorkflow {
  /** Its file, as it is on the default branch. */
  readCallerFile(): Promise<{ path: string; text: string } | undefined>;
  /** Whether every push to a pull request into that base starts it. */
  runsOnEveryPush(base: string): Promise<boolean>;
  /**
   * Whether issues and comments started it fewer than `cap` times in the 24 hours before this run. Skipped runs do not
   * count.
   */
  isWithinDailyCap(run: string, cap: number): Promise<boolean>;
  /** Whether the default branch has a workflow that runs the whole pipeline, and that comments start. */
  hasMainWorkflow(): Promise<boolean>;
  /** Starts it again, for another pass. */
  dispatch(thread: Thread): Promise<void>;
}

/** Deletes what our runs published. It is not an error if something is already gone. */
export interface RunRemoval {
  deleteArtifacts(run: string): Promise<void>;
  /** Only for a run that has ended. */
  deleteLogs(run: string): Promise<void>;
  /** Only for a run that has ended. This is the only way to remove job summaries. */
  deleteRun(run: string): Promise<void>;
}

export interface Engine extends Gates, Runs, CallingWorkflow, RunRemoval {}
