import { milliseconds } from '../config/duration.js';
import { takenBack, withApproval } from '../delegate/rules.js';
import { withDiagnosisAsked, withDiagnosisWaived } from '../diagnose/rules.js';
import { withoutDueRetro, withRetroAsked } from '../retro/rules.js';
import { withDismissalObeyed } from '../review/dismissal.js';
import { remedyOf } from '../stop.js';
import { asksForNextItem, atNextItem, withPick } from '../umbrella/rules.js';
import { giveCommand, isPhrase, type Phrase, PULL_REQUEST, phrase, START } from '../wording.js';
import { currentValidation } from './basis.js';
import type { Command, Verb } from './command.js';
import { withCommitsDropped } from './earlier-commits.js';
import { requestAllowsPush, withRequestEnded } from './fix-request.js';
import { type Ledger, NO_COUNTS, newWork, type Work } from './ledger.js';
import { isRecheckDue } from './readiness.js';
import { stopped } from './reconcile.js';
import { refusals } from './refusals.js';
import type { Situation } from './situation.js';
import { dollars, total } from './spend.js';
import { guided, rejected } from './work.js';

/** The work after a command, or the reason why the command changes nothing. */
type Answer = Work | Phrase;
type Rule = (work: Work, command: Command, situation: Situation) => Answer;

const FROM_A_FORK = phrase`The ${PULL_REQUEST} comes from a fork, so fix-issue can review it, but not change it.`;
const MAX_EARLIER = 20;
const MAX_ASKS = 20;

export const NOT_AT_THIS_GATE =
  "This repository approves plans in its environment, and a comment cannot stand in for that. Use the run's " +
  '**Review deployments** button; the status comment links to it.';

/** A writer's command lifts a halt, adopts whatever was pushed, and looks at CI again. */
function resumed(work: Work, { config, now }: Situation): Work {
  return {
    ...work,
    halt: null,
    escalated: false,
    counts: work.halt?.reason === 'cap' ? NO_COUNTS : { ...work.counts, passes: 0 },
    pause: work.pause?.why === 'stopped' ? work.pause : null,
    ci: work.ci && { ...work.ci, state: null, until: now + milliseconds(config.ci.wait) },
  };
}

const unpaused = (work: Work, situation: Situation): Work => ({ ...resumed(work, situation), pause: null });

/**
 * `continue` runs checks that failed once more. And where a person had taken the pull request out of draft before
 * its last change, it is their word for this one too.
 */
function withChecksAnswered(work: Work, situation: Situation): Work {
  if (situation.midPass) return work;
  if (currentValidation(work)?.failure) return { ...work, validation: null };
  const isInformed = !work.pause && !isRecheckDue(work, situation);
  return isInformed && work.markedReady && work.promoted === null ? { ...work, markedReady: 'current' } : work;
}

/** Asking for a review is no consent to fix what it finds, nor to take up a fix that has failed. */
function onlyToReview(work: Work): Work {
  const { request, halt, approval } = work;
  return withRequestEnded(request && halt && !approval ? { ...work, request: { ...request, done: true } } : work);
}

function unlessPullIsOpen(work: Work, situation: Situation, answer: () => Answer): Answer {
  const { pull } = situation;
  if (!work.pull) return refusals(situation).noPull;
  if (pull?.state !== 'open') return refusals(situation).closed;
  return answer();
}

