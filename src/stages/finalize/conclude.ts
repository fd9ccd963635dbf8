import type { AnyContext } from '../../context/context.js';
import { basisKey } from '../../core/ledger/basis.js';
import { currentCiVerdict, withCiVerdict } from '../../core/ledger/ci-state.js';
import { includesLabel, START_LABEL } from '../../core/ledger/labels.js';
import type { Work } from '../../core/ledger/ledger.js';
import { isNoLongerReady } from '../../core/ledger/readiness.js';
import { currentReview, isOursToPromote } from '../../core/ledger/work.js';
import { finishedValue, type Route } from '../../core/results/index.js';
import { withNewFindingsDeferred } from '../../core/review/apply-review.js';
import type { StopRecord } from '../../core/stop.js';
import { pullThread } from '../../core/thread.js';
import { escalationComment } from '../../render/comments.js';
import { blocks } from '../../render/markdown.js';
import { requesterFootnote } from '../../render/mentions.js';
import { postSavedAnswers, resolveSavedThreads } from '../../state/answers.js';
import { refuseConfidential } from '../../state/confidential.js';
import { decide } from '../../state/decide.js';
import { type ClaimedIssueState, postOnce, readClaimedIssueState, waitedSinceRead } from '../../state/issue-state.js';
import { syncEscalationLabel } from '../../state/labels.js';
import type { LedgerDraft } from '../../state/ledger-draft.js';
import { mentionTarget } from '../../state/notifications.js';
import { publishCriteria } from '../../state/pull-body.js';
import { readSurvey, type Survey, type SurveyOptions } from '../../state/survey.js';
import { workPassCode } from '../pass-code.js';
import { CiWatch } from './await-ci.js';
import { postReview } from './post-review.js';
import { demote, TASKS } from './tasks.js';

/** The options of every survey that `finalize` makes. */
export function surveyOptionsFor({ config, reviewOnly, gate, jobs }: Route): Omit<SurveyOptions, 'ledger'> {
  const endsAtPlan = gate === 'comment' && jobs.includes('plan');
  return { config, reviewOnly, withCi: true, gate: endsAtPlan ? gate : undefined };
}

/** Posts the results and runs `finalize`'s own tasks, until nothing is left to do or another pass is needed. */
export async function conclude(
  context: AnyContext,
  draft: LedgerDraft,
  initialState: ClaimedIssueState,
): Promise<Work> {
  // The issue may have been made confidential during the pass, and a review describes the bug.
  refuseConfidential(initialState.issue);
  const { route, results } = context;
  const { pull, review } = draft.ledger.work;
  // A state that can be used without reading again. Every write to the forge clears it.
  let fresh: ClaimedIssueState | undefined = initialState;
  const { report } = workPassCode(route.pass);
  if (report) {
    fresh = undefined;
    await report(context, draft);
  }
  if (pull && review && !review.posted) {
    fresh = undefined;
    // The ledger's copy lacks the repros' output, so it is used only when the pass that made the review died.
    const basis = currentReview(draft.ledger.work) ? basisKey(draft.ledger.work) : undefined;
    const fullReview = { ...(finishedValue(results, 'triage') ?? review), basis };
    const posted = { ...draft.ledger.work, review: { ...review, posted: true } };
    const work = await postReview(context, pull.number, fullReview, initialState.readAt).then(
      () => posted,
      async (error) => {
        if ((await context.forge.readPull(pull.number)).head === review.head) throw error;
        // A force push removed the reviewed commit, so the findings wait for the next review.
        return withNewFindingsDeferred(posted);
      },
    );
    draft.ledger = { ...draft.ledger, work };
  }
  if (draft.ledger.work.replies?.unposted.length) {
    fresh = undefined;
    draft.ledger = { ...draft.ledger, work: await postSavedAnswers(context, draft.ledger.work) };
  }
  draft.ledger = { ...draft.ledger, work: await resolveSavedThreads(context, draft.ledger.work) };

  const watch = new CiWatch(context, draft.save);
  for (;;) {
    const polling = watch.lastTurn === 'waited';
    const state: ClaimedIssueState =
      fresh ?? (await readClaimedIssueState(context, { pull: draft.ledger.work.pull?.number, polling }));
    fresh = undefined;
    refuseConfidential(state.issue);
    const survey = await readSurvey(context, state, {
      ...surveyOptionsFor(route),
      ledger: draft.ledger,
      midPass: true,
      polling,
    });
    if (waitedSinceRead(context.forge, state)) continue;
    const { ledger: decided, step } = await decide(context, survey);
    const ledger = { ...decided, work: await resolveSavedThreads(context, decided.work) };
    draft.ledger = ledger;
    if (step.kind === 'pass' && step.task) {
      await TASKS[step.task](context, { draft, survey, watch });
      if (step.task === 'watch-ci' && watch.lastTurn === 'recorded') fresh = state;
      continue;
    }
    const ci =
      ledger.work.head === survey.situation.branch?.head ? currentCiVerdict(ledger.work, survey.situation) : null;
    const work = withCiVerdict(ledger.work, ci, survey.situation);
    const finalWork = step.kind === 'escalate' ? { ...work, halt: step.stop } : work;
    if (work.promoted && survey.pull?.state === 'open' && isNoLongerReady(finalWork, ci?.state, route.config)) {
      await demote(context, draft, work);
      continue;
    }
    await publishCriteria(context, survey.pull, { work, mayMarkReady: !finalWork.halt && isOursToPromote(work) });
    return step.kind === 'escalate' ? escalate(context, survey, work, step.stop) : work;
  }
}

async function escalate(context: AnyContext, survey: Survey, work: Work, stop: StopRecord): Promise<Work> {
  const { config, ledger } = survey.situation;
  await syncEscalationLabel(context.forge, config, { state: survey.state, ledger, escalated: true });
  const body = blocks(
    escalationComment(work, stop, context.forge.wording),
    requesterFootnote(mentionTarget(context, work)),
  );
  await postOnce(context.forge, work.pull ? pullThread(work.pull.number) : survey.state.issue, 'escalation', body);
  // Our escalation label may have replaced the start label. That must not be read as a person stopping the work.
  const labelled = work.labelled && includesLabel(survey.state.issue.labels, START_LABEL);
  return { ...work, labelled, halt: stop, escalated: true, escalations: work.escalations + 1, outcome: 'halted' };
}
