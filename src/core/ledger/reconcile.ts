import { milliseconds } from '../config/duration.js';
import { withDismissed } from '../review/dismissal.js';
import { isOnlyRead, withFreshStart } from '../review-only/rules.js';
import { newStopRecord } from '../stop.js';
import { phrase, START } from '../wording.js';
import { atBasis, isOtherBasis } from './basis.js';
import { withCommitsDropped } from './earlier-commits.js';
import { withRequestEnded } from './fix-request.js';
import type { Work } from './ledger.js';
import type { Situation } from './situation.js';
import { PaidJob, settle } from './spend.js';
import { freshCi, ungated, withoutPlan } from './work.js';

const VOID_BECAUSE = {
  edited: 'The plan comment was edited, so the plan and any approval of it are void.',
  missing: 'The plan comment is gone, so the plan and any approval of it are void.',
  'issue-changed': "The issue's title or text changed after the plan was made, so the plan and any approval are void.",
} as const;

export function voidPlanStop(state: keyof typeof VOID_BECAUSE): NonNullable<Work['halt']> {
  return newStopRecord('plan-void', VOID_BECAUSE[state], phrase`${START} for a new plan.`);
}

/** Brings the ledger's picture of the work in line with what happened while nobody was looking. */
export function reconcile(situation: Situation): Work {
  const steps = [
    withAccountClosed,
    withConsentChecked,
    withPromotionSettled,
    withBranchFollowed,
    withCiReleased,
    withPeopleHeard,
    withMarkedReady,
    (work: Work) => withDismissed(work, situation.dismissals ?? []),
  ];
  return steps.reduce((work, step) => step(work, situation), situation.ledger.work);
}

function withAccountClosed(work: Work, { config }: Situation): Work {
  const account = PaidJob.options.reduce((open, job) => settle(open, job, undefined), work.account);
  return { ...work, account: work.ownBudget ? account : { ...account, budget: config.budget } };
}

function withConsentChecked(work: Work, { plan, gate, approvalHolds, requestHolds }: Situation): Work {
  const approval = approvalHolds && plan?.state === 'intact' ? work.approval : null;
  const checked = { ...work, approval, request: requestHolds ? work.request : null };
  if (!plan || work.pull) return checked;
  if (plan.state === 'intact') return gate === 'none' && !approval ? ungated(checked) : checked;
  return { ...withoutPlan(checked), halt: voidPlanStop(plan.state) };
}

/** We asked for "ready" and never heard back, so the pull request says whether it worked. */
function withPromotionSettled({ promoting, ...work }: Work, situation: Situation): Work {
  if (!promoting || !situation.pull || situation.pull.draft) return work;
  return { ...withCiStartedByReady(work, situation), promoted: promoting, demoting: false };
}

/** Where CI starts when a pull request leaves draft, the wait for it starts then too. */
function withCiStartedByReady(work: Work, { config, now }: Situation): Work {
  if (config.ci.starts !== 'ready' || work.ci?.state) return work;
  return { ...work, ci: { ...freshCi(config, now), lastDraftRun: work.ci?.lastDraftRun ?? 0, state: 'pending' } };
}

function withBranchFollowed(work: Work, situation: Situation): Work {
  const { branch, pull, config, now } = situation;
  if (!branch) return work.pull ? work : { ...work, head: null };
  const basis = { head: branch.head, base: pull?.base ?? work.base, mergeBase: pull?.mergeBase };
  const followed = withReadyOutdated(work, atBasis(work, basis, config, now), situation);
  if (!isOtherBasis(work, basis)) return followed;
  // Unpublished commits no longer fit the branch or its base, and are never forced onto it.
  const overtaken = withCommitsDropped(followed, 'branch-moved');
  if (branch.head === work.head) return withRequestEnded(overtaken);
  const firstSight = work.head === null && work.pushing === null;
  if (branch.head === work.pushing || firstSight) return { ...followed, pushing: null };
  const pushedTo = { ...overtaken, pushing: null };
  if (isOnlyRead(work)) return withFreshStart(pushedTo);
  if (branch.harmless) return pushedTo;
  const request = work.request && { ...work.request, done: true, ended: true };
  const pause = work.pause ?? { why: 'pushed', by: branch.movedBy };
  // Nothing is marked ready while a person has the branch, so it goes back to draft only if their head falls short.
  const staysOpen = pause.why === 'pushed' && !work.halt && !work.demoting && work.promoted !== null;
  return { ...pushedTo, request, pause, ...(staysOpen && { promoted: branch.head, demoting: false }) };
}

/** "Ready" was said of another change. If we said it, the pull request goes back to draft. */
function withReadyOutdated(before: Work, work: Work, { pull }: Situation): Work {
  // A pull request that was just taken up has no head in the ledger yet.
  const hasChanged = before.head !== null && isOtherBasis(before, work);
  const isOutdated = hasChanged || (work.promoted !== null && work.promoted !== work.head);
  if (!isOutdated || !work.pull?.ours || pull?.state !== 'open' || pull.draft) return work;
  if (work.promoted === null) return { ...work, markedReady: 'earlier' };
  // The work had finished, so the passes that it took do not count against earning "ready" again.
  return { ...work, markedReady: 'earlier', demoting: true, counts: { ...work.counts, passes: 0 } };
}

/** Our pull request has left draft, and not by our hand. */
function withMarkedReady(work: Work, situation: Situation): Work {
  const { pull } = situation;
  if (!work.pull?.ours || !pull || pull.draft) return { ...work, markedReady: undefined };
  if (work.promoted !== null || work.markedReady || pull.state !== 'open') return work;
  return { ...withCiStartedByReady(work, situation), markedReady: 'current' };
}

/** Time spent waiting for a person's click is not CI's. */
function withCiReleased(work: Work, { ci, config, now }: Situation): Work {
  if (work.ci?.state !== 'held' || !ci || ci.checks.some(({ state }) => state === 'held')) return work;
  return { ...work, ci: { ...work.ci, state: 'pending', until: now + milliseconds(config.ci.wait) } };
}

function withPeopleHeard(work: Work, { issue, pull }: Situation): Work {
  if (work.labelled && !issue.labelled) return stopped({ ...work, labelled: false }, null);
  const backToDraft = work.promoted !== null && pull?.draft === true;
  const heard = { ...work, labelled: issue.labelled, ...(backToDraft && { promoted: null, demoting: false }) };
  if (!(backToDraft && !work.demoting) && !pull?.objector) return heard;
  const review = work.review && { ...work.review, stale: work.review.stale || !work.pause };
  return { ...heard, review, pause: work.pause ?? { why: 'objected', by: pull?.objector ?? null } };
}

export function stopped(work: Work, by: string | null): Work {
  const request = work.request && { ...work.request, done: true };
  const halt = work.halt?.reason === 'cancelled' ? null : work.halt;
  return { ...work, pause: { why: 'stopped', by }, request, reviewAsked: false, halt };
}
