// The budget and the caps, which `nextStep` applies to a pass before it starts.
import type { Config } from '../config/config.js';
import { newStopRecord } from '../stop.js';
import { CONTINUE, phrase } from '../wording.js';
import type { Work } from './ledger.js';
import { type Cap, PASSES } from './pass-table.js';
import { dollars, isExhausted, PaidJob, raiseBudgetRemedy } from './spend.js';
import type { PassStep, Step } from './step.js';
import { currentReview, mustFix } from './work.js';

/** How often the fixer may try one finding. */
const MAX_TRIES = 2;

/** For each cap that a pass's row can name: a message if it is reached, or else undefined. */
const CAPS: Record<Cap, (work: Work, caps: Config['caps'], step: PassStep) => string | undefined> = {
  'failed-reviews': ({ counts: { failedReviews } }, caps) =>
    failedReviews >= caps['failed-reviews'] ? `${failedReviews} reviews in a row could not be completed.` : undefined,
  'fix-rounds': (work, caps, { jobs }) => {
    // Commits that are finished may still be published.
    if (!jobs.includes('implement')) return undefined;
    const { rounds, pushes } = work.counts;
    const open = mustFix(currentReview(work));
    if (open.length > 0 && rounds >= caps.rounds) return `Must-fix findings remain after ${rounds} review rounds.`;
    if (rounds > 0 && open.some(({ tried }) => (tried?.length ?? 0) >= MAX_TRIES))
      return 'A finding remains after two attempts to fix it.';
    return pushes >= caps.pushes ? `The branch has had ${pushes} pushes.` : undefined;
  },
};

function capReached(message: string): Step {
  return { kind: 'escalate', stop: newStopRecord('cap', message, phrase`${CONTINUE} to allow as many again.`) };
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
  const why = cap && !isAskedFor ? CAPS[cap](work, caps, counted) : undefined;
  return why ? capReached(why) : step;
}
