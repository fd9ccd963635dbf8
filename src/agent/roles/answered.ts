// How a model's question and its answer are put to the roles that follow.

import { optionPicked } from '../../core/question/rules.js';
import type { Answered } from '../../core/question/schema.js';
import { joinParagraphs, numberedList, section } from '../briefing.js';

/** For the briefing. A model wrote the question, perhaps misled by the issue, so it is data. */
export function questionSection(answered: Answered | undefined): string {
  if (!answered) return '';
  const { role, background, question, options } = answered.question;
  return section('question', joinParagraphs(background, question, numberedList(options)), `the ${role} asked this`);
}

/** For the instruction, which holds only what the maintainer wrote. */
export function answerInstruction({ question, by, words }: Answered): string {
  const picked = optionPicked(question, words);
  return `The maintainer ${by} has answered the briefing's \`question\`${picked ? ` with option ${picked}.` : `:\n${words}`}`;
}

/** For the reviewers and the tester, who are told what was decided, but not what the implementer found. */
export function decisionText({ question, words }: Answered): string {
  const picked = optionPicked(question, words);
  const answer = picked
    ? `They chose: ${question.options[picked - 1]}`
    : `The options were:\n${numberedList(question.options)}\nThey answered: ${words}`;
  return `A maintainer was asked: ${question.question}\n${answer}`;
}
