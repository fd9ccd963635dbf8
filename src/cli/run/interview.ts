import { Stop } from '../../core/stop.js';
import { cutEnd } from '../../text/cut.js';
import type { Terminal } from '../terminal/index.js';

const QUESTIONS = [
  { heading: 'Steps to reproduce', question: 'What did you do?' },
  { heading: 'Expected behavior', question: 'What did you expect?' },
  { heading: 'Actual behavior', question: 'What did you see instead?' },
  { heading: 'Where', question: 'Where? A file, page, command or version, if you know.' },
];
/**
 * An empty line ends an answer unless more input follows within this time, since a pasted trace may have empty lines.
 */
const PASTE_MS = 50;

type Prompter = Pick<Terminal, 'ask' | 'show' | 'hasPendingInput'>;

async function readAnswer(terminal: Prompter, question: string, signal: AbortSignal): Promise<string> {
  const lines: string[] = [];
  for (let prompt = `\n${question}\n> `; ; prompt = '') {
    const line = await terminal.ask(prompt, signal, { exact: true });
    if (line === undefined || (line.trim() === '' && !(await terminal.hasPendingInput(PASTE_MS)))) break;
    lines.push(line);
  }
  return lines.join('\n').trim();
}

/** Asks the user about the bug, and returns the answers as a Markdown description. */
export async function interview(terminal: Prompter, signal: AbortSignal): Promise<string> {
  terminal.show('Describe the problem. An answer may have several lines, and an empty line ends it.');
  const answers: string[] = [];
  for (const { question } of QUESTIONS) answers.push(await readAnswer(terminal, question, signal));
  const [, expected, actual] = answers;
  const title = (actual || expected)?.split('\n').find((line) => /[\p{L}\p{N}]/u.test(line) && !line.startsWith('```'));
  if (!title)
    throw new Stop('usage', 'There is nothing to work on.', 'Say at least what you expected or what you saw.');
  const sections = QUESTIONS.flatMap(({ heading }, index) =>
    answers[index] ? `## ${heading}\n\n${answers[index]}` : [],
  );
  return [cutEnd(title.trim(), 120), ...sections].join('\n\n');
}
