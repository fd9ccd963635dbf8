// A model's question to a maintainer, and the answer.

import { marker } from '../core/ledger/markers.js';
import { howToAnswer, optionPicked, questionDigest } from '../core/question/rules.js';
import type { Answered, Question } from '../core/question/schema.js';
import { toText, type Wording } from '../core/wording.js';
import { withoutCheckboxes } from '../text/escape/boxes.js';
import { inline, prose } from '../text/escape.js';
import { blocks } from './markdown.js';
import { requesterFootnote } from './mentions.js';

export const questionHeadline = ({ role }: Question): string => `the ${role} has a question`;

function optionsList({ options, recommended }: Question): string {
  const option = (text: string, index: number): string =>
    `${index + 1}. ${index + 1 === recommended ? '**Recommended:** ' : ''}${inline(text)}`;
  return options.map(option).join('\n');
}

export function questionText(asked: Question): string {
  const { question, background, recommended, why } = asked;
  return blocks(
    `**${inline(question)}**`,
    optionsList(asked),
    `**Why ${recommended}:** ${inline(why)}`,
    '**Background:**',
    // A click on a checkbox would edit the comment, and so void the question.
    withoutCheckboxes(prose(background)),
  );
}

/** What an answer is checked against, so it is never edited. */
export function questionComment(
  question: Question,
  { mention, hasCommits }: { mention: string | null; hasCommits: boolean },
  wording: Wording,
): string {
  return `${marker('question', { digest: questionDigest(question) })}\n${blocks(
    `### The ${question.role} has a question`,
    questionText(question),
    `**Next:** ${toText(howToAnswer(question), wording)} The work waits${hasCommits ? ', and its commits are kept' : ''}.`,
    requesterFootnote(mention),
  )}`;
}

/** For the plan and the pull request, whose readers must know what was decided beside the issue. */
export function answeredText({ question, by, words }: Answered): string {
  const picked = optionPicked(question, words);
  return blocks(
    `**The ${question.role} asked:** ${inline(question.question)}`,
    picked
      ? `**${inline(by)} chose:** ${inline(question.options[picked - 1] ?? '')}`
      : blocks(optionsList(question), `**${inline(by)} answered:**`, prose(words)),
  );
}

/** Records an answer that was given at a terminal. It is not a command, so it starts no workflow. */
export function answeredComment(answered: Answered, digest: string): string {
  return `${marker('answered', { digest })}\n${answeredText(answered)}`;
}
