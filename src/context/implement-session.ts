import type { CheckSuite, Order } from '../core/results/index.js';
import type { CommandRunner } from '../workspace/commands/command-runner.js';
import type { Committer } from '../workspace/commits/committer.js';

/** What the implementer works with, and the commits as they were when it began. */
export interface ImplementSession {
  order: Order;
  exam: CheckSuite;
  runner: CommandRunner;
  committer: Committer;
  /** The commit that this pass's unpublished commits build on. */
  start: string;
  /** The merge base with the target branch. */
  base: string;
  head: string;
}

/** Why a submission is returned to the implementer. It costs an attempt, unless it is a notice. */
export interface SubmissionFailure {
  objection: string;
  /** The relevant part of the failing command's output. */
  digest?: string;
  /** The path of the full log. */
  log?: string;
  /** Set for a notice, which only informs the implementer: what it may do about it. */
  advice?: string;
}
