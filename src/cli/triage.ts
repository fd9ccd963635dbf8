import { totalCost } from '../core/ledger/spend.js';
import { resultOf } from '../core/results/index.js';
import { readContext } from './project/context.js';
import { readModelAccess } from './project/model-access.js';
import { parseThreadTarget } from './project/target.js';
import { type RunRequest, run } from './run/index.js';
import { exitCodeOf } from './terminal/exit-code.js';
import type { Terminal } from './terminal/index.js';
import { jsonError } from './terminal/json-error.js';

export interface TriageRequest extends Pick<RunRequest, 'cwd' | 'product' | 'environment'> {
  issue: string;
  guidance: string;
  json: boolean;
}

/**
 * `fix-issue triage`: triages an issue in the user's name. Returns the exit code, which is 0 for any triage outcome.
 */
export async function triage(terminal: Terminal, { issue, guidance, json, ...shared }: TriageRequest): Promise<number> {
  parseThreadTarget(issue, await readContext(shared), 'an issue');
  const {
    sideResults = {},
    stop,
    note,
  } = await run(terminal, {
    ...shared,
    argument: issue,
    models: readModelAccess(shared.environment),
    approve: false,
    command: { verb: 'triage', words: guidance },
    overrides: {},
  });
  const intake = resultOf(sideResults, 'classify');
  const { outcome = null, report = note } = intake?.value?.intake ?? {};
  // `run` has shown a stop or a note already.
  if (outcome && !stop) terminal.show(report);
  if (json)
    terminal.print({ outcome, cost: totalCost(intake?.charges ?? []), error: jsonError(terminal, stop), report });
  return outcome ? 0 : exitCodeOf({ conclusion: undefined, stop });
}
