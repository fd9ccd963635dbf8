import { codeOf, remedyOf, type StopRecord } from '../core/stop.js';
import { toText } from '../core/wording.js';
import type { Terminal } from './terminal.js';

/** What each command prints beside `error` when it has no result. */
const WITHOUT_RESULT: Record<string, object> = {
  backtest: { cases: [], passedOver: [], configurations: [], comparison: null, cost: 0, otherCost: 0 },
  doctor: { healthy: false, lines: [] },
  list: { work: [] },
  prove: { verdict: 'not-proven' },
  review: { complete: false, clean: false, findings: [], cost: 0 },
  triage: { outcome: null, cost: 0, report: '' },
};

export function errorOf(terminal: Terminal, stop: StopRecord | undefined): object | null {
  if (!stop) return null;
  return {
    reason: stop.reason,
    code: codeOf(stop),
    message: stop.message,
    mend: toText(remedyOf(stop), terminal.wording),
  };
}

export function withoutResult(terminal: Terminal, command: string, stop: StopRecord | undefined): object {
  return { ...WITHOUT_RESULT[command], error: errorOf(terminal, stop) };
}
