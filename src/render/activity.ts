import { hasLoop } from '../core/diagnose/rules.js';
import type { Work } from '../core/ledger/ledger.js';
import { jobsOf, PASSES, type WorkPass } from '../core/ledger/pass-table.js';

/** The status comment's headlines, for passes that have no `activity` in the pass table. */
const ACTIVITY_TEXT = {
  plan: 'planning',
  gate: 'at the gate',
  probe: 'testing the hypotheses',
  implement: 'implementing',
  fix: 'fixing',
  validate: 'checking and publishing the change',
  publish: 'publishing the change',
  review: 'reviewing',
  'judge-ci': 'judging a CI failure',
  ci: 'looking at CI',
  finalize: 'ending the pass',
};
export type Activity = keyof typeof ACTIVITY_TEXT | WorkPass;

/** What the run that owns the work is doing. */
export function activityOf(work: Work, pass: WorkPass): { code: Activity; text: string } {
  const { activity } = PASSES[pass];
  if (activity) return { code: pass, text: activity };
  const code = jobActivity(work, pass);
  return { code, text: ACTIVITY_TEXT[code] };
}

/** Works out which of a pass's jobs is running, mainly from which one has an allowance reserved. */
function jobActivity(work: Work, pass: WorkPass): keyof typeof ACTIVITY_TEXT {
  const jobs = jobsOf(pass);
  const { reserved } = work.account;
  if ('plan' in reserved) return 'plan';
  if ('review' in reserved) return 'review';
  if ('finalize' in reserved) return 'judge-ci';
  if ('implement' in reserved) {
    if (work.pull) return 'fix';
    return hasLoop(work) ? 'probe' : 'implement';
  }
  if (work.plan && !work.approval && !work.pull && jobs.includes('approve')) return 'gate';
  if (work.pushing && jobs.includes('publish')) return 'publish';
  if (work.kept?.finished && jobs.includes('validate')) return 'validate';
  return work.pull && work.ci?.state ? 'ci' : 'finalize';
}
