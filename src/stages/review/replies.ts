// The judge's rulings on replies to findings: in a reply pass, or at the end of a review.

import { judgeReplyTask } from '../../agent/roles/reply-judge.js';
import type { ReviewBrief } from '../../agent/roles/reviewer.js';
import { type AnyContext, type Context, missingResult, openStageAgent } from '../../context/context.js';
import { totalCost } from '../../core/ledger/spend.js';
import { failedOutcome } from '../../core/replies/record.js';
import { MAX_RULING_COST } from '../../core/replies/rules.js';
import { outcomeOf, reviewAfterAnswers } from '../../core/replies/ruling.js';
import type { Answer, Discussion } from '../../core/replies/schema.js';
import type { ReviewOrder, Value } from '../../core/results/index.js';
import type { JudgedFinding, Script } from '../../core/review/findings.js';
import type { ReviewRecord } from '../../core/review/review-record.js';
import { stopRecord } from '../../core/stop.js';
import type { Tree } from '../../workspace/tree/tree.js';
import { buildReviewBrief } from './brief.js';
import { isRunnable, type ReproRunner, withReproRunner } from './repros.js';

/** In dollars. A review that has less than this left for a ruling leaves it to a reply pass. */
const LEAST_USEFUL_ALLOWANCE = 0.75;

interface Case {
  discussion: Discussion;
  /** A copy, on which the runs of repros are noted. */
  finding: JudgedFinding;
  /** The finding was upheld on this head. */
  isReviewed: boolean;
}

function casesOf({ discussions = [], head }: ReviewOrder, review: ReviewRecord): Case[] {
  return discussions.flatMap((discussion) => {
    const finding = review.findings.find(({ id }) => id === discussion.finding);
    return finding ? { discussion, finding: { ...finding }, isReviewed: review.head === head } : [];
  });
}

/** Each thread has a conversation and an allowance of its own, so one reply cannot sway or starve another's ruling. */
async function ruleOn(
  context: AnyContext,
  one: Case,
  {
    brief,
    tree,
    repros,
    allowance,
  }: { brief: ReviewBrief; tree: Tree; repros: ReproRunner | undefined; allowance: number },
): Promise<Pick<Answer, 'outcome' | 'text'>> {
  const { finding } = one;
  try {
    const agent = await openStageAgent(
      context,
      { allowance, margin: 0, deadline: 'review' },
      { name: 'reply', role: 'judge' },
    );
    const runner = isRunnable(finding) ? repros : undefined;
    // The ledger does not keep a repro's output.
    if (finding.script && !finding.ran) await runner?.run(finding, finding.script);
    // The judge may run the reply's case or a control, which says nothing about the finding's own repro.
    const runRepro =
      runner &&
      ((script: Script, onBase: boolean) => (onBase ? runner.runOnBase(script) : runner.run({ ...finding }, script)));
    let wasCutShort = false;
    const onLastCall = (): void => {
      wasCutShort = true;
    };
    const ruling = await agent.run({ ...judgeReplyTask(one, brief, { tree, runRepro }), onLastCall });
    return wasCutShort && ruling.verdict === 'WITHDRAWN' ? { outcome: 'budget' } : outcomeOf(finding, ruling);
  } catch (error) {
    context.signal.throwIfAborted();
    return failedOutcome(stopRecord(error));
  }
}

async function answerAll(
  context: AnyContext,
  order: ReviewOrder,
  { review, cases, allowance }: { review: ReviewRecord; cases: Case[]; allowance: number },
): Promise<Value<'triage'>> {
  if (cases.length === 0) return review;
  const { workspace, charges, progress, signal } = context;
  const brief = await buildReviewBrief(context, order);
  const answers: Answer[] = [];
  const candidates = cases.map(({ finding }) => finding);
  let left = allowance;
  await workspace.withTree(order.head, (tree) =>
    withReproRunner(context, { tree, order, candidates, signal }, async (repros) => {
      for (const one of cases) {
        const { posts: _posts, ...address } = one.discussion;
        const share = Math.min(left / (cases.length - answers.length), MAX_RULING_COST);
        const earlier = charges.length;
        const ruled = await ruleOn(context, one, { brief, tree, repros, allowance: share });
        const usd = totalCost(charges.slice(earlier));
        left -= usd;
        answers.push({ ...address, ...ruled, head: order.head, usd });
        progress.note(`the reply to ${address.finding}: ${ruled.outcome}`);
      }
    }),
  );
  return { ...reviewAfterAnswers(review, answers), answers };
}

/** Rules on the replies to the findings that a review has left open, as far as what is left of its allowance goes. */
export async function withRepliesRuledOn(
  context: AnyContext,
  order: ReviewOrder,
  review: ReviewRecord,
  allowance: number,
): Promise<Value<'triage'>> {
  const cases = casesOf(order, review).slice(0, Math.max(0, Math.floor(allowance / LEAST_USEFUL_ALLOWANCE)));
  return answerAll(context, order, { review, cases, allowance }).catch((error) => {
    // The review is paid for, and must not fail with them.
    context.signal.throwIfAborted();
    context.progress.warn(`The replies are left to a later pass. ${stopRecord(error).message}`);
    return review;
  });
}

/** The reply pass's `review-lens` stage. It is kept, so that any workflow that runs a review can run this pass. */
export async function skipLenses({ route }: Context<'review-lens'>): Promise<Value<'review-lens'>> {
  if (!route.reviewOrder) throw missingResult('`route`');
  return { order: route.reviewOrder, lenses: [], idle: [], unseen: [] };
}

/** The reply pass's `triage` stage. Its result is the last review as it stands after the rulings. */
export async function judgeReplies(context: Context<'triage'>): Promise<Value<'triage'>> {
  const { reviewOrder: order, lastReview: review } = context.route;
  if (!order || !review) throw missingResult('`route`');
  return answerAll(context, order, { review, cases: casesOf(order, review), allowance: order.allowance });
}
