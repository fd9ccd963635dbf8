import { type CiVerdict, failureKey } from '../ci/verdict.js';
import { delegatedStep, isDelegated, withCopilotProgress } from '../delegate/rules.js';
import { isDiagnosisDue } from '../diagnose/rules.js';
import { openQuestion, QuestionStop } from '../question/rules.js';
import { answersWithoutRuling, replyStep, withThreadsToResolve } from '../replies/rules.js';
import { withRepliesAnswered } from '../replies/ruling.js';
import type { Answer } from '../replies/schema.js';
import { retroStep, withNeedlessRetroEnded, withRetroAtClose } from '../retro/rules.js';
import { blocksFixer, unresolvedFindings } from '../review/unresolved.js';
import { isLeftToReview, type ReviewOnly, reviewOnlyOf, reviewOnlyStep } from '../review-only/rules.js';
import { withTimeRecorded } from '../stats/record.js';
import { stopRecord } from '../stop.js';
import { withItem } from '../umbrella/rules.js';
import type { Phrase } from '../wording.js';
import { applyCommand } from './apply-command.js';
import { currentCiVerdict } from './ci-state.js';
import type { Command } from './command.js';
import { requestAllowsPush, withRequestEndedIfSettled } from './fix-request.js';
import type { Ledger, Work } from './ledger.js';
import { withinLimits, withSettledHaltEnded } from './limits.js';
import { jobsOf, PASSES, type WorkPass } from './pass-table.js';
import { checksAnswer, isRecheckDue, readiness } from './readiness.js';
import { reconcile } from './reconcile.js';
import type { SideSituation, Situation } from './situation.js';
import { idleStep, passStep, type SideStep, type Step, taskStep } from './step.js';
import { currentReview, isOursToPromote, isReviewed, mustFix } from './work.js';

export interface Decision {
  /** The ledger, updated with the situation and the commands. */
  ledger: Ledger;
  /** Each command, with the reason if it was refused. */
  answers: { command: Command; refusal?: Phrase }[];
  /** The answers to replies that get no ruling, which the ledger already counts as given. */
  threadAnswers: Answer[];
  step: Step;
  /** Set when this run may review, and do nothing else. */
  reviewOnly: ReviewOnly | undefined;
}

const WATCH_CI = taskStep('watch-ci');
const RECHECK = passStep('recheck');
const REVIEW = passStep('review');

/**
 * Decides what happens next, and with which jobs. `route` acts on the answer, and `finalize` uses it to decide whether
 * to start another pass.
 */
export function nextStep(situation: Situation): Decision;
export function nextStep(situation: SideSituation): { step: SideStep };
export function nextStep(given: Situation | SideSituation): Decision | { step: SideStep } {
  if ('sidePass' in given) return { step: sideStep(given) };
  const { ledger, answers } = withCommandsApplied(given);
  const updated = [
    withItem,
    withCopilotProgress,
    withRetroAtClose,
    withNeedlessRetroEnded,
    withThreadsToResolve,
  ].reduce((before, rule) => rule(before, given), withSettledHaltEnded(ledger.work));
  const threadAnswers = answersWithoutRuling(updated, given);
  const work = withRepliesAnswered(updated, threadAnswers);
  const reviewOnly = reviewOnlyOf(work, given);
  const situation = { ...given, reviewOnly };
  // Going back to draft and the retro come after the work has ended, so the work's caps do not stop them.
  const due = demotionStep(work, situation) ?? retroStep(work, situation) ?? workStep(work, situation);
  const step = forThisRun(due, situation);
  return {
    ledger: { ...ledger, work: withStepRecorded(work, step, situation) },
    answers,
    threadAnswers,
    step,
    reviewOnly,
  };
}

function sideStep({ config, sidePass, isOverDailyCap }: SideSituation): SideStep {
  const { budget, daily } = PASSES[sidePass].limits(config);
  if (daily && isOverDailyCap) return { kind: 'decline', why: daily.usedUp };
  return { kind: 'side-pass', pass: sidePass, jobs: jobsOf(sidePass), allowance: budget };
}

function withCommandsApplied(situation: Situation): Pick<Decision, 'ledger' | 'answers'> {
  let ledger: Ledger = { ...situation.ledger, work: reconcile(situation) };
  const answers = situation.commands.map((command) => {
    const answer = applyCommand(ledger, command, situation);
    ledger = answer.ledger;
    return { command, refusal: answer.refusal };
  });
  return { ledger, answers };
}

/** Adjusts a step that this run cannot carry out, so that another run does it. */
function forThisRun(step: Step, { reviewOnly, midPass, gate, isRerun }: Situation): Step {
  if (step.kind !== 'pass') return step;
  // A run that only reviews starts no other. A push or a command that came meanwhile has a run of its own waiting.
  if (reviewOnly && midPass) return idleStep('needs-person');
  // GitHub's approval records do not say which attempt they are from, so a re-run hands the gate to a fresh run.
  return isRerun && gate === 'environment' && step.jobs.includes('approve') ? { ...step, jobs: [] } : step;
}

function withStepRecorded(before: Work, step: Step, situation: Situation): Work {
  const work = situation.keptCommitsLost ? { ...before, kept: null } : before;
  if (step.kind !== 'idle') return { ...work, outcome: 'continuing' };
  const timed = step.outcome === 'ready' ? withTimeRecorded(work, 'ready', situation.now) : work;
  const idle = { ...timed, outcome: step.outcome, halt: step.halt ?? work.halt };
  return withRequestEndedIfSettled(idle, currentCiVerdict(idle, situation)?.state, situation.config);
}

