// How each command changes the work. `command-table.ts` gives each rule its verb.

import { milliseconds } from '../config/duration.js';
import { withApproval, withoutDelegation } from '../delegate/rules.js';
import { withDiagnosisAsked, withDiagnosisWaived } from '../diagnose/rules.js';
import { howToAnswer, openQuestion, withAnswer } from '../question/rules.js';
import { withoutDueRetro } from '../retro/rules.js';
import { applyDismissCommand } from '../review/dismissal.js';
import { remedyOf } from '../stop.js';
import { giveCommand, isPhrase, type Phrase, PULL_REQUEST, phrase, START } from '../wording.js';
import { currentValidation } from './basis.js';
import type { Command } from './command.js';
import { withCommitsDropped } from './earlier-commits.js';
import { requestAllowsPush, withRequestEnded } from './fix-request.js';
import { NO_COUNTS, newWork, type Work } from './ledger.js';
import { isRecheckDue } from './readiness.js';
import { withWorkStopped } from './reconcile.js';
import { refusals } from './refusals.js';
import type { Situation } from './situation.js';
import { withPlanRejected, withReplanAsked } from './work.js';

/** The work after a command, or the reason why the command changes nothing. */
export type CommandRuleResult = Work | Phrase;
export type CommandRule = (work: Work, command: Command, situation: Situation) => CommandRuleResult;

const FROM_A_FORK = phrase`The ${PULL_REQUEST} comes from a fork, so fix-issue can review it, but not change it.`;
const MAX_FIX_REQUESTS = 20;

export const USE_ENVIRONMENT_GATE =
  "This repository approves plans in its environment, so a comment cannot approve one. Use the run's " +
  '**Review deployments** button; the status comment links to it.';

/** Resumes work on a maintainer's command: clears the halt, accepts whatever was pushed, and waits for CI afresh. */
function withWorkResumed(work: Work, { config, now }: Situation): Work {
  return {
    ...work,
    halt: null,
    escalated: false,
    counts: work.halt?.reason === 'cap' ? NO_COUNTS : { ...work.counts, passes: 0 },
    pause: work.pause?.why === 'stopped' ? work.pause : null,
    ci: work.ci && { ...work.ci, state: null, until: now + milliseconds(config.ci.wait) },
  };
}

/** Like `withWorkResumed`, but it also ends a pause from `stop`. */
const withWorkUnpaused = (work: Work, situation: Situation): Work => ({
  ...withWorkResumed(work, situation),
  pause: null,
});

/**
 * What `continue` does to the checks. Failed checks run once more. And if a person took the pull request out of draft
 * before its last change, `continue` confirms that for the current change.
 */
function withChecksContinued(work: Work, situation: Situation): Work {
  if (situation.midPass) return work;
  if (currentValidation(work)?.failure) return { ...work, validation: null };
  const hasSeenChecks = !work.pause && !isRecheckDue(work, situation);
  return hasSeenChecks && work.markedReady && work.promoted === null ? { ...work, markedReady: 'current' } : work;
}

/** Ends any fix request. Asking for a review is not consent to fix what it finds, nor to retry a fix that failed. */
function withoutFixConsent(work: Work): Work {
  const { request, halt, approval } = work;
  return withRequestEnded(request && halt && !approval ? { ...work, request: { ...request, done: true } } : work);
}

function ifPullIsOpen(work: Work, situation: Situation, apply: () => CommandRuleResult): CommandRuleResult {
  const { pull } = situation;
  if (!work.pull) return refusals(situation).noPull;
  if (pull?.state !== 'open') return refusals(situation).closed;
  return apply();
}

/** The refusal of a command that cannot move the work on while a posted question is open. */
function answerFirst(work: Work, { questionComment }: Situation): Phrase | undefined {
  const question = questionComment !== undefined && work.halt?.code === 'question' ? openQuestion(work) : undefined;
  return question && phrase`The work waits for an answer to the ${question.role}'s question. ${howToAnswer(question)}`;
}

/** `/fix-issue continue`, and the plain `/fix-issue`. */
export const resume: CommandRule = (work, command, situation) => {
  if (work.pull && situation.pull?.state === 'closed') return refusals(situation).closed;
  const waiting = answerFirst(work, situation);
  const hasOptions = command.budget !== undefined || command.base !== undefined || command.item !== undefined;
  if (waiting && command.evidence?.kind === 'comment' && !hasOptions && !command.cleared) return waiting;
  const mayNotHaveSeenStop =
    work.pause?.why === 'pushed' || work.pause?.why === 'objected' || work.halt?.reason === 'gate';
  if (situation.midPass && mayNotHaveSeenStop) return work;
  const carriedOver = withWorkUnpaused(withChecksContinued(work, situation), situation);
  // An approval at a terminal ends with its process, so running the command again there counts as asking for a fix.
  const isOurWork = work.pull && (work.pull.ours || work.delegation);
  const asksAgain =
    command.evidence?.kind === 'terminal' && isOurWork && work.plan && !work.approval && !requestAllowsPush(work);
  if (!asksAgain || !command.evidence) return carriedOver;
  return { ...carriedOver, request: { asks: [{ by: command.by, evidence: command.evidence }], done: true } };
};

