// Sorts every finding that went to the judge into one of three results: open, closed or dropped.

import { cutEnd } from '../../text/cut.js';
import { noteEffects } from '../notes/rule-out.js';
import type { ShownNote } from '../notes/select.js';
import { type Dismissed, dismissalId, isRepeatOf } from './dismissal.js';
import { applyRulings, type Candidate, type JudgedFinding, type Ruling } from './findings.js';
import type { DroppedFinding, ReviewRecord } from './review-record.js';
import { withUnresolved } from './unresolved.js';

const MAX_REASON = 400;

export function toDroppedFinding(finding: Candidate, why: DroppedFinding['why'], reason: string): DroppedFinding {
  const { id, title, file, line, severity } = finding;
  return { id, title, file, line, severity, why, reason: cutEnd(reason, MAX_REASON) };
}

export function droppedAsDismissed(finding: Candidate, { by, title, withdrawn }: Dismissed): DroppedFinding {
  const reason = withdrawn ? `The judge withdrew "${title}" after a reply by ${by}.` : `${by} dismissed "${title}".`;
  return toDroppedFinding(finding, 'dismissed', reason);
}

export function sortJudgedFindings(
  candidates: Candidate[],
  rulings: Ruling[],
  known: { dismissed: Dismissed[]; carried: Set<string>; notes?: ShownNote[] | undefined },
): Pick<ReviewRecord, 'findings' | 'closed'> & { droppedFindings: DroppedFinding[] } {
  const effects = noteEffects(candidates, rulings, known.notes ?? []);
  const isRuledOut = (id: string): boolean => effects.has(id) && !effects.get(id)?.obstacle;
  const standing = rulings.filter(({ id }) => !isRuledOut(id));
  const upheld = withUnresolved(applyRulings(candidates, standing), candidates, standing).map(
    (finding): JudgedFinding => {
      const { note = '', obstacle } = effects.get(finding.id) ?? {};
      return { ...finding, despiteNote: obstacle && { note, obstacle } };
    },
  );
  // The judge rules on a batch at a time, so it may not have seen the finding that a new one repeats.
  const originalOf = (finding: JudgedFinding): JudgedFinding | undefined =>
    known.carried.has(finding.id)
      ? undefined
      : upheld.find((old) => known.carried.has(old.id) && old.weight === finding.weight && isRepeatOf(old, finding));
  const findings = upheld.filter((finding) => !originalOf(finding));
  const closed: ReviewRecord['closed'] = [];
  const droppedFindings: DroppedFinding[] = [];

  for (const candidate of candidates.filter(({ id }) => !findings.some((open) => open.id === id))) {
    const { id, title, tried, ran } = candidate;
    const ruling = rulings.find((one) => one.id === id);
    if (!ruling) throw new Error(`Finding ${id} has no ruling`);
    const repeat = upheld.find((one) => one.id === id);
    const originalId = repeat ? originalOf(repeat)?.id : ruling.verdict === 'DUPLICATE' && ruling.duplicateOf;
    const original = candidates.find((one) => one.id === originalId);
    const dismissal = known.dismissed.find((_, index) => dismissalId(index) === originalId);
    if (isRuledOut(id)) droppedFindings.push(toDroppedFinding(candidate, 'note', effects.get(id)?.note ?? ''));
    else if (tried) {
      const how = ruling.verdict === 'RESOLVED' ? 'resolved' : 'refuted';
      closed.push({ id, title, how, reason: cutEnd(ruling.evidence, MAX_REASON) });
    } else if (dismissal) droppedFindings.push(droppedAsDismissed(candidate, dismissal));
    else if (original)
      droppedFindings.push(toDroppedFinding(candidate, 'duplicate', `It repeats "${original.title}".`));
    else
      droppedFindings.push(
        toDroppedFinding(candidate, ran?.outcome === 'not reproduced' ? 'repro' : 'refuted', ruling.evidence),
      );
  }
  return { findings, closed, droppedFindings };
}
