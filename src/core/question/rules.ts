// When a model's question holds the work up, and what an answer to it does.

import { digestOf } from '../digest.js';
import type { Command } from '../ledger/command.js';
import type { Work } from '../ledger/ledger.js';
import type { Situation } from '../ledger/situation.js';
import { Stop } from '../stop.js';
import { CONTINUE, commandName, giveCommand, type Phrase, phrase } from '../wording.js';
import { Question } from './schema.js';

/** Ends the stage of the model that asks. */
export class QuestionStop extends Stop {
  constructor(readonly question: Question) {
    super('question', `The ${question.role} has a question: ${question.question}`, howToAnswer(question));
  }
}

export function howToAnswer({ recommended }: Question): Phrase {
  const take = giveCommand('answer', { words: `${recommended}` });
  return phrase`${take} to take the recommendation. You can also follow ${commandName('answer')} with another option's number, or with your own words.`;
}

export const questionDigest = (question: Question): string =>
  digestOf(JSON.stringify(Question.parse(question))).slice(0, 24);

/** The question that the work is waiting on. There is none once the work has passed the stage that asked. */
export function openQuestion({ question, plan, pull }: Work): Question | undefined {
  if (!question || question.answer || question.dropped || pull) return undefined;
  return (question.role === 'planner') === (plan === null) ? Question.parse(question) : undefined;
}

/**
 * The number of the option that an answer picks, which may be out of range. Undefined for an answer in words, even one
 * that begins with a number, such as "3 retries".
 */
export function optionPicked({ recommended }: Question, words: string): number | undefined {
  if (words.trim() === '') return recommended;
  const number = /^(?:option\s*)?[#`]?(\d{1,9})[.)`]?$/i.exec(words.trim())?.[1];
  return number === undefined ? undefined : Number(number);
}

/** The work with a maintainer's answer, or why that is refused. */
export function withAnswer(work: Work, { by, evidence, words }: Command, situation: Situation): Work | Phrase {
  const question = openQuestion(work);
  if (!question) return phrase`No question is waiting for an answer. To ask one yourself, ${giveCommand('ask')}.`;
  const { questionComment, gate } = situation;
  if (!evidence || questionComment === undefined)
    return phrase`The comment with the question is missing, or was edited. ${CONTINUE} to see it again, then answer.`;
  if (evidence.kind === 'comment' && evidence.id < questionComment)
    return 'This answer is older than the question. Read the question, then answer again.';
  const picked = optionPicked(question, words);
  if (picked !== undefined && (picked < 1 || picked > question.options.length))
    return `The options are 1 to ${question.options.length}. Give one of those, or answer in a sentence.`;
  // A comment cannot stand in for an environment's reviewers, and an answer changes what is built.
  const needsApproval = gate === 'environment' && work.approval?.by !== by;
  return {
    ...work,
    question: { ...question, answer: { by, evidence } },
    approval: needsApproval ? null : work.approval,
    kept: work.kept && { ...work.kept, finished: false },
  };
}

/** Drops an answer that no longer holds, so that its question is open again. */
export function withAnswerChecked(work: Work, { answerHolds }: Situation): Work {
  return work.question?.answer && !answerHolds ? { ...work, question: { ...work.question, answer: undefined } } : work;
}
