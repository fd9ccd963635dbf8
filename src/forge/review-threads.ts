import type { Author } from './people.js';
import type { Post } from './threads.js';

/** An inline comment on a pull request's diff, and the replies to it. */
export interface ReviewThread {
  id: string;
  resolved: boolean;
  /** Null if it is open, or if the forge resolved it by itself. */
  resolvedBy: Author | null;
  path: string;
  line: number | null;
  comments: Post[];
}

export interface ReviewThreads {
  list(pull: number): Promise<ReviewThread[]>;
  resolve(pull: number, id: string): Promise<void>;
}

/** Empty on a forge that has no inline comments. */
export async function listReviewThreads(
  { reviewThreads }: { reviewThreads?: ReviewThreads | undefined },
  pull: number,
): Promise<ReviewThread[]> {
  return reviewThreads ? reviewThreads.list(pull) : [];
}
