// How errors appear in the output of `--json`.
import { codeOf, remedyOf, type StopRecord } from '../../core/stop.js';
import { toText } from '../../core/wording.js';
import type { Terminal } from './index.js';

/** What each command prints beside `error` when it has no result. */
const EMPTY_RESULTS: Record<string, object> = {
  ask: { answer: null, commit: null, citations: [], cutShort: false, cost: 0 },
  backtest: { cases: [], passedOver: [], configurations: [], comparison: null, cost: 0, otherCost: 0 },
  doctor: { healthy: false, lines: [] },
  list: { work: [] },
  prove: { verdict: 'not-proven' },
  remember: { path: null, added: false, paths: [] },
  review: { complete: false, clean: false, findings: [], cost: 0 },
  stats: { cost: null, work: [] },
  triage: { outcome: null, cost: 0, report: '' },
};

/** The `error` field. Its key `mend` holds the remedy. */
export function jsonError(terminal: Terminal, stop: StopRecord | undefined): object | null {
  if (!stop) return null;
  return {
    reason: stop.reason,
    code: codeOf(stop),
    message: stop.message,
    mend: toText(remedyOf(stop), terminal.wording),
  };
}

/** The whole output of a command that failed before it had a result. */
export function jsonWithoutResult(terminal: Terminal, command: string, stop: StopRecord | undefined): object {
  return { ...EMPTY_RESULTS[command], error: jsonError(terminal, stop) };
}
