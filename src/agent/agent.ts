import { clock } from '../core/clock.js';
import type { Config } from '../core/config/config.js';
import { milliseconds } from '../core/config/duration.js';
import type { RoleName } from '../core/config/models.js';
import type { Charge } from '../core/ledger/spend.js';
import { Stop } from '../core/stop.js';
import { type ModelAccess, requireCredentials } from './access.js';
import { converse, type Task } from './loop.js';
import { Meter } from './meter.js';
import { connector } from './providers/index.js';

export interface Terms {
  config: Config;
  /** The roles whose credentials must be there before anything is done. */
  roles: RoleName[];
  allowance: number;
  deadline: keyof Config['deadlines'];
  signal: AbortSignal;
  report(charge: Omit<Charge, 'stage'>): void;
  /** Told what the calls in flight may cost, whenever that changes, and what the one that has just ended did. */
  watch?(held: number, charge?: Omit<Charge, 'stage'>): void;
  note(line: string): void;
}

/** The models, as one stage may use them: within an allowance and a deadline. */
export interface Agent {
  run<R>(task: Task<R>): Promise<R>;
  /** Aborts at the deadline, or when the run is cancelled. Its reason is a Stop. */
  signal: AbortSignal;
}

export async function openAgent(access: ModelAccess, terms: Terms): Promise<Agent> {
  requireCredentials(access, terms.config, terms.roles);
  const { config, deadline, note } = terms;
  const limit = config.deadlines[deadline];
  const started = Date.now();
  const timer = new AbortController();
  const late = new Stop(
    'deadline',
    `The ${deadline} stage reached its deadline of ${limit}.`,
    `Try again, or raise \`deadlines.${deadline}\`.`,
  );
  clock.alarm(milliseconds(limit), () => timer.abort(late));

  const line = {
    config,
    connect: connector(access),
    meter: new Meter(terms.allowance, terms.report, terms.watch),
    signal: AbortSignal.any([terms.signal, timer.signal]),
    note,
    timeShareSpent: () => (Date.now() - started) / milliseconds(limit),
  };
  return { signal: line.signal, run: (task) => converse(line, task) };
}
