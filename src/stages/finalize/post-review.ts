import type { AnyContext } from '../../context/context.js';
import type { Moment } from '../../core/clock.js';
import type { JudgedFinding } from '../../core/review/findings.js';
import type { ReviewRecord } from '../../core/review/review-record.js';
import { pullThread } from '../../core/thread.js';
import type { Forge } from '../../forge/forge.js';
import type { InlineComment } from '../../forge/pulls.js';
import { listReviewThreads } from '../../forge/review-threads.js';
import { inlineComment } from '../../render/finding.js';
import { reviewBodies, roundComment } from '../../render/review.js';
import { resolveThread } from '../../state/answers.js';
import { findOwnComments, isPosted, postOnce } from '../../state/issue-state.js';

/** Further findings go into the review's body, which keeps the request within GitHub's limits. */
const MAX_INLINE_COMMENTS = 45;

/** Posts a round's review, with inline comments where the diff has the line. Then resolves closed findings' threads. */
export async function postReview(
  context: AnyContext,
  pull: number,
  review: ReviewRecord,
  since: Moment,
): Promise<void> {
  const { forge, route } = context;
  const { reviews, comments } = await forge.readPullState(pull, { since });
  let attached = review.findings.filter(({ inDiff, tried }) => inDiff && !tried).slice(0, MAX_INLINE_COMMENTS);
  let text = reviewBodies(review, attached);
  for (let isDue = !(await isPosted(forge, reviews, 'review', text.body)); isDue; ) {
    const inline = attached.map((finding) => toInlineComment(finding, forge));
    const { refused } = await forge.postReview(pull, { head: review.head, body: text.body, inline });
    // A finding whose comment was refused goes into the body instead.
    const placed = attached.filter(({ id }) => !refused.includes(id));
    isDue = placed.length < attached.length;
    attached = placed;
    text = reviewBodies(review, attached);
  }
  for (const part of text.more) await postOnce(forge, pullThread(pull), 'review-part', part, comments);
  if (!route.reviewOnly) await postOnce(forge, pullThread(pull), 'round', roundComment(review), comments);

  for (const id of await findThreadsToResolve(forge, pull, review)) await resolveThread(context, pull, id);
}

function toInlineComment(finding: JudgedFinding, { syntax }: Forge): InlineComment {
  const { id, file: path, line, lastLine = line } = finding;
  return {
    id,
    path,
    line: lastLine,
    startLine: lastLine > line ? line : undefined,
    body: inlineComment(finding, syntax),
  };
}

async function findThreadsToResolve(forge: Forge, pull: number, review: ReviewRecord): Promise<string[]> {
  // A note may rule out a finding of an earlier round, which has a thread.
  const ruledOut = review.round > 1 ? (review.droppedFindings ?? []).filter(({ why }) => why === 'note') : [];
  const closed = [...review.closed, ...ruledOut];
  const ids: string[] = [];
  for (const { id, resolved, comments } of closed.length > 0 ? await listReviewThreads(forge, pull) : []) {
    const [ours] = resolved ? [] : await findOwnComments(forge, comments.slice(0, 1), 'finding');
    if (ours && closed.some((finding) => finding.id === ours.fields.id)) ids.push(id);
  }
  return ids;
}
