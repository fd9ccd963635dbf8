import { total } from '../core/ledger/spend.js';
import { resultOf } from '../core/results/index.js';
import { Stop } from '../core/stop.js';
import { errorOf } from './json-error.js';
import { whereabouts } from './place.js';
import { exitCodeOf, modelAccess, type RunRequest, run } from './run.js';
import { parseTarget } from './target.js';
import type { Terminal } from './terminal.js';

export interface TriageRequest extends Pick<RunRequest, 'cwd' | 'product' | 'environment'> {
  issue: string;
  guidance: string;
  json: boolean;
}

/** What `/fix-issue triage` does, as you. Any outcome is a success. */
export async function triage(terminal: Terminal, { issue, guidance, json, ...shared }: TriageRequest): Promise<number> {
  const { serverUrl } = await whereabouts(shared);
  if ('words' in parseTarget(issue, serverUrl)) {
    throw new Stop('usage', 'Triage is for an issue on GitHub.', 'Give a number, a URL or owner/repo#N.');
  }
  const {
    sideResults = {},
    stop,
    note,
  } = await run(terminal, {
    ...shared,
    argument: issue,
    models: modelAccess(shared.environment),
    approve: false,
    command: { verb: 'triage', words: guidance },
    overrides: {},
  });
  const intake = resultOf(sideResults, 'classify');
  const { outcome = null, report = note } = intake?.value?.intake ?? {};
  if (stop) terminal.error(stop);
  else terminal.show(report);
  if (json) terminal.print({ outcome, cost: total(intake?.charges ?? []), error: errorOf(terminal, stop), report });
  return outcome ? 0 : exitCodeOf({ conclusion: undefined, stop });
}
