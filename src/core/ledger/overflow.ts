// Stores the findings that do not fit in the status comment in further comments, since a review can have any number.

import { z } from 'zod';
import { jsonText } from '../../text/escape.js';
import { withoutLocalPathsDeep } from '../../text/local-paths.js';
import { digestOf } from '../digest.js';
import { pack, parseJson, unpack } from '../packing.js';
import { MAX_BODY } from '../plan/plan-format.js';
import { Dismissed } from '../review/dismissal.js';
import { Candidate, JudgedFinding } from '../review/findings.js';
import { ReviewRecord } from '../review/review-record.js';
import { placeholderFor, summariseFindings } from '../review/unrecorded.js';
import { ledgerJson } from './format.js';
import type { Work } from './ledger.js';
import { marker } from './markers.js';

/** The room for findings in the status comment, in stored characters. Escaping makes markup several times longer. */
const MAX_INLINE_LENGTH = 28_000;
const PER_COMMENT = MAX_BODY - 500;
const DATA = /<!-- fix-issue:data ([A-Za-z0-9+/=]*) -->/;
const NOTE = '<sub>fix-issue stores review findings here. Please do not edit or delete this comment.</sub>';

const Overflow = ReviewRecord.pick({ closed: true, droppedFindings: true, tester: true }).extend({
  findings: z.array(JudgedFinding),
  dismissed: z.array(Dismissed).optional(),
  unjudged: z.array(Candidate).optional(),
});

/**
 * The work as the status comment holds it, and the comments for the rest, if any are needed. A placeholder takes the
 * place of the findings that move out, so the status comment alone never looks cleaner than the review is.
 */
export function splitWork(work: Work): { work: Work; overflow?: { digest: string; bodies: string[] } } {
  const { review, dismissed, unjudged } = work;
  const { findings = [], closed = [], droppedFindings, tester } = review ?? {};
  const rest = { closed, droppedFindings, dismissed, unjudged, tester };
  if (ledgerJson([findings, ...Object.values(rest)]).length <= MAX_INLINE_LENGTH) return { work };

  let used = 0;
  const kept = findings.filter((finding) => {
    used += ledgerJson(finding).length;
    return used <= MAX_INLINE_LENGTH;
  });
  const moved = findings.slice(kept.length);
  if (review && moved.length > 0) {
    const missing = summariseFindings(moved, review);
    kept.push(placeholderFor(missing, review.round, missing.since));
  }
  const json = jsonText(withoutLocalPathsDeep({ findings: moved, ...rest }));
  const data = pack(json);
  const bodies = Array.from({ length: Math.ceil(data.length / PER_COMMENT) }, (_, index) => {
    const part = data.slice(index * PER_COMMENT, (index + 1) * PER_COMMENT);
    return `${marker('findings', { part: index + 1 })}\n${NOTE}\n\n<!-- fix-issue:data ${part} -->`;
  });
  const short = review && { ...review, findings: kept, closed: [], droppedFindings: undefined, tester: undefined };
  return {
    work: { ...work, review: short, dismissed: undefined, unjudged: undefined },
    overflow: { digest: digestOf(data), bodies },
  };
}

/** The reverse of `splitWork`. Undefined when the comments are not all there as they were written. */
export function joinWork(work: Work, bodies: string[], digest: string): Work | undefined {
  const data = bodies.map((body) => DATA.exec(body)?.[1] ?? '').join('');
  const overflow = digestOf(data) === digest ? Overflow.safeParse(parseJson(unpack(data))).data : undefined;
  if (!overflow) return undefined;
  const { findings, closed, droppedFindings, dismissed, unjudged, tester } = overflow;
  const kept = work.review?.findings.slice(0, findings.length > 0 ? -1 : undefined) ?? [];
  const review = work.review && { ...work.review, findings: [...kept, ...findings], closed, droppedFindings, tester };
  return { ...work, review, dismissed, unjudged };
}
