import type { Moment } from '../core/clock.js';
import type { Thread } from '../core/thread.js';
import type { Author } from './people.js';
import type { Comment } from './threads.js';

export interface Pull extends Thread {
  kind: 'pull';
  url: string;
  /** Without any prefix by which the forge marks a draft. */
  title: string;
  body: string;
  author: Author;
  state: 'open' | 'closed' | 'merged';
  draft: boolean;
  branch: string;
  head: string;
  base: string;
  fork: boolean;
  /** Whether it has merge conflicts. Also false if the forge takes too long to work that out. */
  conflicted: boolean;
  labels: string[];
}

export interface Review extends Comment {
  requestsChanges: boolean;
  /** False once it has been dismissed. */
  approves: boolean;
}

export interface PullState {
  pull: Pull;
  comments: Comment[];
  reviews: Review[];
  /** The head of its branch in this repository, if the forge gave that too. The pull request's `head` can lag it. */
  branchHead?: string | undefined;
  /** The head of its base, if the forge gave that too. */
  baseHead?: string | undefined;
  /** False if the forge can tell that no person has written in a review thread, which saves reading the threads. */
  mayHaveReplies?: boolean | undefined;
}

/** Without hints, a pull request is read afresh. A forge may use them to save requests, or ignore them. */
export interface PullHints {
  /** An answer from that moment or later is fresh enough, though it may lack comments that were posted meanwhile. */
  since?: Moment | undefined;
  /** The caller will read this again and again, and the answer will rarely change. */
  polling?: boolean | undefined;
}

export interface InlineComment {
  /** The caller's name for it. */
  id: string;
  path: string;
  /** The last line that it is about, in the head's version of the file. */
  line: number;
  /** The first line of a multi-line comment. */
  startLine?: number | undefined;
  body: string;
}

export interface Pulls {
  readPull(number: number, hints?: PullHints): Promise<Pull>;
  readPullState(number: number, hints?: PullHints): Promise<PullState>;
  /** Open pull requests, or, for a branch of this repository, those in any state. Newest first. */
  listPulls(branch?: string): Promise<Pull[]>;
  /** A template that is kept in the repository's settings. It comes before those of `paths.pullTemplates`. */
  readPullTemplate?(): Promise<string | undefined>;
  /** Opens it as a draft. */
  openPull(pull: { branch: string; base: string; title: string; body: string }): Promise<Pull>;
  editPull(number: number, body: string): Promise<void>;
  /** Resolves only when the forge has confirmed the new state. If the state changes, the same request sets `body`. */
  setDraft(number: number, draft: boolean, body?: string): Promise<void>;
  /** People's reviews, and those from `postReview`. Oldest first. */
  listReviews(number: number): Promise<Review[]>;
  /**
   * Posts the inline comments, and then `body` as a review. If the forge refuses some of the comments, `body` is not
   * posted and their ids are returned: all ids, if it does not say which. The caller then tries again without those. A
   * forge that posts one by one must not repeat a comment that an earlier try, or a run that died, has left there.
   */
  postReview(
    number: number,
    review: { head: string; body: string; inline: InlineComment[] },
  ): Promise<{ refused: string[] }>;
  /** A reviewer is a login or `organisation/team`. Returns the reviewers that the forge refused. */
  requestReviews?(number: number, reviewers: string[]): Promise<string[]>;
}
