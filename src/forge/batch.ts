import type { Comment, Issue, Pull, Review } from './forge.js';

/** A pull request with what has been said on it, all as of one moment. */
export interface BatchedPull {
  number: number;
  /** Undefined while the forge has yet to work out whether it conflicts. */
  pull: Pull | undefined;
  comments: Comment[];
  reviews: Review[];
  /** Where its branch in this repository stands, which the pull request's own copy of the head can lag. */
  branch: { name: string; head: string } | undefined;
  /** Where its base stands. */
  baseHead: string | undefined;
}

export interface Batch {
  issue: Issue;
  comments: Comment[];
  /** The one that was asked for, else the issue itself if that is one, else perhaps one that would close it. */
  pull?: BatchedPull | undefined;
}

/** What to read along with an issue. */
export interface Alongside {
  pull?: number | undefined;
  /** The repository's record and labels, the configuration and the running workflow's file, which then need no reading. */
  settings?: boolean;
}

export interface BatchReader {
  /** An issue and its comments in one request. Undefined when it cannot be done, and the parts must be read one by one. */
  readBatch(number: number, alongside?: Alongside): Promise<Batch | undefined>;
}

export const NO_GLANCES: BatchReader = { readBatch: async () => undefined };
