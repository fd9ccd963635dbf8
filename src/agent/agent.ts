import type { Config } from '../core/config/config.js';
import { milliseconds } from '../core/config/duration.js';
import type { RoleName } from '../core/config/models.js';
import type { Charge } from '../core/ledger/spend.js';
import { Stop } from '../core/stop.js';
import { type ModelAccess, requireCredentials } from './access.js';
import { Deadline } from './deadline.js';
import { runConversation, type Task } from './loop.js';
import { type Limits, Meter } from './meter.js';
import { createConnector } from './providers/index.js';

export interface AgentOptions extends Limits {
  config: Config;
  /** The roles whose credentials are checked before any work starts. */
  roles: RoleName[];
  deadline: Exclude<keyof Config['deadlines'], 'setup' | 'hunks'>;
  signal: AbortSignal;
  report(charge: Omit<Charge, 'stage'>): void;
  /** Called when the dollars reserved for running calls change. `charge` is the cost of a call that has just ended. */
  onReserved?(reserved: number, charge?: Omit<Charge, 'stage'>): void;
  /** Prints a progress line. */
  note(line: string): void;
}

/** Runs a stage's model conversations, within its allowance and its deadline. */
export interface Agent {
  run<R>(task: Task<R>): Promise<R>;
  /** Aborts at the deadline, or when the run is cancelled. Its reason is a Stop. */
  signal: AbortSignal;
  /** Stops the deadline's clock while `work` runs. */
  pauseDeadline<T>(work: () => Promise<T>): Promise<T>;
}

export async function openAgent(access: ModelAccess, options: AgentOptions): Promise<Agent> {
  requireCredentials(access, options.config, options.roles);
  const { config, deadline, note } = options;
  const limit = config.deadlines[deadline];
  const deadlineStop = new Stop(
    'deadline',
    `The ${deadline} stage reached its deadline of ${limit}.`,
    `Try again, or raise \`deadlines.${deadline}\`.`,
  );
  const timer = new Deadline(milliseconds(limit), deadlineStop);

  const context = {
    config,
    connect: createConnector(access),
    meter: new Meter(options, options.report, options.onReserved),
    signal: AbortSignal.any([options.signal, timer.signal]),
    get deadline() {
      return Date.now() + (1 - timer.shareSpent) * milliseconds(limit);
    },
    note,
    timeShareSpent: () => timer.shareSpent,
  };
  return {
    signal: context.signal,
    run: (task) => runConversation(context, task),
    pauseDeadline: (work) => timer.pause(work),
  };
}
