// The budget and the caps, which `nextStep` applies to a pass before it starts.
import type { Config } from '../config/config.js';
import { newStopRecord } from '../stop.js';
import type { StopCode } from '../stop-codes.js';
import { CONTINUE, phrase } from '../wording.js';
import type { Work } from './ledger.js';
import { type Cap, PASSES } from './pass-table.js';
import { dollars, isExhausted, PaidJob, raiseBudgetRemedy } from './spend.js';
import type { PassStep, Step } from './step.js';
import { currentReview, mustFix } from './work.js';

/** How often the fixer may try one finding. */
const MAX_TRIES = 2;

function capReached(message: string, code: StopCode = 'cap'): Step {
  return { kind: 'escalate', stop: newStopRecord(code, message, phrase`${CONTINUE} to allow as many again.`) };
}

/** For each cap that a pass's row can name: the escalation if it is reached, or else undefined. */
const CAPS: Record<Cap, (work: Work, caps: Config['caps'], step: PassStep) => Step | undefined> = {
  'failed-reviews': ({ counts: { failedReviews } }, caps) =>
    failedReviews >= caps['failed-reviews']
      ? capReached(`${failedReviews} reviews in a row could not be completed.`)
      : undefined,
  'fix-rounds': (work, caps, { jobs }) => {
    // Commits that are finished may still be published.
    if (!jobs.includes('implement')) return undefined;
    const { rounds, pushes } = work.counts;
    const open = mustFix(currentReview(work));
    if (open.length > 0 && rounds >= caps.rounds)
      return capReached(`Must-fix findings remain after ${rounds} review rounds.`, 'findings-remain');
    if (rounds > 0 && open.some(({ tried }) => (tried?.length ?? 0) >= MAX_TRIES))
      return capReached('A finding remains after two attempts to fix it.', 'findings-remain');
    return pushes >= caps.pushes ? capReached(`The branch has had ${pushes} pushes.`) : undefined;
  },
};

/**
 * Ends a halt for must-fix findings once all of them are dismissed or withdrawn. Unlike `continue`, it grants no more
 * rounds and ends no pause.
 */
export function withSettledHaltEnded(work: Work): Work {
  const review = currentReview(work);
  const isSettled = work.halt?.code === 'findings-remain' && review !== null && mustFix(review).length === 0;
  return isSettled ? { ...work, halt: null, escalated: false } : work;
}

/** The step itself, or an escalation if it would exceed a limit. */
export function withinLimits(step: Step, work: Work, { caps }: Config): Step {
  if (step.kind !== 'pass') return step;
  const counted = step.countsAs ?? step;
  const { counts, account } = work;

  // The last allowed pass may still wait for CI and mark the pull request ready.
  const passesLeft = caps.passes - counts.passes + (counted.task ? 1 : 0);
  if (passesLeft <= 0) return capReached(`The work has taken ${counts.passes} passes without finishing.`);
  if (isExhausted(account) && PaidJob.options.some((job) => counted.jobs.includes(job))) {
    const message = `Too little of the ${dollars(account.budget)} budget is left to go on.`;
    return { kind: 'escalate', stop: newStopRecord('budget', message, raiseBudgetRemedy(account.budget)) };
  }
  const { cap } = PASSES[counted.pass];
  const isAskedFor = (work.request && !work.request.done) || work.reviewAsked;
  return (cap && !isAskedFor && CAPS[cap](work, caps, counted)) || step;
}
