import type { RunResult } from '../../stages/runner.js';

/** 0 for success, 1 if the goal was not achieved, 2 for a usage or configuration error, and 3 for an open question. */
export function exitCodeOf({ conclusion, stop }: Pick<RunResult, 'conclusion' | 'stop'>): number {
  if (conclusion?.diagnosis?.ending.startsWith('DONE') && !conclusion.pullUrl) return 0;
  if (stop?.code === 'question') return 3;
  if (stop) return stop.reason === 'usage' || stop.reason === 'sandbox' ? 2 : 1;
  return ['ready', 'merged', 'delegated'].includes(conclusion?.outcome ?? '') ? 0 : 1;
}
