// Findings that were raised, but whose text is not in the ledger: format 1 kept only twelve, and a comment can be
// deleted. One placeholder finding represents them. No model rules on it, so it stays until they are recovered from
// their threads or a maintainer dismisses it.

import { z } from 'zod';
import { type JudgedFinding, Weight } from './findings.js';
import { blockingFindings } from './unresolved.js';

/** How many findings are missing, their highest weight, and whether any keeps the work from being ready. */
export const UnrecordedSummary = z.object({ count: z.int(), weight: Weight, blocking: z.boolean() });
export type UnrecordedSummary = z.infer<typeof UnrecordedSummary>;

/** The round in which a finding was raised, which its id holds. */
export const roundOf = ({ id }: { id: string }): number => Number(/-(\d+)(?:\.\d+)*$/.exec(id)?.[1] ?? 0);

const titleFor = (count: number): string =>
  `${count === 1 ? 'One finding is' : `${count} findings are`} missing from the status comment`;

/**
 * The placeholder finding. `since` is the first round in which one of the missing findings is known to have been
 * raised.
 */
export function placeholderFor(
  { count, weight, blocking }: UnrecordedSummary,
  round: number,
  since = round,
): JudgedFinding {
  return {
    id: `missing-${round}`,
    lens: 'correctness',
    title: titleFor(count),
    file: 'review',
    line: Math.max(round, 1),
    quote: '',
    explanation: `They were open after review ${round}, and nobody is known to have fixed them. Read the reviews up to that one, then dismiss this.`,
    rule: null,
    repro: null,
    noReproBecause: 'It stands for other findings.',
    basis: 'TRACED',
    severity: blocking ? 'HIGH' : 'LOW',
    confidence: 0,
    inDiff: false,
    tried: [],
    verdict: 'PLAUSIBLE',
    evidence: 'Not judged.',
    weight: blocking ? 'unconfirmed' : weight,
    unrecorded: { count, since, searched: false },
  };
}

/** Sums up `some` of a review's findings, for a placeholder. */
export function summariseFindings(
  some: JudgedFinding[],
  review: { findings: JudgedFinding[] },
): UnrecordedSummary & { since: number } {
  const blocking = new Set(blockingFindings(review));
  return {
    count: some.reduce((sum, { unrecorded }) => sum + (unrecorded?.count ?? 1), 0),
    weight: Weight.options.find((option) => some.some(({ weight }) => weight === option)) ?? 'unconfirmed',
    blocking: some.some((finding) => blocking.has(finding)),
    since: Math.min(...some.map((finding) => finding.unrecorded?.since ?? roundOf(finding))),
  };
}

export const isUnsearched = ({ unrecorded }: JudgedFinding): boolean => unrecorded?.searched === false;

/**
 * Adds the findings that were recovered from threads. A placeholder is removed once all that it counts are recovered.
 */
export function withRecovered(findings: JudgedFinding[], recovered: JudgedFinding[]): JudgedFinding[] {
  const uncounted = new Set(recovered);
  return findings
    .flatMap((finding) => {
      const { unrecorded } = finding;
      if (!unrecorded || unrecorded.searched) return [finding];
      // A finding from before `since` does not count, because its thread may simply have been left open.
      const recoveredForIt = [...uncounted]
        .filter((one) => roundOf(one) >= unrecorded.since)
        .slice(0, unrecorded.count);
      for (const one of recoveredForIt) uncounted.delete(one);
      const count = unrecorded.count - recoveredForIt.length;
      const rest = { ...finding, title: titleFor(count), unrecorded: { ...unrecorded, count, searched: true } };
      return count > 0 ? [rest] : [];
    })
    .concat(recovered);
}

const ReviewOfVersion1 = z.looseObject({ round: z.int(), findings: z.array(z.unknown()), unkept: UnrecordedSummary });

/** Format 1 only counted the findings for which its comment had no room, under `unkept`. */
export function withUnkeptAsFinding(review: unknown): unknown {
  const parsed = ReviewOfVersion1.safeParse(review).data;
  if (!parsed) return review;
  const { unkept, ...rest } = parsed;
  return { ...rest, findings: [...rest.findings, placeholderFor(unkept, rest.round)] };
}
