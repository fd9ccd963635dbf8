import { optionPicked } from '../../core/question/rules.js';
import type { Question } from '../../core/question/schema.js';
import { questionText } from '../../render/question.js';
import type { Terminal } from '../terminal/index.js';

/**
 * Puts a model's question to the user. Undefined if the input ends first. An empty line takes no option, since it may
 * have been typed long before the question was shown.
 */
export async function askForAnswer(
  terminal: Pick<Terminal, 'ask' | 'show'>,
  question: Question,
  signal: AbortSignal,
): Promise<string | undefined> {
  const count = question.options.length;
  terminal.show(`## The ${question.role} has a question\n\n${questionText(question)}`);
  for (;;) {
    const line = await terminal.ask(`Answer with a number from 1 to ${count}, or in your own words. > `, signal);
    if (line === undefined) return undefined;
    const picked = optionPicked(question, line) ?? 1;
    if (line && picked >= 1 && picked <= count) return line;
  }
}
