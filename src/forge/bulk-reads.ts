// Reads the whole repository's work in few requests, for `fix-issue stats`. A read-only token is enough.
import type { Thread } from '../core/thread.js';
import type { Pull } from './pulls.js';
import type { Comment, Issue } from './threads.js';

export type MarkedComment = Pick<Comment, 'id' | 'author' | 'body' | 'createdAt' | 'internal'>;

export interface MarkedThread extends Thread, Pick<Issue, 'title' | 'open' | 'confidential'> {
  /** Those that open with one of our markers, oldest first. Their authors have not been checked. */
  comments: MarkedComment[];
}

export interface MarkedThreads {
  threads: MarkedThread[];
  /** Why older ones may be missing. */
  searchProblem?: string | undefined;
}

/** What became of a pull request. Its `head` is empty if the forge has yet to work that out. */
export interface PullOutcome extends Pick<Pull, 'number' | 'title' | 'state' | 'branch' | 'base' | 'head'> {
  /** Absent where the forge does not say. */
  createdAt?: string | undefined;
  /** The newest commit that merging made: a merge commit, a squashed one or a rebased one. Absent for a fast-forward. */
  mergeCommit?: string | undefined;
  /** Where it left its base. It is needed only if there is no `mergeCommit`. */
  mergeBase?: string | undefined;
}

/** Tells the user how far a long read has come. */
export type ReportProgress = (line: string) => void;

export interface BulkReads {
  /**
   * Every issue and pull request, open or closed, with a comment that opens like a ledger. With `since`, in
   * milliseconds, it may leave out those that have not changed since then.
   */
  listThreadsWithLedger(since: number | undefined, report: ReportProgress): Promise<MarkedThreads>;
  /** Those that do not exist are left out. */
  readPullOutcomes(numbers: number[], report: ReportProgress): Promise<PullOutcome[]>;
}
