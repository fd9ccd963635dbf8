import type { Comment, Issue, Pull, Review } from './forge.js';

/** A pull request with its comments and reviews, all read at the same moment. */
export interface BatchedPull {
  number: number;
  /** Undefined while the forge is still working out whether it has conflicts. */
  pull: Pull | undefined;
  comments: Comment[];
  reviews: Review[];
  /** The current head of its branch in this repository. The pull request's own `head` can lag behind it. */
  branch: { name: string; head: string } | undefined;
  /** The current head of its base branch. */
  baseHead: string | undefined;
}

export interface Batch {
  issue: Issue;
  comments: Comment[];
  /**
   * The requested pull request, or else the issue itself if it is one, or else possibly one that would close the issue.
   */
  pull?: BatchedPull | undefined;
}

/** What to read along with an issue. */
export interface BatchOptions {
  pull?: number | undefined;
  /** Also read and cache the repository's details and labels, the configuration, and the running workflow's file. */
  settings?: boolean;
}

export interface BatchReader {
  /** Reads an issue and its comments in one request. Undefined if that fails, and they must be read separately. */
  readBatch(number: number, alongside?: BatchOptions): Promise<Batch | undefined>;
}

export const NO_BATCH_READER: BatchReader = { readBatch: async () => undefined };
