import { inconclusiveChecks } from '../checks/checks.js';
import type { Work } from '../ledger/ledger.js';
import type { StopReason } from '../stop-codes.js';
import type { DiagnosisEnding } from './schema.js';

const ENDING_BY_REASON: Partial<Record<StopReason, DiagnosisEnding>> = {
  context: 'NEEDS_CONTEXT',
  blocked: 'BLOCKED',
  checks: 'BLOCKED',
};

function concernsOf({ diagnosis, validation, outcome, head }: Work, local: boolean): string[] {
  const rate = diagnosis?.found?.outcome === 'loop' ? diagnosis.found.rate : undefined;
  const staysLocal = local || diagnosis?.landing === 'local';
  const concerns = [
    validation?.proof?.verdict !== 'proven' && 'No regression test proves the fix.',
    inconclusiveChecks(validation?.checks ?? []).length > 0 && 'A check was inconclusive.',
    diagnosis?.originalIsGreen !== true && 'The original loop was not seen green on the fix.',
    head !== null && validation?.head !== head && 'The branch has moved since the fix was validated.',
    rate && rate.red < rate.runs && 'The bug is flaky, so the fix is shown only at its measured rate.',
    staysLocal && 'The branch is local: nothing was pushed, and no CI has run.',
    outcome !== 'ready' && diagnosis?.landing !== 'local' && 'The change has no clean review and green CI yet.',
  ];
  return concerns.filter((concern) => typeof concern === 'string');
}

/** How a diagnosis has ended, from recorded facts alone. Undefined while it is under way, or merely interrupted. */
export function diagnosisEndingOf(
  work: Work,
  local: boolean,
): { ending: DiagnosisEnding; concerns: string[] } | undefined {
  const { diagnosis, outcome, halt, pull, ci } = work;
  if (!diagnosis || diagnosis.found?.outcome === 'skipped') return undefined;
  if (!pull && !(diagnosis.landing === 'local' && work.kept?.finished)) {
    const ending = outcome === 'halted' && halt ? ENDING_BY_REASON[halt.reason] : undefined;
    return ending && { ending, concerns: [] };
  }
  const isCiPending = outcome === 'awaiting-ci' && (ci?.state === 'pending' || ci?.state === 'held');
  const isIdle = ['ready', 'awaiting-ci', 'needs-person', 'halted'].includes(outcome);
  if (!isIdle || isCiPending || halt?.reason === 'vulnerability') return undefined;
  const concerns = concernsOf(work, local);
  return { ending: concerns.length > 0 ? 'DONE_WITH_CONCERNS' : 'DONE', concerns };
}
