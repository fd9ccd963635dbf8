// Formats the results of `doctor` for the terminal, the log and the job summary.

import { blocks, counted, folded, table } from '../../render/markdown.js';
import { codeBlock, inline } from '../../text/escape.js';
import type { Line } from './checkup.js';

export const MARKS: Record<Line['state'], string> = { ok: '✓', warning: '!', fault: '✗', unknown: '?' };

export const wordsOf = ({ message, mend }: Line): string => `${message} ${mend}`.trim();

export function verdictOf(lines: Line[]): string {
  const count = (state: Line['state']): number => lines.filter((line) => line.state === state).length;
  const parts = [
    count('fault') > 0 ? `${counted(count('fault'), 'fault')} to fix` : 'No fault found',
    count('warning') > 0 && counted(count('warning'), 'warning'),
    count('unknown') > 0 && `${count('unknown')} not checked`,
  ];
  return `${parts.filter(Boolean).join(', ')}.`;
}

export function checkupSummary(lines: Line[]): string {
  const rows = lines.map((line) => [MARKS[line.state], inline(line.topic), inline(wordsOf(line))]);
  const details = lines.map(({ topic, detail }) => detail && folded(`Output: ${topic}`, codeBlock(detail)));
  return blocks('## fix-issue doctor', verdictOf(lines), table(['', 'What', 'Finding'], rows), ...details);
}