/**
 * The step that puts a pull request back to draft, even for work that has stopped. It needs a pass, because only
 * `finalize` has the permission.
 */
function demotionStep({ demoting, promoted }: Work, { pull, reviewOnly }: Situation): Step | undefined {
  const isDue = demoting && promoted !== null && pull?.state === 'open' && !reviewOnly;
  return isDue ? taskStep('demote') : undefined;
}

function workStep(work: Work, situation: Situation): Step {
  const own = ownStep(work, situation);
  const next = withinLimits(isDelegated(work) ? delegatedStep(own, work, situation) : own, work, situation.config);
  return replyStep(next, work, situation) ?? next;
}

/** What is due if we do the work ourselves. */
function ownStep(work: Work, situation: Situation): Step {
  const pull = work.pull && situation.pull;
  if (pull?.state === 'merged') return idleStep('merged');
  if (!situation.issue.open || pull?.state === 'closed') return idleStep('closed');
  if (work.halt) {
    return work.halt.reason === 'budget' && !work.escalated
      ? { kind: 'escalate', stop: work.halt }
      : idleStep('halted');
  }
  if (pull && (pull.fork || situation.reviewOnly || isLeftToReview(work))) return reviewOnlyStep(work, situation);
  return pull ? stepWithPull(work, situation) : stepBeforePull(work, situation);
}

/** A pass with the jobs of its row, except those that are done already or turned off. */
function passFor(pass: WorkPass, work: Work, { config, gate, keptCommitsLost }: Situation): Step {
  return passStep(pass, {
    plan: work.plan !== null,
    approve: work.approval !== null || gate === 'none',
    implement: work.kept?.finished && !keptCommitsLost,
    review: config.review.length === 0,
  });
}

function stepBeforePull(work: Work, situation: Situation): Step {
  const { gate } = situation;
  if (work.pause) return idleStep(work.pause.why === 'stopped' ? 'stopped' : 'needs-person');
  const question = openQuestion(work);
  if (question) return { kind: 'idle', outcome: 'halted', halt: stopRecord(new QuestionStop(question)) };
  if (work.approval) return passFor('first', work, situation);
  if (typeof gate === 'object') return { kind: 'idle', outcome: 'halted', halt: gate };
  if (isDiagnosisDue(work, situation.config)) return passFor('diagnose', work, situation);
  if (gate !== 'comment') return passFor('first', work, situation);
  // No job waits for a comment, so the pass ends with the plan.
  return work.plan ? idleStep('awaiting-approval') : { kind: 'pass', pass: 'first', jobs: ['plan'] };
}

function stepWithPull(work: Work, situation: Situation): Step {
  const { config } = situation;
  const fix = passFor('fix', work, situation);
  const reviewed = isReviewed(work, config);
  const mayPush = work.approval !== null || requestAllowsPush(work);

  if (work.review && !work.review.posted) return WATCH_CI;
  if (work.request && !work.request.done) return fix;
  if (work.reviewAsked && config.review.length > 0) return REVIEW;
  if (work.pause?.why === 'stopped') return idleStep('stopped');
  if (work.pause?.why === 'pushed' && isRecheckDue(work, situation)) return RECHECK;
  if (work.pause) return reviewed ? idleStep('needs-person') : REVIEW;
  if (work.kept?.finished && mayPush) return fix;
  if (reviewed && blocksFixer(currentReview(work))) return idleStep('needs-person');

  const ci = currentCiVerdict(work, situation);
  const judged = work.ci?.judged;
  if (ci?.state === 'red' && judged?.key !== failureKey(ci.checks)) return WATCH_CI;
  const breaksCi = ci?.state === 'red' && judged?.failures.some(({ caused }) => caused);
  const hasFindings = mustFix(currentReview(work)).length > 0;

  if (breaksCi || situation.pull?.conflicted || hasFindings) {
    if (!mayPush) return reviewed ? idleStep('needs-person') : REVIEW;
    // Wait for CI to finish, so that one fix covers its failures too.
    if (ci?.state === 'pending') return ci.mustPoll ? WATCH_CI : idleStep('awaiting-ci');
    return fix;
  }
  if (isRecheckDue(work, situation)) return RECHECK;
  if (checksAnswer(work, ci?.state).is === 'no') return idleStep('needs-person');
  if (!reviewed) return REVIEW;
  if (unresolvedFindings(currentReview(work)).length > 0) return idleStep('needs-person');
  return stepTowardsReady(work, ci, situation);
}

/** The step when nothing is left to fix, check or review. */
function stepTowardsReady(work: Work, ci: CiVerdict | null, { config }: Situation): Step {
  if (ci?.mustPoll || isCiRecordStale(work, ci)) return WATCH_CI;
  if (readiness(work, ci?.state, config).is === 'yes')
    return work.promoted === work.head || !isOursToPromote(work) ? idleStep('ready') : WATCH_CI;
  const isCiToCome = ci?.state === 'pending' || ci?.state === 'held';
  return idleStep(isCiToCome || checksAnswer(work, ci?.state).is === 'yes' ? 'awaiting-ci' : 'needs-person');
}

/** Whether CI's state differs from the one in the ledger. */
const isCiRecordStale = (work: Work, ci: CiVerdict | null): boolean => ci !== null && work.ci?.state !== ci.state;
