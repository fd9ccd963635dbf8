import type { JudgedFinding } from '../../core/findings.js';
import type { ReviewRecord } from '../../core/review-record.js';
import type { Forge } from '../../forge/forge.js';
import type { PullSight } from '../../forge/glance.js';
import { inlineComment, inlineHeading, MAX_LISTED_FINDINGS, reviewBody, roundComment } from '../../render/review.js';
import type { AnyContext } from '../context.js';
import { isPosted, marked, postOnce } from '../state/book.js';

/** One review per round, with inline comments where the diff has a line for them. Then our settled threads are closed. */
export async function postReview(
  { forge, progress, route }: AnyContext,
  pull: number,
  review: ReviewRecord,
  sight: PullSight | undefined,
): Promise<void> {
  const { head } = review;
  const attached = review.findings.filter(({ inDiff, tried }) => inDiff && !tried).slice(0, MAX_LISTED_FINDINGS);
  const body = reviewBody(review, attached);
  const threads = review.round > 1 && attached.length + review.closed.length > 0 ? await openThreads(forge, pull) : [];
  const isClosed = ({ finding }: OurThread): boolean => review.closed.some(({ id }) => id === finding);
  // The ledger has room for only so many findings. The others come back as new, but their threads are still there.
  const isSaid = (finding: JudgedFinding): boolean =>
    threads.some(
      (thread) => !isClosed(thread) && thread.path === finding.file && thread.heading === inlineHeading(finding),
    );
  if (!(await isPosted(forge, sight?.reviews ?? (await forge.reviews(pull)), 'review', body))) {
    const inline = attached
      .filter((finding) => !isSaid(finding))
      .map((finding) => ({
        path: finding.file,
        line: finding.lastLine ?? finding.line,
        startLine: (finding.lastLine ?? 0) > finding.line ? finding.line : undefined,
        body: inlineComment(finding),
      }));
    // One comment that GitHub cannot place fails them all, without saying which.
    const posted = await forge.postReview(pull, { head, body, inline });
    if (!posted) await forge.postReview(pull, { head, body: reviewBody(review, []), inline: [] });
  }
  if (!route.reviewOnly) await postOnce(forge, pull, 'round', roundComment(review), sight?.comments);

  for (const { id } of threads.filter(isClosed)) {
    // Tidiness, on which nothing depends.
    await forge
      .resolveThread(id)
      .catch((error: Error) =>
        progress.warn(`A thread was left open. Resolving one takes \`contents: write\`. ${error.message}`),
      );
  }
}

interface OurThread {
  id: string;
  path: string;
  finding: string | undefined;
  heading: string | undefined;
}

async function openThreads(forge: Forge, pull: number): Promise<OurThread[]> {
  const open: OurThread[] = [];
  for (const { id, resolved, path, comments } of await forge.threads(pull)) {
    const [ours] = resolved ? [] : await marked(forge, comments.slice(0, 1), 'finding');
    if (ours) open.push({ id, path, finding: ours.fields.id, heading: ours.body.split(/\r?\n/)[1] });
  }
  return open;
}
