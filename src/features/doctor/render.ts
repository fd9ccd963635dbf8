// Formats the results of `doctor` for the terminal, the log and the job summary.

import { blocks, counted, folded, table } from '../../render/markdown.js';
import { codeBlock, inline } from '../../text/escape.js';
import type { DoctorLine } from './line.js';

export const MARKS: Record<DoctorLine['state'], string> = { ok: '✓', warning: '!', fault: '✗', unknown: '?' };

/** Plainer names for people. `--json` prints the topics themselves, so those cannot change. */
const TOPIC_LABELS: Record<string, string> = {
  caller: 'workflow',
  gate: 'approval',
  'set-up': 'setup',
  waking: 'after CI',
};

export const topicLabel = ({ topic }: DoctorLine): string => TOPIC_LABELS[topic] ?? topic;

export const lineText = ({ message, mend }: DoctorLine): string => `${message} ${mend}`.trim();

export function doctorVerdict(lines: DoctorLine[]): string {
  const count = (state: DoctorLine['state']): number => lines.filter((line) => line.state === state).length;
  const parts = [
    count('fault') > 0 ? `${counted(count('fault'), 'fault')} to fix` : 'No fault found',
    count('warning') > 0 && counted(count('warning'), 'warning'),
    count('unknown') > 0 && `${count('unknown')} not checked`,
  ];
  return `${parts.filter(Boolean).join(', ')}.`;
}

export function doctorJobSummary(lines: DoctorLine[]): string {
  const rows = lines.map((line) => [MARKS[line.state], inline(topicLabel(line)), inline(lineText(line))]);
  const details = lines.map((line) => line.detail && folded(`Output: ${topicLabel(line)}`, codeBlock(line.detail)));
  return blocks('## fix-issue doctor', doctorVerdict(lines), table(['', 'What', 'Finding'], rows), ...details);
}
