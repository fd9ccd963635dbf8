import { z } from 'zod';
import type { Work } from '../core/ledger/ledger.js';
import { hasSameFileAndTitle } from '../core/review/dismissal.js';
import { type JudgedFinding, Weight } from '../core/review/findings.js';
import { isUnsearched, placeholderFor, withRecovered } from '../core/review/unrecorded.js';
import type { Forge } from '../forge/forge.js';
import { readInlineComment } from '../render/finding.js';
import { marked } from './issue-state.js';

/** Open findings that the ledger lacks are read back from the pull request. */

/** A review's marker. Format 1 did not say what was open. */
const ReviewMarker = z.object({
  head: z.string(),
  round: z.coerce.number(),
  clean: z.stringbool(),
  open: z.coerce.number().default(0),
  since: z.coerce.number().default(1),
  weight: Weight.default('unconfirmed'),
  blocking: z.stringbool().default(false),
});

/** For a pull request whose status comment was deleted: what its last review left open is still open. */
export async function withLastReviewsFindings(forge: Forge, work: Work): Promise<Work> {
  if (!work.pull || work.round === 0 || work.review?.findings.length) return work;
  const reviews = await marked(forge, await forge.reviews(work.pull.number), 'review');
  const last = ReviewMarker.safeParse(reviews.at(-1)?.fields).data;
  if (!last || (last.clean && last.open === 0)) return work;
  const { head, round, open: count, since, weight, blocking } = last;
  const review = work.review ?? { head, round, gaps: [], closed: [], dropped: 0, posted: true, stale: true };
  return { ...work, review: { ...review, findings: [placeholderFor({ count, weight, blocking }, round, since)] } };
}

/** Looks, once, for the findings that a placeholder stands for among the threads that we opened. */
export async function withFindingsRecovered(forge: Forge, work: Work): Promise<Work> {
  const { pull, review, dismissed = [] } = work;
  if (!pull || !review?.findings.some(isUnsearched)) return work;
  const known = new Set([...review.findings, ...review.closed, ...dismissed].map(({ id }) => id));
  const recovered: JudgedFinding[] = [];
  for (const { resolvedBy, path, line, comments } of await forge.threads(pull.number)) {
    // We resolve the threads of closed findings. A maintainer's resolving is read as a dismissal afterwards.
    if (resolvedBy?.endsWith('[bot]')) continue;
    const [ours] = await marked(forge, comments.slice(0, 1), 'finding');
    const finding = ours && readInlineComment(ours.body, { file: path, line: line ?? 1 });
    if (!finding || known.has(finding.id)) continue;
    // Format 1 kept no id with a dismissal.
    if (!dismissed.some((old) => !old.id && hasSameFileAndTitle(old, finding))) recovered.push(finding);
  }
  return { ...work, review: { ...review, findings: withRecovered(review.findings, recovered) } };
}
