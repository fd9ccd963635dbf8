import { faultIn } from '../../context/changes.js';
import { requireFit } from '../../context/commit-policy.js';
import type { Context } from '../../context/context.js';
import { objectionTo } from '../../core/checks/checks.js';
import { requestAllowsPush } from '../../core/ledger/fix-request.js';
import { voidPlanStop } from '../../core/ledger/reconcile.js';
import type { KeptChange, Validation } from '../../core/results/index.js';
import { Stop } from '../../core/stop.js';
import { isWithdrawn } from '../../state/busy.js';
import { type ClaimedIssueState, readClaimedIssueState, waitedSinceRead } from '../../state/issue-state.js';
import { examOf } from '../../state/orders.js';
import { type Survey, survey } from '../../state/survey.js';
import { objectionToOrigin } from './origin.js';

/** Read from GitHub once more, and not from what an earlier job handed over. */
export async function consented(context: Context<'publish'>): Promise<{ state: ClaimedIssueState; found: Survey }> {
  const { forge, route } = context;
  const state = await readClaimedIssueState(context, { pull: route.pull });
  const found = await survey(context, state, { config: route.config, ledger: state.ledger, withCi: false });
  if (waitedSinceRead(forge, state)) return consented(context);
  requireConsent(found, state);
  return { state, found };
}

function requireConsent({ situation, pull }: Survey, state: ClaimedIssueState): void {
  if (isWithdrawn(state, state.ledger, situation.commands) || (pull && pull.state !== 'open')) {
    throw new Stop('cancelled', 'The work was withdrawn, so nothing was pushed.', 'Comment `/fix-issue` to carry on.');
  }
  // An approval that delegated lets Copilot push, not us.
  const isCopilots = pull && state.ledger.work.delegation;
  if (
    (situation.approvalHolds && !isCopilots) ||
    (pull && situation.requestHolds && requestAllowsPush(state.ledger.work))
  )
    return;
  const planState = situation.plan?.state;
  const voided = planState && planState !== 'intact' ? voidPlanStop(planState) : undefined;
  const mend = pull
    ? 'Comment `/fix-issue fix` to ask for the change.'
    : (voided?.mend ?? 'Comment `/fix-issue` to be asked again.');
  throw new Stop('gate', `${voided?.message ?? 'The approval no longer holds.'} Nothing was pushed.`, mend);
}

export async function requireValidated(
  context: Context<'publish'>,
  found: Survey,
  { change, validation }: { change: KeptChange; validation: Validation },
): Promise<void> {
  const { workspace, route } = context;
  const { checks } = examOf(found.plan?.contract, route.config) ?? change.exam;
  const same = change.head === validation.head && (await workspace.repository.treeOf(change.head)) === validation.tree;
  const isBug = found.plan?.contract?.type === 'bug';
  const unproven =
    isBug && (validation.proof?.verdict ?? 'refused') === 'refused' ? 'The proof of the fix does not hold.' : undefined;
  const objection = same
    ? (objectionTo(validation.checks, checks) ?? unproven ?? (await faultIn(context, change)))
    : 'These commits are not the ones that were validated.';
  if (objection) throw new Stop('checks', `${objection} Nothing was pushed.`, `Comment ${makeAgain(found)}`);
}

/** Whatever the earlier jobs saw or said, what is pushed is judged here. */
export async function requirePushable(context: Context<'publish'>, found: Survey, change: KeptChange): Promise<void> {
  const { pull, situation } = found;
  const target = { base: pull?.base ?? situation.ledger.work.base, exists: situation.branch !== null };
  const objection = await objectionToOrigin(context, change, target);
  // The next fix would build on these very commits, unless the branch moves.
  const mend = pull
    ? 'Merge the base into the branch yourself, then comment `/fix-issue continue`.'
    : `Comment ${makeAgain(found)}`;
  if (objection) throw new Stop('checks', `${objection} Nothing was pushed.`, mend);
  await requireFit(context, change, { planned: [], otherwise: `Or comment ${makeAgain(found)}` });
}

function makeAgain({ pull }: Survey): string {
  return pull
    ? '`/fix-issue fix` to have the change made again.'
    : '`/fix-issue code` to have the change made again, or `/fix-issue plan` with guidance for another plan.';
}
