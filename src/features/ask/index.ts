import { type AnyContext, runUrlOf } from '../../context/context.js';
import type { Answer, AskOrder } from '../../core/ask/schema.js';
import { dollars, totalCost } from '../../core/ledger/spend.js';
import type { Value } from '../../core/results/index.js';
import { Stop, stopRecord } from '../../core/stop.js';
import { withoutResuming } from '../../core/wording.js';
import { answerComment, answerText, noAnswerComment, withheldAnswerText } from '../../render/ask.js';
import { type IssueState, postOnce, readIssueState } from '../../state/issue-state.js';
import { findQuestion } from './admit.js';
import { findAnswer } from './answer.js';

/** The ask pass: answers a maintainer's question. It reads the ledger, and never writes it. */
export async function ask(context: AnyContext): Promise<Value<'ask'>> {
  const { forge, route, charges, progress } = context;
  const order = route.ask;
  if (!order) throw new Stop('usage', 'This pass has no question.', "Run `ask` only when `route`'s `pass` is `ask`.");
  const { thread } = route;
  const state = await readIssueState(forge, thread);
  const textOf = (answer: Answer, isLinked: boolean): string =>
    answerText(answer, { cost: totalCost(charges), runUrl: runUrlOf(context), isLinked });
  if (order.comment === null) {
    const answer = await answerOrStop(context, order, state);
    return { answer, report: textOf(answer, false) };
  }

  // Checked again, since this job can be run again without `route`, and two workflows can be given one comment.
  const found = await findQuestion(context, state, order.comment);
  if ('refusal' in found) return { answer: null, report: found.refusal };
  const post = (text: string): Promise<void> => postOnce(forge, thread, 'ask', answerComment(found.comment, text));
  const answer = await answerOrStop(context, order, state).catch(async (error) => {
    const stop = stopRecord(error);
    const failure = noAnswerComment(found.comment.id, { stop, cost: totalCost(charges) }, forge.wording);
    await (stop.reason === 'vulnerability'
      ? post(withheldAnswerText((await forge.readRepository()).policyUrl))
      : postOnce(forge, thread, 'reply', failure)
    ).catch(() => progress.note('that could not be posted'));
    throw error;
  });
  const report = textOf(answer, true);
  await post(report);
  return { answer, report };
}

/** Rewords the stops whose usual remedy is about the work, which a question has nothing to do with. */
function answerOrStop(context: AnyContext, order: AskOrder, state: IssueState): Promise<Answer> {
  const { forge, route, mode } = context;
  return findAnswer(context, order, state).catch((error) => {
    if (!(error instanceof Stop)) throw error;
    if (error.reason !== 'budget')
      throw new Stop(error.code, error.message, withoutResuming(error.remedy), error.detail);
    const raise = mode.kind === 'terminal' ? '`--budget`' : `\`ask.budget\` in ${forge.paths.config[0]}`;
    const cause = `The ${dollars(route.allowance)} for one question is too little for this one.`;
    throw new Stop('budget', cause, `Raise ${raise}, and ask again.`);
  });
}
