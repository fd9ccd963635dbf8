import { readUntilFresh } from '../../core/clock.js';
import type { Forge } from '../../forge/forge.js';
import { listReviewThreads } from '../../forge/review-threads.js';
import { toFindingThread } from '../../state/finding-threads.js';

/** Whether a reply is in the thread of one of our findings. A run can start before the forge shows its reply. */
export async function isReplyToFinding(forge: Forge, pull: number, reply: number): Promise<boolean> {
  const thread = await readUntilFresh(
    async () => (await listReviewThreads(forge, pull)).find(({ comments }) => comments.some(({ id }) => id === reply)),
    (found) => !found,
  );
  return Boolean(thread && (await toFindingThread(forge, thread)));
}
