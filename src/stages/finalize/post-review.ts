import type { AnyContext } from '../../context/context.js';
import type { ReviewRecord } from '../../core/review/review-record.js';
import type { BatchedPull } from '../../forge/batch.js';
import type { Forge } from '../../forge/forge.js';
import { inlineComment } from '../../render/finding.js';
import { reviewBodies, roundComment } from '../../render/review.js';
import { findOwnComments, isPosted, postOnce } from '../../state/issue-state.js';

/** Further findings go into the review's body, which keeps the request within GitHub's limits. */
const MAX_INLINE_COMMENTS = 45;

/** Posts a round's review, with inline comments where the diff has the line. Then resolves closed findings' threads. */
export async function postReview(
  { forge, progress, route }: AnyContext,
  pull: number,
  review: ReviewRecord,
  batched: BatchedPull | undefined,
): Promise<void> {
  const { head } = review;
  const attached = review.findings.filter(({ inDiff, tried }) => inDiff && !tried).slice(0, MAX_INLINE_COMMENTS);
  let text = reviewBodies(review, attached);
  if (!(await isPosted(forge, batched?.reviews ?? (await forge.listReviews(pull)), 'review', text.body))) {
    const inline = attached.map((finding) => ({
      path: finding.file,
      line: finding.lastLine ?? finding.line,
      startLine: (finding.lastLine ?? 0) > finding.line ? finding.line : undefined,
      body: inlineComment(finding),
    }));
    // If GitHub cannot place one comment, it refuses the whole review without saying which.
    if (!(await forge.postReview(pull, { head, body: text.body, inline }))) {
      text = reviewBodies(review, []);
      await forge.postReview(pull, { head, body: text.body, inline: [] });
    }
  }
  for (const part of text.more) await postOnce(forge, pull, 'review-part', part, batched?.comments);
  if (!route.reviewOnly) await postOnce(forge, pull, 'round', roundComment(review), batched?.comments);

  for (const id of await findThreadsToResolve(forge, pull, review)) {
    // Nothing depends on this, so a failure is only a warning.
    await forge
      .resolveThread(id)
      .catch((error: Error) =>
        progress.warn(`A thread was left open. Resolving one takes \`contents: write\`. ${error.message}`),
      );
  }
}

async function findThreadsToResolve(forge: Forge, pull: number, { closed }: ReviewRecord): Promise<string[]> {
  const ids: string[] = [];
  for (const { id, resolved, comments } of closed.length > 0 ? await forge.listThreads(pull) : []) {
    const [ours] = resolved ? [] : await findOwnComments(forge, comments.slice(0, 1), 'finding');
    if (ours && closed.some((finding) => finding.id === ours.fields.id)) ids.push(id);
  }
  return ids;
}
