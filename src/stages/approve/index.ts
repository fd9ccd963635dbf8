import { withApproval } from '../../core/delegate/rules.js';
import type { Evidence } from '../../core/ledger/ledger.js';
import { voidPlanStop } from '../../core/ledger/reconcile.js';
import type { Value } from '../../core/results/index.js';
import { reserve } from '../../core/ledger/spend.js';
import { Stop } from '../../core/stop.js';
import type { GateDecision } from '../../forge/forge.js';
import { isWithdrawn } from '../../state/busy.js';
import type { Context } from '../../context/context.js';
import { type OwnedBook, ownedBook, saveWork } from '../../state/issue-state.js';
import { hear } from '../../state/commands.js';
import { environmentDecision, type PostedPlan, readPlan, USE_COMMENTS } from '../../state/consent.js';
import { firstOrder } from '../../state/orders.js';

type Decided = GateDecision & { evidence: Evidence };

const AGAIN = 'comment `/fix-issue` to be asked again';

/** Lets the work through only on a writer's yes to this very plan. Anything else, or anything unknown, stops it. */
export async function approve(context: Context<'approve'>): Promise<Value<'approve'>> {
  const { route, progress } = context;
  let { book, plan } = await standingPlan(context);
  const { evidence, ...decision } = await decisionOn(context, book, plan);
  if (!decision.approved) {
    progress.note(`rejected by ${decision.by}`);
    context.keep({ ...decision, order: null });
    throw new Stop('gate', `${decision.by} rejected the plan.`, decision.words ? 'A new plan will follow.' : '');
  }
  // At a terminal the question may have stood for hours.
  if (route.gate === 'terminal') ({ book, plan } = await standingPlan(context));

  const { work } = book.ledger;
  const consented = withApproval(work, { by: decision.by, digest: plan.digest, evidence }, decision.words);
  if (consented.approval?.delegate) {
    await saveWork(context, book, consented);
    progress.note(`approved by ${decision.by}, for Copilot`);
    return { ...decision, delegated: true, order: null };
  }
  const implementing = route.jobs.includes('implement');
  const unheard = !implementing && decision.words !== '' && work.kept;
  const account = implementing ? reserve(work.account, 'implement') : work.account;
  const approved = { ...consented, account, kept: unheard ? { ...unheard, finished: false } : work.kept };
  await saveWork(context, book, approved);
  if (unheard)
    throw new Stop(
      'overtaken',
      'The commits that were kept have not heard these words.',
      'The next pass takes them in.',
    );
  progress.note(`approved by ${decision.by}`);
  const terms = { issue: book.subject, contract: plan.contract, amendments: decision.words, config: route.config };
  return { ...decision, order: await firstOrder(context.forge, approved, terms) };
}

type IntactPlan = Required<Pick<PostedPlan, 'contract' | 'markdown'>> & { digest: string; lastComment: number };

async function standingPlan(context: Context<'approve'>): Promise<{ book: OwnedBook; plan: IntactPlan }> {
  const book = await ownedBook(context);
  const digest = book.ledger.work.plan?.digest;
  if (!digest) throw new Stop('gate', 'There is no plan to approve.', 'Comment `/fix-issue` for one.');
  const { state, contract, markdown = '' } = await readPlan(context.forge, book, digest);
  if (state.state !== 'intact' || !contract) {
    const { message, mend } = voidPlanStop(state.state === 'intact' ? 'missing' : state.state);
    throw new Stop('gate', message, mend);
  }
  const { commands } = await hear(
    context.forge,
    book.ledger,
    [{ number: book.issue.number, comments: book.comments }],
    [],
  );
  if (isWithdrawn(book, book.ledger, commands)) {
    throw new Stop(
      'cancelled',
      'The work was withdrawn while it waited at the gate.',
      'Comment `/fix-issue` to carry on.',
    );
  }
  return { book, plan: { digest, contract, markdown, lastComment: state.lastComment } };
}

function decisionOn(context: Context<'approve'>, book: OwnedBook, plan: IntactPlan): Promise<Decided> {
  if (context.door.kind === 'terminal') return atTerminal(context, context.door, plan);
  return context.route.gate === 'environment' ? atEnvironment(context, book) : byComment(context, book, plan);
}

async function atEnvironment(context: Context<'approve'>, book: OwnedBook): Promise<Decided> {
  const { run } = context;
  const offeredHere = book.ledger.work.plan?.run === run.id && run.attempt === 1;
  const decision = offeredHere ? await environmentDecision(context, run.id) : undefined;
  if (!decision) {
    const records = offeredHere ? await context.forge.gateDecisions(run.id, context.route.environment ?? '') : [];
    const bypass = records.find(({ bypassed }) => bypassed);
    if (bypass) {
      throw new Stop(
        'gate',
        `${bypass.by} bypassed the environment's reviewers, and a bypass is no approval.`,
        `One of them must approve: ${AGAIN}. If none can, ${USE_COMMENTS}.`,
      );
    }
    const cause = 'The gated job started, but GitHub has no record that anybody approved it.';
    throw new Stop(
      'gate',
      cause,
      `Make sure that the environment waits for its reviewers, or ${USE_COMMENTS}. Then ${AGAIN}.`,
    );
  }
  if (!decision.counts) {
    throw new Stop(
      'gate',
      `${decision.by} approved the plan, but does not have write access.`,
      `A person who has must approve: ${AGAIN}.`,
    );
  }
  return { ...decision, evidence: { kind: 'environment', run: run.id } };
}

async function byComment({ forge }: Context<'approve'>, book: OwnedBook, plan: IntactPlan): Promise<Decided> {
  const sincePlan = { ...book.ledger, handled: { ...book.ledger.handled, comment: plan.lastComment } };
  const { commands } = await hear(forge, sincePlan, [{ number: book.issue.number, comments: book.comments }], []);
  const last = commands.findLast(({ verb }) => verb === 'approve' || verb === 'reject');
  if (!last?.evidence) throw new Stop('gate', 'Nobody has approved the plan yet.', 'Comment `/fix-issue approve`.');
  return { approved: last.verb === 'approve', by: last.by, words: last.words, evidence: last.evidence };
}

async function atTerminal(
  { run }: Context<'approve'>,
  door: Extract<Context['door'], { kind: 'terminal' }>,
  plan: IntactPlan,
): Promise<Decided> {
  const answer = await door.ask(plan.markdown);
  if (!answer)
    throw new Stop('gate', 'The plan has not been approved.', 'If you agree with it, comment `/fix-issue approve`.');
  return { ...answer, by: door.user, evidence: { kind: 'terminal', run: run.id, words: answer.words } };
}
