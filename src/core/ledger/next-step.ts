import { type CiVerdict, failureKey } from '../ci/verdict.js';
import { withCopilotFollowed, withDelegate } from '../delegate/rules.js';
import type { CopilotReview } from '../delegate/schema.js';
import { isDiagnosisDue } from '../diagnose/rules.js';
import { retroStep, withRetroAtClose } from '../retro/rules.js';
import { holdsFixer, unresolvedFindings } from '../review/unresolved.js';
import { isLeftToReview, reviewStep } from '../review-only/rules.js';
import { newStopRecord, type StopRecord } from '../stop.js';
import { withItem } from '../umbrella/rules.js';
import { CONTINUE, giveCommand, type Phrase, phrase } from '../wording.js';
import { applyCommand } from './apply-command.js';
import { ciOf } from './ci-state.js';
import type { Command } from './command.js';
import { requestAllowsPush, withRequestEndedIfSettled } from './fix-request.js';
import type { Ledger, Outcome, PassName, Work } from './ledger.js';
import { checksAnswer, isRecheckDue, readiness } from './readiness.js';
import { reconcile } from './reconcile.js';
import type { Job } from './sequence.js';
import type { Situation } from './situation.js';
import { dollars, LEAST_USEFUL_BUDGET, left } from './spend.js';
import { currentReview, isOursToPromote, isReviewed, mustFix } from './work.js';

export type Step =
  | { kind: 'pass'; pass: PassName; jobs: Job[]; verdict?: CopilotReview['kind']; demote?: true }
  | { kind: 'rest'; outcome: Outcome; halt?: StopRecord }
  | { kind: 'escalate'; stop: StopRecord };

export interface Decision {
  /** The ledger with the situation and the commands taken in. */
  ledger: Ledger;
  answers: { command: Command; refusal?: Phrase }[];
  step: Step;
}

const rest = (outcome: Outcome): Step => ({ kind: 'rest', outcome });
const pass = (name: PassName, jobs: Job[]): Step => ({ kind: 'pass', pass: name, jobs });
const WAKE_UP = pass('wake-up', []);
const RECHECK = pass('recheck', ['validate']);
const MAX_RETURNS = 2;

/** What to do next. `route` acts on the answer, and `finalize` uses it to decide whether to start another pass. */
export function nextStep(situation: Situation): Decision {
  let ledger: Ledger = { ...situation.ledger, work: reconcile(situation) };
  const answers = situation.commands.map((command) => {
    const answer = applyCommand(ledger, command, situation);
    ledger = answer.ledger;
    return { command, refusal: answer.refusal };
  });
  ledger = { ...ledger, work: withItem(ledger.work, situation) };
  ledger = { ...ledger, work: withRetroAtClose(withCopilotFollowed(ledger.work, situation), situation) };
  const allowed =
    demotionStep(ledger.work, situation) ?? retroStep(ledger.work, situation) ?? workStep(ledger.work, situation);
  // A run that only reviews starts no other. A push or a command that came meanwhile has a run of its own waiting.
  const isForAnother = situation.reviewOnly && situation.midPass && allowed.kind === 'pass';
  const step = isForAnother ? rest('needs-person') : allowed;
  const outcome = step.kind === 'rest' ? step.outcome : 'continuing';
  const halt = (step.kind === 'rest' && step.halt) || ledger.work.halt;
  const work = { ...ledger.work, outcome, halt };
  const settled =
    step.kind === 'rest' ? withRequestEndedIfSettled(work, ciOf(work, situation)?.state, situation.config) : work;
  return { ledger: { ...ledger, work: settled }, answers, step };
}

/** It comes first, even for work that has stopped. It takes a pass, because only `finalize` has the permission. */
function demotionStep({ demoting, promoted }: Work, { pull, reviewOnly }: Situation): Step | undefined {
  const isDue = demoting && promoted !== null && pull?.state === 'open' && !reviewOnly;
  return isDue ? { kind: 'pass', pass: 'wake-up', jobs: [], demote: true } : undefined;
}

function workStep(work: Work, situation: Situation): Step {
  const limited = (step: Step): Step => withinLimits(step, work, situation);
  return withDelegate(due(work, situation), { work, ci: ciOf(work, situation), limited });
}

function due(work: Work, situation: Situation): Step {
  const pull = work.pull && situation.pull;
  if (pull?.state === 'merged') return rest('merged');
  if (!situation.issue.open || pull?.state === 'closed') return rest('closed');
  if (work.halt) {
    return work.halt.reason === 'budget' && !work.escalated ? { kind: 'escalate', stop: work.halt } : rest('halted');
  }
  if (pull && (pull.fork || situation.reviewOnly || isLeftToReview(work))) return onlyReviewing(work, situation);
  return pull ? withPull(work, situation) : beforePull(work, situation);
}

function onlyReviewing(work: Work, situation: Situation): Step {
  const step = reviewStep(work, situation);
  if (step === 'post') return WAKE_UP;
  return step === 'review' ? pass('review', ['review']) : rest(step);
}

function publishing(work: Work, { config }: Situation): Job[] {
  const jobs: Job[] = ['implement', 'validate', 'publish', 'review'];
  return jobs.filter(
    (job) => !(job === 'implement' && work.kept?.finished) && !(job === 'review' && config.review.length === 0),
  );
}

