import type { Author } from './people.js';
import type { Post } from './threads.js';

export interface ReviewComment extends Post {
  /** No other inline comment or reply on the pull request has it. */
  id: number;
  createdAt: string;
  /** Its text was changed, by anyone, or the forge cannot tell. */
  edited: boolean;
}

/** An inline comment on a pull request's diff, and the replies to it. */
export interface ReviewThread {
  id: string;
  resolved: boolean;
  /** Null if it is open, or if the forge resolved it by itself. */
  resolvedBy: Author | null;
  path: string;
  line: number | null;
  /** Oldest first, without drafts and without notes that the forge itself writes. */
  comments: ReviewComment[];
}

export interface ReviewThreads {
  list(pull: number): Promise<ReviewThread[]>;
  resolve(pull: number, id: string): Promise<void>;
  /** Adds a comment to a thread that `list` gave. It stays open or resolved, as it was. */
  reply(pull: number, thread: ReviewThread, body: string): Promise<void>;
  react?(pull: number, comment: number, reaction: 'eyes' | 'confused'): Promise<void>;
}

/** Empty on a forge that has no inline comments. */
export async function listReviewThreads(
  { reviewThreads }: { reviewThreads?: ReviewThreads | undefined },
  pull: number,
): Promise<ReviewThread[]> {
  return reviewThreads ? reviewThreads.list(pull) : [];
}