const RULES: Record<Exclude<Verb, 'help'>, Rule> = {
  continue: (work, command, situation) => {
    if (work.pull && situation.pull?.state === 'closed') return refusals(situation).closed;
    const unseen = work.pause?.why === 'pushed' || work.pause?.why === 'objected' || work.halt?.reason === 'gate';
    if (situation.midPass && unseen) return work;
    const carried = unpaused(withChecksAnswered(work, situation), situation);
    // A terminal's approval does not outlast its process, so running again there is the asking.
    const isOurWork = work.pull && (work.pull.ours || work.delegation);
    const asksAgain =
      command.evidence?.kind === 'terminal' && isOurWork && work.plan && !work.approval && !requestAllowsPush(work);
    if (!asksAgain || !command.evidence) return carried;
    return { ...carried, request: { asks: [{ by: command.by, evidence: command.evidence }], done: true } };
  },
  diagnose: (work, command, situation) => {
    if (!work.pull) return withDiagnosisAsked(unpaused(work, situation), command);
    return command.evidence?.kind === 'terminal' && work.diagnosis
      ? RULES.continue(work, command, situation)
      : refusals(situation).hasPull;
  },
  plan: (work, command, situation) =>
    work.pull
      ? refusals(situation).hasPull
      : guided(withDiagnosisWaived(unpaused(work, situation), situation.config), command),
  code: (work, _command, situation) =>
    work.pull ? refusals(situation).hasPull : withCommitsDropped(takenBack(unpaused(work, situation)), 'code'),
  reject: (work, command, situation) => {
    if (work.pull) return refusals(situation).hasPull;
    return work.plan ? rejected(unpaused(work, situation), command) : 'There is no plan to reject.';
  },
  approve: (work, { by, evidence, words }, situation) => {
    const { plan, gate } = situation;
    if (work.pull) return refusals(situation).hasPull;
    if (!work.plan || plan?.state !== 'intact') {
      return phrase`${work.halt?.reason === 'gate' ? work.halt.message : 'There is no plan to approve.'} ${START} for a new plan.`;
    }
    if (typeof gate === 'object') return phrase`${gate.message} ${remedyOf(gate)}`;
    if (gate === 'environment') return NOT_AT_THIS_GATE;
    if (gate !== 'comment') return unpaused(work, situation);
    if (evidence?.kind !== 'comment' || evidence.id < plan.lastComment) {
      return 'This approval is older than the plan. Read the plan, then approve again.';
    }
    // Commits made under the earlier words have not heard the new ones.
    const kept = work.kept && { ...work.kept, finished: false };
    const approved = { ...unpaused(work, situation), kept, plan: { ...work.plan, gate } };
    return withApproval(approved, { by, digest: work.plan.digest, evidence }, words);
  },
  review: (work, _command, situation) => {
    if (situation.config.review.length === 0) return 'Reviews are turned off by `review: none` in the configuration.';
    return unlessPullIsOpen(work, situation, () => ({ ...resumed(onlyToReview(work), situation), reviewAsked: true }));
  },
  dismiss: (work, command, situation) => unlessPullIsOpen(work, situation, () => withDismissalObeyed(work, command)),
  fix: (work, { by, evidence }, situation) =>
    unlessPullIsOpen(work, situation, () =>
      situation.pull?.fork
        ? FROM_A_FORK
        : {
            ...resumed(work, situation),
            kept: work.kept && { ...work.kept, finished: false },
            request: evidence && {
              asks: [...(work.request?.done === false ? work.request.asks : []), { by, evidence }].slice(-MAX_ASKS),
              done: false,
            },
          },
    ),
  restart: (work, command, { config, pull, issue, local }) => {
    if (issue.isPull) return phrase`A fresh start needs an issue. ${giveCommand('restart')} there.`;
    if (work.pull?.ours && pull?.state === 'open') return refusals({ local }).stillOpen;
    const fresh = newWork({ requester: command.by, base: work.base, budget: config.budget });
    const carried = { labelled: issue.labelled, revision: work.revision, escalations: work.escalations };
    const restarted = { ...fresh, ...carried, item: work.item, whole: work.whole, replaces: work.pull?.number ?? null };
    return guided(withCommitsDropped(restarted, 'restart', work), command);
  },
  stop: (work, { by }) => stopped(withoutDueRetro(work), by),
  retro: withRetroAsked,
  // It has a pass of its own, which the work never hears of.
  triage: (work) => work,
};

function withOptions(work: Work, command: Command, situation: Situation): Answer {
  const { base, budget, cleared, item } = command;
  const picked = item === undefined ? work : withPick(work, command, situation);
  if (typeof picked === 'string') return picked;
  let chosen = cleared ? { ...picked, cleared } : picked;
  if (base !== undefined && base !== work.base) {
    if (work.pull) return refusals(situation).hasPull;
    chosen = { ...guided(chosen, { by: '', words: '' }), base };
  }
  if (budget === undefined) return chosen;
  const spent = total(work.account.charges);
  if (budget <= spent)
    return `The budget is for the whole work, so it must be above the ${dollars(spent)} spent so far.`;
  return { ...chosen, ownBudget: true, account: { ...chosen.account, budget } };
}

/** Applies one command. A refusal leaves the work as it was; `help` is a refusal with no reason. */
export function applyCommand(
  ledger: Ledger,
  command: Command,
  situation: Situation,
): { ledger: Ledger; refusal?: Phrase } {
  if (command.verb === 'help') return { ledger, refusal: command.mistake ?? '' };
  if (!situation.issue.open && command.verb !== 'stop' && command.verb !== 'retro')
    return { ledger, refusal: 'This is closed. Reopen it first.' };
  const movesOn = asksForNextItem(ledger.work, command, situation);
  const from = movesOn ? atNextItem(ledger, command, situation) : ledger;
  if (typeof from === 'string') return { ledger, refusal: from };
  const ruled = movesOn ? guided(from.work, command) : RULES[command.verb](ledger.work, command, situation);
  const work = isPhrase(ruled) ? ruled : withOptions(ruled, command, situation);
  if (isPhrase(work)) return { ledger, refusal: work };
  if (command.verb !== 'restart' && !movesOn) return { ledger: { ...ledger, work } };
  const { pull, branch, account } = ledger.work;
  const earlier = [...ledger.earlier, { pull: pull?.number ?? null, branch, spent: total(account.charges) }];
  return { ledger: { ...from, work, earlier: earlier.slice(-MAX_EARLIER) } };
}