export const diagnose: CommandRule = (work, command, situation) => {
  if (!work.pull) return withDiagnosisAsked(withWorkUnpaused(work, situation), command);
  return command.evidence?.kind === 'terminal' && work.diagnosis
    ? resume(work, command, situation)
    : refusals(situation).hasPull;
};

export const plan: CommandRule = (work, command, situation) =>
  work.pull
    ? refusals(situation).hasPull
    : withReplanAsked(withDiagnosisWaived(withWorkUnpaused(work, situation), situation.config), command);

export const code: CommandRule = (work, _command, situation) =>
  work.pull
    ? refusals(situation).hasPull
    : withCommitsDropped(withoutDelegation(withWorkUnpaused(work, situation)), 'code');

export const reject: CommandRule = (work, command, situation) => {
  if (work.pull) return refusals(situation).hasPull;
  return work.plan ? withPlanRejected(withWorkUnpaused(work, situation), command) : 'There is no plan to reject.';
};

export const approve: CommandRule = (work, { by, evidence, words }, situation) => {
  const { plan, gate } = situation;
  if (work.pull) return refusals(situation).hasPull;
  const waiting = !work.plan && answerFirst(work, situation);
  if (waiting) return waiting;
  if (!work.plan || plan?.state !== 'intact') {
    return phrase`${work.halt?.reason === 'gate' ? work.halt.message : 'There is no plan to approve.'} ${START} for a new plan.`;
  }
  if (typeof gate === 'object') return phrase`${gate.message} ${remedyOf(gate)}`;
  if (gate === 'environment') return USE_ENVIRONMENT_GATE;
  if (gate !== 'comment') return withWorkUnpaused(work, situation);
  if (evidence?.kind !== 'comment' || evidence.id < plan.lastComment) {
    return 'This approval is older than the plan. Read the plan, then approve again.';
  }
  // Existing commits were made without this approval's amendments, so they count as unfinished.
  const kept = work.kept && { ...work.kept, finished: false };
  const approved = { ...withWorkUnpaused(work, situation), kept, plan: { ...work.plan, gate } };
  return withApproval(approved, { by, digest: work.plan.digest, evidence }, words);
};

export const answer: CommandRule = (work, command, situation) => {
  const answered = withAnswer(work, command, situation);
  return isPhrase(answered) ? answered : withWorkUnpaused(answered, situation);
};

export const review: CommandRule = (work, _command, situation) => {
  if (situation.config.review.length === 0) return 'Reviews are turned off by `review: none` in the configuration.';
  return ifPullIsOpen(work, situation, () => ({
    ...withWorkResumed(withoutFixConsent(work), situation),
    reviewAsked: true,
  }));
};

export const dismiss: CommandRule = (work, command, situation) =>
  ifPullIsOpen(work, situation, () => applyDismissCommand(work, command));

export const fix: CommandRule = (work, { by, evidence }, situation) =>
  ifPullIsOpen(work, situation, () =>
    situation.pull?.fork
      ? FROM_A_FORK
      : {
          ...withWorkResumed(work, situation),
          kept: work.kept && { ...work.kept, finished: false },
          request: evidence && {
            asks: [...(work.request?.done === false ? work.request.asks : []), { by, evidence }].slice(
              -MAX_FIX_REQUESTS,
            ),
            done: false,
          },
        },
  );

export const restart: CommandRule = (work, command, { config, pull, issue, local, now }) => {
  if (issue.isPull) return phrase`A fresh start needs an issue. ${giveCommand('restart')} there.`;
  if (work.pull?.ours && pull?.state === 'open') return refusals({ local }).stillOpen;
  const fresh = newWork({ requester: command.by, base: work.base, budget: config.budget, now });
  const carriedOver = { labelled: issue.labelled, revision: work.revision, escalations: work.escalations };
  const restarted = {
    ...fresh,
    ...carriedOver,
    item: work.item,
    whole: work.whole,
    replaces: work.pull?.number ?? null,
  };
  return withReplanAsked(withCommitsDropped(restarted, 'restart', work), command);
};

export const stop: CommandRule = (work, { by }) => withWorkStopped(withoutDueRetro(work), by);

/** Always a refusal, to which the reply adds the list of commands. */
export const help = (_work: Work, { mistake }: Command): Phrase => mistake ?? '';
