// Findings that the models could not settle among themselves, so that a person must decide.

import type { Candidate, JudgedFinding, Ruling } from './findings.js';

export interface UnresolvedFinding {
  why: 'conflict' | 'disputed' | 'unconfirmed' | 'unrecorded';
  finding: JudgedFinding;
}

export const isSevere = ({ severity }: Pick<Candidate, 'severity'>): boolean =>
  severity === 'CRITICAL' || severity === 'HIGH';

export const asksForChange = ({ weight, unrecorded }: JudgedFinding): boolean =>
  !unrecorded && (weight === 'must-fix' || weight === 'should-fix');

/**
 * Whether the fixer or the judge denies a security finding. That is only a second opinion, unlike a repro that works as
 * a test and passes.
 */
function isDisputed(candidate: Candidate, ruling: Ruling | undefined): boolean {
  if (candidate.lens !== 'security' || candidate.ran?.outcome === 'not reproduced') return false;
  if (ruling?.verdict === 'RESOLVED' || ruling?.verdict === 'DUPLICATE') return false;
  return candidate.tried?.at(-1)?.outcome === 'disputed' || (ruling?.verdict === 'REFUTED' && isSevere(candidate));
}

/** The upheld findings with their conflicts marked, plus each disputed security finding, which is kept for a person. */
export function withUnresolved(upheld: JudgedFinding[], candidates: Candidate[], rulings: Ruling[]): JudgedFinding[] {
  const rulingOn = (id: string): Ruling | undefined => rulings.find((ruling) => ruling.id === id);
  const overruled = candidates.flatMap((candidate): JudgedFinding[] => {
    const own = rulingOn(candidate.id);
    // A duplicate is refuted along with the finding that it repeats, unless that one goes to a person itself.
    const original = candidates.find(({ id }) => own?.verdict === 'DUPLICATE' && id === own.duplicateOf);
    if (original?.ran?.outcome === 'not reproduced' || (original && isDisputed(original, rulingOn(original.id))))
      return [];
    const ruling = rulingOn((original ?? candidate).id);
    if (ruling?.verdict !== 'REFUTED' || !isDisputed(candidate, ruling)) return [];
    return [{ ...candidate, verdict: 'PLAUSIBLE', confidence: 0, evidence: ruling.evidence, weight: 'unconfirmed' }];
  });
  return [...upheld, ...overruled].map((finding) => ({
    ...finding,
    conflictsWith: upheld.find(({ id }) => id !== finding.id && id === rulingOn(finding.id)?.conflictsWith)?.id,
    disputed: overruled.includes(finding) || isDisputed(finding, rulingOn(finding.id)) || undefined,
  }));
}

export function unresolvedFindings(review: { findings: JudgedFinding[] } | null): UnresolvedFinding[] {
  const findings = review?.findings ?? [];
  const wanted = findings.filter(asksForChange);
  const isInConflict = (one: JudgedFinding): boolean =>
    asksForChange(one) &&
    wanted.some((other) => other !== one && (one.conflictsWith === other.id || other.conflictsWith === one.id));
  return findings.flatMap((finding): UnresolvedFinding[] => {
    if (finding.disputed) return [{ why: 'disputed', finding }];
    if (isInConflict(finding)) return [{ why: 'conflict', finding }];
    return finding.weight === 'unconfirmed' && isSevere(finding)
      ? [{ why: finding.unrecorded ? 'unrecorded' : 'unconfirmed', finding }]
      : [];
  });
}

/** The findings that keep a head from being clean. */
export function blockingFindings(review: { findings: JudgedFinding[] }): JudgedFinding[] {
  const unresolved = unresolvedFindings(review).map(({ finding }) => finding);
  return review.findings.filter((finding) => finding.weight === 'must-fix' || unresolved.includes(finding));
}

/** Whether a must-fix finding is unresolved. No fix is then made, because the fixer would have to take a side. */
export function blocksFixer(review: { findings: JudgedFinding[] } | null): boolean {
  return unresolvedFindings(review).some(({ finding }) => finding.weight === 'must-fix');
}
