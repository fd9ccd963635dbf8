import { type DiagnosedPlan, type ProbedHypothesis, ruledOut } from '../../core/diagnose/hypotheses.js';
import { collapseWhitespace } from '../../text/whitespace.js';

/** The commit message of a diagnosed fix: the root cause, what was ruled out, and the command that showed the bug. */
export function diagnosisCommitMessage(
  { title, diagnosis }: { title: string; diagnosis: DiagnosedPlan },
  { rootCause, verdicts }: { rootCause: string; verdicts: ProbedHypothesis[] },
): string {
  const causes = ruledOut(diagnosis, verdicts).map(({ cause }) => `\n- ${collapseWhitespace(cause)}`);
  return [
    collapseWhitespace(title),
    `Root cause: ${collapseWhitespace(rootCause)}`,
    `Ruled out:${causes.join('') || ' nothing; the first hypothesis that was probed held.'}`,
    `The loop: ${collapseWhitespace(diagnosis.reproduction.loop.run)}`,
  ].join('\n\n');
}
