import { hasLoop } from '../core/diagnose/rules.js';
import type { PassName, Work } from '../core/ledger/ledger.js';

/** The status comment's headline for each thing that a run can be doing. */
export const ACTIVITY_TEXT = {
  reproduce: 'reproducing the bug',
  plan: 'planning',
  gate: 'at the gate',
  probe: 'testing the hypotheses',
  implement: 'implementing',
  fix: 'fixing',
  validate: 'checking and publishing the change',
  publish: 'publishing the change',
  recheck: 'checking the branch again',
  review: 'reviewing',
  'judge-ci': 'judging a CI failure',
  ci: 'looking at CI',
  delegate: 'handing the plan to Copilot',
  retro: 'looking back on the work',
  finalize: 'ending the pass',
};
export type Activity = keyof typeof ACTIVITY_TEXT;

/** What the run that owns the work is doing. A pass has several jobs, and the allowance that is reserved tells which. */
export function activityOf(work: Work, pass: PassName): Activity {
  const { reserved } = work.account;
  if (pass === 'diagnose') return 'reproduce';
  if (pass === 'recheck') return 'recheck';
  if (pass === 'delegate') return 'delegate';
  if (pass === 'retro') return 'retro';
  if ('plan' in reserved) return 'plan';
  if ('review' in reserved) return 'review';
  if ('finalize' in reserved) return 'judge-ci';
  if ('implement' in reserved) {
    if (work.pull) return 'fix';
    return hasLoop(work) ? 'probe' : 'implement';
  }
  if (work.plan && !work.approval && !work.pull && pass === 'first') return 'gate';
  if (work.pushing && pass !== 'wake-up') return 'publish';
  if (work.kept?.finished && pass !== 'wake-up' && pass !== 'review') return 'validate';
  return work.pull && work.ci?.state ? 'ci' : 'finalize';
}
