// How a model's question and its answer are put to the roles that follow.

import { optionPicked } from '../../core/question/rules.js';
import type { Answered, Question } from '../../core/question/schema.js';
import { joinParagraphs, numberedList, section } from '../briefing.js';

/** An answer in words may refer to an option by its number, or as the recommended one. */
const optionsText = ({ options, recommended }: Question): string =>
  numberedList(options.map((option, index) => (index + 1 === recommended ? `(recommended) ${option}` : option)));

/** For the briefing. A model wrote the question, perhaps misled by the issue, so it is data. */
export function questionSection(answered: Answered | undefined): string {
  if (!answered) return '';
  const { role, background, question } = answered.question;
  return section(
    'question',
    joinParagraphs(background, question, optionsText(answered.question)),
    `the ${role} asked this`,
  );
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
    : `The options were:\n${optionsText(question)}\nThey answered: ${words}`;
  return `A maintainer was asked: ${question.question}\n${answer}`;
}
