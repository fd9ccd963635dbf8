import type { CheckSuite, Order } from '../core/results/index.js';
import type { CommandRunner } from '../workspace/command-runner.js';
import type { Committer } from '../workspace/committer.js';

/** The work under examination, and the commits as they stood when the implementer began. */
export interface Subject {
  order: Order;
  exam: CheckSuite;
  runner: CommandRunner;
  committer: Committer;
  start: string;
  base: string;
  head: string;
}

/** Why a submission is handed back. It costs the implementer an attempt. */
export interface Failure {
  objection: string;
  digest?: string;
  log?: string;
  /** It only tells the implementer something, and costs no attempt. */
  isNotice?: boolean;
}
