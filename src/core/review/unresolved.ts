import type { Candidate, JudgedFinding, Ruling } from './findings.js';

/** What the models could not settle among themselves, and a person has to. */

export interface UnresolvedFinding {
  why: 'conflict' | 'disputed' | 'unconfirmed' | 'unrecorded';
  finding: JudgedFinding;
}

const isSevere = ({ severity }: Pick<Candidate, 'severity'>): boolean => severity === 'CRITICAL' || severity === 'HIGH';

export const asksForChange = ({ weight, unrecorded }: JudgedFinding): boolean =>
  !unrecorded && (weight === 'must-fix' || weight === 'should-fix');

/** A repro that works as a test and passes is a fact. The word of the fixer or the judge against a security finding is only a second opinion. */
function isDisputed(candidate: Candidate, ruling: Ruling | undefined): boolean {
  if (candidate.lens !== 'security' || candidate.ran?.outcome === 'not reproduced') return false;
  if (ruling?.verdict === 'RESOLVED' || ruling?.verdict === 'DUPLICATE') return false;
  return candidate.tried?.at(-1)?.outcome === 'disputed' || (ruling?.verdict === 'REFUTED' && isSevere(candidate));
}

/** The findings that stand, with their conflicts noted, and with each disputed security finding kept for a person. */
export function withUnresolved(standing: JudgedFinding[], candidates: Candidate[], rulings: Ruling[]): JudgedFinding[] {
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
  return [...standing, ...overruled].map((finding) => ({
    ...finding,
    conflictsWith: standing.find(({ id }) => id !== finding.id && id === rulingOn(finding.id)?.conflictsWith)?.id,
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
export function blockers(review: { findings: JudgedFinding[] }): JudgedFinding[] {
  const doubted = unresolvedFindings(review).map(({ finding }) => finding);
  return review.findings.filter((finding) => finding.weight === 'must-fix' || doubted.includes(finding));
}

/** A fixer would have to take a side. */
export function holdsFixer(review: { findings: JudgedFinding[] } | null): boolean {
  return unresolvedFindings(review).some(({ finding }) => finding.weight === 'must-fix');
}
