import { milliseconds } from '../config/duration.js';
import { withAnswerChecked } from '../question/rules.js';
import { withDismissed } from '../review/dismissal.js';
import { isReadOnlyPull, withFreshStart } from '../review-only/rules.js';
import { withOwnPush, withPersonsPush } from '../stats/record.js';
import { newStopRecord } from '../stop.js';
import { phrase, START } from '../wording.js';
import { atBasis, isOtherBasis } from './basis.js';
import { withCommitsDropped } from './earlier-commits.js';
import { withRequestEnded } from './fix-request.js';
import type { Work } from './ledger.js';
import type { Situation } from './situation.js';
import { PaidJob, settle } from './spend.js';
import { newCiRecord, withAutomaticApproval, withoutPlan } from './work.js';

const VOID_PLAN_MESSAGES = {
  edited: 'The plan comment was edited, so the plan and any approval of it are void.',
  missing: 'The plan comment is gone, so the plan and any approval of it are void.',
  'issue-changed': "The issue's title or text changed after the plan was made, so the plan and any approval are void.",
} as const;

export function voidPlanStop(state: keyof typeof VOID_PLAN_MESSAGES): NonNullable<Work['halt']> {
  return newStopRecord('plan-void', VOID_PLAN_MESSAGES[state], phrase`${START} for a new plan.`);
}

/** Updates the work with what has happened on the forge since the ledger was last saved. */
export function reconcile(situation: Situation): Work {
  const steps = [
    withReservationsSettled,
    withAnswerChecked,
    withConsentChecked,
    withPromotionSettled,
    withBranchFollowed,
    withCiReleased,
    withObjections,
    withMarkedReady,
    (work: Work) => withDismissed(work, situation.dismissals ?? []),
  ];
  return steps.reduce((work, step) => step(work, situation), situation.ledger.work);
}

/** Charges every reservation that was never reported, and takes the configured budget unless a command set one. */
function withReservationsSettled(work: Work, { config }: Situation): Work {
  const account = PaidJob.options.reduce((open, job) => settle(open, job, undefined), work.account);
  return { ...work, account: work.ownBudget ? account : { ...account, budget: config.budget } };
}

/** Drops an approval or fix request that no longer holds, and halts if the plan is void. */
function withConsentChecked(work: Work, { plan, gate, approvalHolds, requestHolds }: Situation): Work {
  const approval = approvalHolds && plan?.state === 'intact' ? work.approval : null;
  const checked = { ...work, approval, request: requestHolds ? work.request : null };
  if (!plan || work.pull) return checked;
  if (plan.state === 'intact') return gate === 'none' && !approval ? withAutomaticApproval(checked) : checked;
  return { ...withoutPlan(checked), halt: voidPlanStop(plan.state) };
}

/** If we marked the pull request ready and got no response, its state tells whether that worked. */
function withPromotionSettled({ promoting, ...work }: Work, situation: Situation): Work {
  if (!promoting || !situation.pull || situation.pull.draft) return work;
  return { ...withCiStartedByReady(work, situation), promoted: promoting, demoting: false };
}

/** If CI starts when a pull request leaves draft, starts the wait for it now. */
function withCiStartedByReady(work: Work, { config, now }: Situation): Work {
  if (config.ci.starts !== 'ready' || work.ci?.state) return work;
  return { ...work, ci: { ...newCiRecord(config, now), lastDraftRun: work.ci?.lastDraftRun ?? 0, state: 'pending' } };
}

/** Moves the work to the branch's current head and base, and pauses it if a person pushed. */
function withBranchFollowed(work: Work, situation: Situation): Work {
  const { branch, pull, config, now } = situation;
  if (!branch) return work.pull ? work : { ...work, head: null };
  const basis = { head: branch.head, base: pull?.base ?? work.base, mergeBase: pull?.mergeBase };
  const followed = withReadyOutdated(work, atBasis(work, basis, config, now), situation);
  if (!isOtherBasis(work, basis)) return followed;
  // Unpublished commits no longer fit the branch or its base, and we never force-push.
  const overtaken = withCommitsDropped(followed, 'branch-moved');
  if (branch.head === work.head) return withRequestEnded(overtaken);
  const isFirstHead = work.head === null && work.pushing === null;
  if (branch.head === work.pushing) return withOwnPush({ ...followed, pushing: null }, branch.head);
  if (isFirstHead) return followed;
  const pushedTo = { ...overtaken, pushing: null };
  if (isReadOnlyPull(work)) return withFreshStart(pushedTo);
  if (branch.harmless) return pushedTo;
  const request = work.request && { ...work.request, done: true, ended: true };
  const pause = work.pause ?? { why: 'pushed', by: branch.movedBy };
  // We mark nothing ready while a person has the branch, so it goes back to draft only if their head is not ready.
  const staysReady = pause.why === 'pushed' && !work.halt && !work.demoting && work.promoted !== null;
  return {
    ...withPersonsPush(pushedTo),
    request,
    pause,
    ...(staysReady && { promoted: branch.head, demoting: false }),
  };
}

/** Handles a "ready" that was given for another head or base. If we gave it, the pull request goes back to draft. */
function withReadyOutdated(before: Work, work: Work, { pull }: Situation): Work {
  // A pull request that we have just adopted has no head in the ledger yet.
  const hasChanged = before.head !== null && isOtherBasis(before, work);
  const isOutdated = hasChanged || (work.promoted !== null && work.promoted !== work.head);
  if (!isOutdated || !work.pull?.ours || pull?.state !== 'open' || pull.draft) return work;
  if (work.promoted === null) return { ...work, markedReady: 'earlier' };
  // The work had finished, so its earlier passes do not count against the cap.
  return { ...work, markedReady: 'earlier', demoting: true, counts: { ...work.counts, passes: 0 } };
}

/** Records that someone else took our pull request out of draft. */
function withMarkedReady(work: Work, situation: Situation): Work {
  const { pull } = situation;
  if (!work.pull?.ours || !pull || pull.draft) return { ...work, markedReady: undefined };
  if (work.promoted !== null || work.markedReady || pull.state !== 'open') return work;
  return { ...withCiStartedByReady(work, situation), markedReady: 'current' };
}

/** Restarts the wait for CI once a person has released it, so that the time it was held does not count. */
function withCiReleased(work: Work, { ci, config, now }: Situation): Work {
  if (work.ci?.state !== 'held' || !ci || ci.checks.some(({ state }) => state === 'held')) return work;
  return { ...work, ci: { ...work.ci, state: 'pending', until: now + milliseconds(config.ci.wait) } };
}

/** Stops the work if the label was removed. Pauses it if a person objected, or put the pull request back to draft. */
function withObjections(work: Work, { issue, pull }: Situation): Work {
  if (work.labelled && !issue.labelled) return withWorkStopped({ ...work, labelled: false }, null);
  const backToDraft = work.promoted !== null && pull?.draft === true;
  const updated = { ...work, labelled: issue.labelled, ...(backToDraft && { promoted: null, demoting: false }) };
  if (!(backToDraft && !work.demoting) && !pull?.objector) return updated;
  const review = work.review && { ...work.review, stale: work.review.stale || !work.pause };
  return { ...updated, review, pause: work.pause ?? { why: 'objected', by: pull?.objector ?? null } };
}

export function withWorkStopped(work: Work, by: string | null): Work {
  const request = work.request && { ...work.request, done: true };
  const halt = work.halt?.reason === 'cancelled' || work.halt?.code === 'question' ? null : work.halt;
  return { ...work, pause: { why: 'stopped', by }, request, reviewAsked: false, halt };
}
