import type { AnyContext } from '../../context/context.js';
import { basisKey } from '../../core/ledger/basis.js';
import { ciOf, withVerdict } from '../../core/ledger/ci-state.js';
import { bears, START_LABEL } from '../../core/ledger/labels.js';
import type { Work } from '../../core/ledger/ledger.js';
import { isNoLongerReady } from '../../core/ledger/readiness.js';
import { currentReview } from '../../core/ledger/work.js';
import { finished, type Route } from '../../core/results/index.js';
import { withNewFindingsDeferred } from '../../core/review/record-review.js';
import type { StopRecord } from '../../core/stop.js';
import { giveVerdict } from '../../features/delegate/post-review.js';
import { fileProposals } from '../../features/retro/file.js';
import { forWhom } from '../../render/call.js';
import { escalation } from '../../render/comments.js';
import { blocks } from '../../render/markdown.js';
import { decide } from '../../state/decide.js';
import type { Draft } from '../../state/draft.js';
import {
  type ClaimedIssueState,
  postOnce,
  readClaimedIssueState,
  sightIn,
  waitedSinceRead,
} from '../../state/issue-state.js';
import { mirrorEscalation } from '../../state/labels.js';
import { whomToMention } from '../../state/notifications.js';
import { publishRecheck } from '../../state/pull-body.js';
import { type Survey, type SurveyTerms, survey } from '../../state/survey.js';
import { CiWatch } from './await-ci.js';
import { postReview } from './post-review.js';

/** The terms of every survey that `finalize` makes. */
export function termsOf({ config, reviewOnly, gate, jobs }: Route): Omit<SurveyTerms, 'ledger'> {
  const endsAtPlan = gate === 'comment' && jobs.includes('plan');
  return { config, reviewOnly, withCi: true, gate: endsAtPlan ? gate : undefined };
}

/** Does whatever needs no other job, until the work rests or needs another pass. */
export async function conclude(context: AnyContext, draft: Draft, first: ClaimedIssueState): Promise<Work> {
  const { route, results, signal } = context;
  const { pull, review } = draft.ledger.work;
  let fresh: ClaimedIssueState | undefined = first;
  if (route.pass === 'recheck') {
    fresh = undefined;
    await publishRecheck(context, draft.ledger.work).catch((error) => {
      // The ledger must not hold results that the pull request does not show.
      draft.ledger = { ...draft.ledger, work: { ...draft.ledger.work, validation: null } };
      throw error;
    });
  }
  if (pull && review && !review.posted) {
    fresh = undefined;
    // The ledger's copy lacks the repros' output, and serves only when the pass that made the review has died.
    const basis = currentReview(draft.ledger.work) ? basisKey(draft.ledger.work) : undefined;
    const whole = { ...(finished(results, 'triage') ?? review), basis };
    const posted = { ...draft.ledger.work, review: { ...review, posted: true } };
    const work = await postReview(context, pull.number, whole, sightIn(first, pull.number)).then(
      () => posted,
      async (error) => {
        if ((await context.forge.pull(pull.number)).head === review.head) throw error;
        // A force push has taken its commit away.
        return withNewFindingsDeferred(posted);
      },
    );
    draft.ledger = { ...draft.ledger, work };
  }

  const watch = new CiWatch(context, draft.save);
  for (;;) {
    const polling = watch.lastTurn === 'waited';
    const state: ClaimedIssueState =
      fresh ?? (await readClaimedIssueState(context, { pull: draft.ledger.work.pull?.number, polling }));
    fresh = undefined;
    const found = await survey(context, state, { ...termsOf(route), ledger: draft.ledger, midPass: true, polling });
    if (waitedSinceRead(context.forge, state)) continue;
    const { ledger, step } = await decide(context, found);
    draft.ledger = ledger;
    if (step.kind === 'pass' && step.pass === 'retro' && ledger.work.retro?.state === 'filing') {
      await draft.save(await fileProposals(context, ledger.work, ledger.work.retro));
      continue;
    }
    if (step.kind !== 'pass' || step.pass !== 'wake-up') {
      const ci = ledger.work.head === found.situation.branch?.head ? ciOf(ledger.work, found.situation) : null;
      const work = withVerdict(ledger.work, ci, found.situation);
      const ending = step.kind === 'escalate' ? { ...work, halt: step.stop } : work;
      if (work.promoted && found.pull?.state === 'open' && isNoLongerReady(ending, ci?.state, route.config)) {
        await demote(context, draft, work);
        continue;
      }
      return step.kind === 'escalate' ? escalate(context, found, work, step.stop) : work;
    }
    if (step.demote) {
      await demote(context, draft, ledger.work);
      continue;
    }
    signal.throwIfAborted();
    const work = await (step.verdict
      ? giveVerdict(context, found, draft, step.verdict)
      : watch.turn(found, ledger.work));
    draft.ledger = { ...ledger, work };
    if (!step.verdict && watch.lastTurn === 'noted') fresh = state;
  }
}

/** Puts a pull request that we marked ready back to draft. */
async function demote({ forge }: AnyContext, draft: Draft, work: Work): Promise<void> {
  if (!work.pull) return;
  await draft.save({ ...work, demoting: true });
  await forge.setDraft(work.pull.number, true);
  // Until it is read as a draft, a stale read must not pass for a person marking it ready.
  draft.ledger = { ...draft.ledger, work: { ...work, promoted: null, demoting: false, markedReady: 'earlier' } };
}

async function escalate(context: AnyContext, found: Survey, work: Work, stop: StopRecord): Promise<Work> {
  const { config, ledger } = found.situation;
  await mirrorEscalation(context.forge, config, { state: found.state, ledger, escalated: true });
  const body = blocks(escalation(work, stop, context.forge.wording), forWhom(whomToMention(context, work)));
  await postOnce(context.forge, work.pull?.number ?? found.state.issue.number, 'escalation', body);
  // The label that started the work may have given way to ours, and that is no person's stop.
  const labelled = work.labelled && bears(found.state.issue.labels, START_LABEL);
  return { ...work, labelled, halt: stop, escalated: true, escalations: work.escalations + 1, outcome: 'halted' };
}