function beforePull(work: Work, situation: Situation): Step {
  const { gate } = situation;
  if (work.pause) return rest(work.pause.why === 'stopped' ? 'stopped' : 'needs-person');
  if (work.approval) return pass('first', publishing(work, situation));
  if (typeof gate === 'object') return { kind: 'rest', outcome: 'halted', halt: gate };
  if (isDiagnosisDue(work, situation.config))
    return pass('diagnose', work.kept?.finished ? ['validate'] : ['implement', 'validate']);
  if (gate === 'comment') return work.plan ? rest('awaiting-approval') : pass('first', ['plan']);
  const planning: Job[] = work.plan ? [] : ['plan'];
  const approving: Job[] = gate === 'none' ? [] : ['approve'];
  return pass('first', [...planning, ...approving, ...publishing(work, situation)]);
}

function withPull(work: Work, situation: Situation): Step {
  const { config } = situation;
  const fix = pass('fix', publishing(work, situation));
  const review = pass('review', ['review']);
  const reviewed = isReviewed(work, config);
  const mayPush = work.approval !== null || requestAllowsPush(work);

  if (work.review && !work.review.posted) return WAKE_UP;
  if (work.request && !work.request.done) return fix;
  if (work.reviewAsked && config.review.length > 0) return review;
  if (work.pause?.why === 'stopped') return rest('stopped');
  if (work.pause?.why === 'pushed' && isRecheckDue(work, situation)) return RECHECK;
  if (work.pause) return reviewed ? rest('needs-person') : review;
  if (work.kept?.finished && mayPush) return fix;
  if (reviewed && holdsFixer(currentReview(work))) return rest('needs-person');

  const ci = ciOf(work, situation);
  const judged = work.ci?.judged;
  if (ci?.state === 'red' && judged?.key !== failureKey(ci.checks)) return WAKE_UP;
  const breaksCi = ci?.state === 'red' && judged?.failures.some(({ caused }) => caused);
  const hasFindings = mustFix(currentReview(work)).length > 0;

  if (breaksCi || situation.pull?.conflicted || hasFindings) {
    if (!mayPush) return reviewed ? rest('needs-person') : review;
    // CI is let finish first, so that one fix answers both.
    if (ci?.state === 'pending') return ci.mustPoll ? WAKE_UP : rest('awaiting-ci');
    return fix;
  }
  if (isRecheckDue(work, situation)) return RECHECK;
  if (checksAnswer(work, ci?.state).is === 'no') return rest('needs-person');
  if (!reviewed) return review;
  if (unresolvedFindings(currentReview(work)).length > 0) return rest('needs-person');
  return towardsReady(work, ci, situation);
}

/** Nothing is left to fix, check or review. */
function towardsReady(work: Work, ci: CiVerdict | null, { config }: Situation): Step {
  if (ci?.mustPoll || isStale(work, ci)) return WAKE_UP;
  if (readiness(work, ci?.state, config).is === 'yes')
    return work.promoted === work.head || !isOursToPromote(work) ? rest('ready') : WAKE_UP;
  const isCiToCome = ci?.state === 'pending' || ci?.state === 'held';
  return rest(isCiToCome || checksAnswer(work, ci?.state).is === 'yes' ? 'awaiting-ci' : 'needs-person');
}

const isStale = (work: Work, ci: CiVerdict | null): boolean => ci !== null && work.ci?.state !== ci.state;

function withinLimits(step: Step, work: Work, { config }: Situation): Step {
  if (step.kind !== 'pass') return step;
  const { caps } = config;
  const { counts, account } = work;
  const escalate = (message: string): Step => ({
    kind: 'escalate',
    stop: newStopRecord('cap', message, phrase`${CONTINUE} to allow as many again.`),
  });

  // The last pass allowed may still do its own waiting and promoting.
  const passesLeft = caps.passes - counts.passes + (step.pass === 'wake-up' ? 1 : 0);
  if (passesLeft <= 0) return escalate(`The work has taken ${counts.passes} passes without finishing.`);
  const paid = step.jobs.some((job) => job === 'plan' || job === 'implement' || job === 'review');
  if (paid && left(account) < LEAST_USEFUL_BUDGET) {
    const message = `Too little of the ${dollars(account.budget)} budget is left to go on.`;
    return { kind: 'escalate', stop: newStopRecord('budget', message, raiseBudget(account.budget)) };
  }
  const asked = (work.request && !work.request.done) || work.reviewAsked;
  if (asked) return step;
  if (step.pass === 'review' && counts.failedReviews >= caps['failed-reviews']) {
    return escalate(`${counts.failedReviews} reviews in a row could not be completed.`);
  }
  if (step.pass !== 'fix' || !step.jobs.includes('implement')) return step;
  const open = mustFix(currentReview(work));
  if (open.length > 0 && counts.rounds >= caps.rounds) {
    return escalate(`Must-fix findings remain after ${counts.rounds} review rounds.`);
  }
  if (counts.rounds > 0 && open.some(({ tried }) => (tried?.length ?? 0) >= MAX_RETURNS)) {
    return escalate('A finding has outlasted two attempts to fix it.');
  }
  return counts.pushes >= caps.pushes ? escalate(`The branch has had ${counts.pushes} pushes.`) : step;
}

export function raiseBudget(budget: number): Phrase {
  return phrase`To go on, ${giveCommand('continue', { budget: Math.ceil(budget * 2) })}.`;
}
