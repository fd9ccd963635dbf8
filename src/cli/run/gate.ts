import type { Terminal } from '../terminal/index.js';

const QUESTION = 'Approve? "y" or "n", optionally followed by changes to make or guidance for a new plan. > ';
const ANSWER = /^(y|yes|n|no)(?:$|[\s,.:;!]+)(.*)$/i;

/** Asks whether the plan is approved, until the answer is a clear yes or no. Undefined if the input ends first. */
export async function askAtGate(
  terminal: Terminal,
  signal: AbortSignal,
): Promise<{ approved: boolean; words: string } | undefined> {
  for (;;) {
    const line = await terminal.ask(QUESTION, signal);
    if (line === undefined) return undefined;
    const [, verdict, words = ''] = ANSWER.exec(line) ?? [];
    if (verdict) return { approved: verdict.toLowerCase().startsWith('y'), words };
  }
}
