import { type Context, requireEngine } from '../../context/context.js';
import { withApproval } from '../../core/delegate/rules.js';
import { amendmentsIn, saysDelegate } from '../../core/delegate/schema.js';
import type { Evidence } from '../../core/ledger/ledger.js';
import { voidPlanStop } from '../../core/ledger/reconcile.js';
import { reserve } from '../../core/ledger/spend.js';
import type { Value } from '../../core/results/index.js';
import { Stop, stopFrom } from '../../core/stop.js';
import { giveCommand, phrase, START } from '../../core/wording.js';
import type { GateDecision } from '../../forge/engine.js';
import { isWorkCancelled } from '../../state/busy.js';
import { readCommands } from '../../state/commands.js';
import { findGateDecision, type PostedPlan, readPlan, USE_COMMENT_GATE } from '../../state/consent.js';
import { type ClaimedIssueState, readClaimedIssueState, saveWork } from '../../state/issue-state.js';
import { buildFirstOrder } from '../../state/orders.js';

type DecisionWithEvidence = GateDecision & { evidence: Evidence };

const ASK_AGAIN = phrase`${START} to be asked again`;

/** The gate. The work goes on only if a maintainer approved exactly this plan. Any other or unknown answer stops it. */
export async function approve(context: Context<'approve'>): Promise<Value<'approve'>> {
  const { route, progress } = context;
  let { state, plan } = await readCurrentPlan(context);
  const { evidence, ...decision } = await getDecision(context, state, plan);
  if (!decision.approved) {
    progress.note(`rejected by ${decision.by}`);
    context.setPartialResult({ ...decision, order: null });
    throw new Stop(
      'plan-rejected',
      `${decision.by} rejected the plan.`,
      decision.words ? 'A new plan will follow.' : '',
    );
  }
  // At a terminal the user may have taken hours to answer, so the plan is read again.
  if (route.gate === 'terminal') ({ state, plan } = await readCurrentPlan(context));

  const { work } = state.ledger;
  const withConsent = withApproval(work, { by: decision.by, digest: plan.digest, evidence }, decision.words);
  if (withConsent.approval?.delegate) {
    await saveWork(context, state, withConsent);
    progress.note(`approved by ${decision.by}, for Copilot`);
    return { ...decision, delegated: true, order: null };
  }
  const implementing = route.jobs.includes('implement');
  // Kept commits were made before this approval's instructions, so the implementer must see them again.
  const outdatedChange = !implementing && decision.words !== '' && work.kept;
  const account = implementing ? reserve(work.account, 'implement') : work.account;
  const approved = {
    ...withConsent,
    account,
    kept: outdatedChange ? { ...outdatedChange, finished: false } : work.kept,
  };
  await saveWork(context, state, approved);
  if (outdatedChange)
    throw new Stop(
      'overtaken',
      'The kept commits were made before these instructions.',
      'The next pass applies the instructions.',
    );
  progress.note(`approved by ${decision.by}`);
  const input = { issue: state.subject, contract: plan.contract, amendments: decision.words, config: route.config };
  return { ...decision, order: await buildFirstOrder(context.forge, approved, input) };
}

type IntactPlan = Required<Pick<PostedPlan, 'contract' | 'markdown'>> & { digest: string; lastComment: number };

/** Reads the posted plan. Stops if it was changed or deleted, or if the work was withdrawn. */
async function readCurrentPlan(context: Context<'approve'>): Promise<{ state: ClaimedIssueState; plan: IntactPlan }> {
  const state = await readClaimedIssueState(context);
  const digest = state.ledger.work.plan?.digest;
  if (!digest) throw new Stop('gate', 'There is no plan to approve.', phrase`${START} for one.`);
  const { state: posted, contract, markdown = '' } = await readPlan(context.forge, state, digest);
  if (posted.state !== 'intact' || !contract)
    throw stopFrom(voidPlanStop(posted.state === 'intact' ? 'missing' : posted.state));
  const { commands } = await readCommands(context.forge, state.ledger, state.comments, []);
  if (isWorkCancelled(state, state.ledger, commands)) {
    throw new Stop('cancelled', 'The work was withdrawn while it waited at the gate.', phrase`${START} to carry on.`);
  }
  return { state, plan: { digest, contract, markdown, lastComment: posted.lastComment } };
}

function getDecision(
  context: Context<'approve'>,
  state: ClaimedIssueState,
  plan: IntactPlan,
): Promise<DecisionWithEvidence> {
  if (context.mode.kind === 'terminal') return askAtTerminal(context, context.mode, plan);
  return context.route.gate === 'environment'
    ? readEnvironmentDecision(context, state)
    : readCommentDecision(context, state, plan);
}

async function readEnvironmentDecision(
  context: Context<'approve'>,
  state: ClaimedIssueState,
): Promise<DecisionWithEvidence> {
  const { run } = context;
  const offeredHere = state.ledger.work.plan?.run === run.id && run.attempt === 1;
  const decision = offeredHere ? await findGateDecision(context, run.id) : undefined;
  if (!decision) {
    const records = offeredHere
      ? await requireEngine(context).listGateDecisions(run.id, context.route.environment ?? '')
      : [];
    const bypass = records.find(({ bypassed }) => bypassed);
    if (bypass) {
      throw new Stop(
        'gate',
        `${bypass.by} bypassed the environment's reviewers, and a bypass is no approval.`,
        phrase`One of them must approve: ${ASK_AGAIN}. If none can, ${USE_COMMENT_GATE}.`,
      );
    }
    const cause = 'The gated job started, but GitHub has no record that anybody approved it.';
    throw new Stop(
      'gate',
      cause,
      phrase`Make sure that the environment waits for its reviewers, or ${USE_COMMENT_GATE}. Then ${ASK_AGAIN}.`,
    );
  }
  if (!decision.counts) {
    throw new Stop(
      'gate',
      `${decision.by} approved the plan, but does not have write access.`,
      phrase`Someone with write access must approve: ${ASK_AGAIN}.`,
    );
  }
  return { ...decision, evidence: { kind: 'environment', run: run.id } };
}

async function readCommentDecision(
  { forge }: Context<'approve'>,
  state: ClaimedIssueState,
  plan: IntactPlan,
): Promise<DecisionWithEvidence> {
  const sincePlan = { ...state.ledger, handled: { ...state.ledger.handled, comment: plan.lastComment } };
  const { commands } = await readCommands(forge, sincePlan, state.comments, []);
  const last = commands.findLast(({ verb }) => verb === 'approve' || verb === 'reject');
  if (!last?.evidence) throw new Stop('gate', 'Nobody has approved the plan yet.', phrase`${giveCommand('approve')}.`);
  return { approved: last.verb === 'approve', by: last.by, words: last.words, evidence: last.evidence };
}

async function askAtTerminal(
  { run, forge, progress }: Context<'approve'>,
  mode: Extract<Context['mode'], { kind: 'terminal' }>,
  plan: IntactPlan,
): Promise<DecisionWithEvidence> {
  const answer = await mode.askForApproval(plan.markdown);
  if (!answer)
    throw new Stop('gate', 'The plan has not been approved.', phrase`If you agree with it, ${giveCommand('approve')}.`);
  const cannotDelegate = answer.approved && !forge.copilot && saysDelegate(answer.words);
  if (cannotDelegate) progress.warn('Copilot is not available here, so fix-issue implements the plan itself.');
  const words = cannotDelegate ? amendmentsIn(answer.words) : answer.words;
  return { ...answer, words, by: mode.user, evidence: { kind: 'terminal', run: run.id, words } };
}
