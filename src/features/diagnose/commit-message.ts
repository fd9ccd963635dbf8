import { type DiagnosedPlan, type ProbedHypothesis, ruledOut } from '../../core/diagnose/hypotheses.js';

const oneLine = (text: string): string => text.replace(/\s+/g, ' ');

export function diagnosedMessage(
  { title, diagnosis }: { title: string; diagnosis: DiagnosedPlan },
  { rootCause, verdicts }: { rootCause: string; verdicts: ProbedHypothesis[] },
): string {
  const causes = ruledOut(diagnosis, verdicts).map(({ cause }) => `\n- ${oneLine(cause)}`);
  return [
    oneLine(title),
    `Root cause: ${oneLine(rootCause)}`,
    `Ruled out:${causes.join('') || ' nothing; the first hypothesis that was probed held.'}`,
    `The loop: ${oneLine(diagnosis.reproduction.loop.run)}`,
  ].join('\n\n');
}
