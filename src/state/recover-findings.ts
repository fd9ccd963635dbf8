// Reads open findings back from the pull request when the ledger has lost them.

import { z } from 'zod';
import type { Work } from '../core/ledger/ledger.js';
import { hasSameFileAndTitle } from '../core/review/dismissal.js';
import { type JudgedFinding, Weight } from '../core/review/findings.js';
import { isUnsearched, placeholderFor, withRecovered } from '../core/review/unrecorded.js';
import type { Forge } from '../forge/forge.js';
import { listReviewThreads } from '../forge/review-threads.js';
import { readInlineComment } from '../render/finding.js';
import { findOwnComments } from './issue-state.js';

/** The fields of a review's marker. Format 1 did not record the open findings, hence the defaults. */
const ReviewMarker = z.object({
  head: z.string(),
  round: z.coerce.number(),
  clean: z.stringbool(),
  open: z.coerce.number().default(0),
  since: z.coerce.number().default(1),
  weight: Weight.default('unconfirmed'),
  blocking: z.stringbool().default(false),
});

/**
 * For a pull request whose status comment was deleted: adds a placeholder for the findings that its last review left
 * open, so that they still count.
 */
export async function restoreOpenFindings(forge: Forge, work: Work): Promise<Work> {
  if (!work.pull || work.round === 0 || work.review?.findings.length) return work;
  const reviews = await findOwnComments(forge, await forge.listReviews(work.pull.number), 'review');
  const last = ReviewMarker.safeParse(reviews.at(-1)?.fields).data;
  if (!last || (last.clean && last.open === 0)) return work;
  const { head, round, open: count, since, weight, blocking } = last;
  const review = work.review ?? { head, round, gaps: [], closed: [], dropped: 0, posted: true, stale: true };
  return { ...work, review: { ...review, findings: [placeholderFor({ count, weight, blocking }, round, since)] } };
}

/** Searches our review threads, once, for the findings that a placeholder stands for. */
export async function recoverFindings(forge: Forge, work: Work): Promise<Work> {
  const { pull, review, dismissed = [] } = work;
  if (!pull || !review?.findings.some(isUnsearched)) return work;
  const known = new Set([...review.findings, ...review.closed, ...dismissed].map(({ id }) => id));
  const recovered: JudgedFinding[] = [];
  for (const { resolvedBy, path, line, comments } of await listReviewThreads(forge, pull.number)) {
    // A thread that a bot resolved is a finding that we closed. One that a maintainer resolved is recovered here, and
    // read as a dismissal later.
    if (resolvedBy?.bot) continue;
    const [ours] = await findOwnComments(forge, comments.slice(0, 1), 'finding');
    const finding = ours && readInlineComment(ours.body, { file: path, line: line ?? 1 });
    if (!finding || known.has(finding.id)) continue;
    // Format 1 stored no id with a dismissal, so those are matched by their text.
    if (!dismissed.some((old) => !old.id && hasSameFileAndTitle(old, finding))) recovered.push(finding);
  }
  return { ...work, review: { ...review, findings: withRecovered(review.findings, recovered) } };
}
