import type { Context } from '../context/context.js';
import { requestAllowsPush } from '../core/ledger/fix-request.js';
import { voidPlanStop } from '../core/ledger/reconcile.js';
import { remedyOf, Stop } from '../core/stop.js';
import { giveCommand, phrase, START } from '../core/wording.js';
import { isWorkCancelled } from './busy.js';
import { refuseConfidential } from './confidential.js';
import { type ClaimedIssueState, readClaimedIssueState, waitedSinceRead } from './issue-state.js';
import { readSurvey, type Survey } from './survey.js';

/** Reads the work again before `publish` acts, and stops unless a maintainer's consent still holds. */
export async function verifyConsent(
  context: Context<'publish'>,
): Promise<{ state: ClaimedIssueState; survey: Survey }> {
  const { forge, route } = context;
  const state = await readClaimedIssueState(context, { pull: route.pull });
  const survey = await readSurvey(context, state, { config: route.config, ledger: state.ledger, withCi: false });
  if (waitedSinceRead(forge, state)) return verifyConsent(context);
  refuseConfidential(state.issue);
  requireConsent(survey, state);
  return { state, survey };
}

function requireConsent({ situation, pull }: Survey, state: ClaimedIssueState): void {
  if (isWorkCancelled(state, state.ledger, situation.commands) || (pull && pull.state !== 'open')) {
    throw new Stop('cancelled', 'The work was withdrawn, so nothing was pushed.', phrase`${START} to carry on.`);
  }
  const { question } = state.ledger.work;
  if (!pull && question?.role === 'implementer' && question.answer && !situation.answerHolds) {
    const cause = "The answer to the implementer's question no longer holds, so nothing was pushed.";
    throw new Stop('gate', cause, phrase`${START} to be asked again.`);
  }
  // An approval with "delegate" allows Copilot to push, but not us.
  const isDelegated = pull && state.ledger.work.delegation;
  if (
    (situation.approvalHolds && !isDelegated) ||
    (pull && situation.requestHolds && requestAllowsPush(state.ledger.work))
  )
    return;
  const planState = situation.plan?.state;
  const voidPlan = planState && planState !== 'intact' ? voidPlanStop(planState) : undefined;
  const remedy = pull
    ? phrase`${giveCommand('fix')} to ask for the change.`
    : voidPlan
      ? remedyOf(voidPlan)
      : phrase`${START} to be asked again.`;
  throw new Stop(
    voidPlan?.code ?? 'gate',
    `${voidPlan?.message ?? 'The approval no longer holds.'} Nothing was pushed.`,
    remedy,
  );
}
