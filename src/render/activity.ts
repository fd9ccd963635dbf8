import { hasLoop } from '../core/diagnose/rules.js';
import type { PassName, Work } from '../core/ledger/ledger.js';

export type Activity =
  | 'reproducing the bug'
  | 'planning'
  | 'at the gate'
  | 'testing the hypotheses'
  | 'implementing'
  | 'fixing'
  | 'checking and publishing the change'
  | 'publishing the change'
  | 'checking the branch again'
  | 'reviewing'
  | 'judging a CI failure'
  | 'looking at CI'
  | 'handing the plan to Copilot'
  | 'looking back on the work'
  | 'ending the pass';

/** What the run that owns the work is doing. A pass has several jobs, and the allowance that is reserved tells which. */
export function activityOf(work: Work, pass: PassName): Activity {
  const { reserved } = work.account;
  if (pass === 'diagnose') return 'reproducing the bug';
  if (pass === 'recheck') return 'checking the branch again';
  if (pass === 'delegate') return 'handing the plan to Copilot';
  if (pass === 'retro') return 'looking back on the work';
  if ('plan' in reserved) return 'planning';
  if ('review' in reserved) return 'reviewing';
  if ('finalize' in reserved) return 'judging a CI failure';
  if ('implement' in reserved) {
    if (work.pull) return 'fixing';
    return hasLoop(work) ? 'testing the hypotheses' : 'implementing';
  }
  if (work.plan && !work.approval && !work.pull && pass === 'first') return 'at the gate';
  if (work.pushing && pass !== 'wake-up') return 'publishing the change';
  if (work.kept?.finished && pass !== 'wake-up' && pass !== 'review') return 'checking and publishing the change';
  return work.pull && work.ci?.state ? 'looking at CI' : 'ending the pass';
}
