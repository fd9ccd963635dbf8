// What issues and pull requests have in common: a title, a body, labels and comments.
import type { Thread } from '../core/thread.js';
import type { Author } from './people.js';

/** An issue, or these same facts of a pull request. */
export interface Issue extends Thread {
  title: string;
  body: string;
  open: boolean;
  labels: string[];
  /** Fewer people can read it than can read the repository. */
  confidential?: boolean;
  parent?: { repository: string; number: number };
  /** Undefined where the forge does not say. */
  subIssues?: { total: number; open: number };
}

export interface CommentAddress {
  thread: Thread;
  /** A newer comment has a higher id, on whichever thread of the repository it is. */
  id: number;
}

export interface Post {
  author: Author;
  body: string;
  /** Fewer people can read it than can read its thread. An adapter sets this, and `createForge` drops the post. */
  internal?: boolean;
}

export interface Comment extends CommentAddress, Post {
  url: string;
  createdAt: string;
}

export interface ThreadState {
  issue: Issue;
  comments: Comment[];
}

/** What the caller is about to do. A forge may use this to save requests, or ignore it. */
export interface ThreadHints {
  /** It will read this again and again, and the answer will rarely change. */
  polling?: boolean | undefined;
  /** It will also read this pull request. */
  pull?: number | undefined;
  /** It will also read the configuration and the labels, and they must be as they are now. */
  settings?: boolean | undefined;
}

export interface Threads {
  /**
   * Throws a `usage` stop if there is none. Where issues and pull requests share their numbers, `thread.kind` may be a
   * guess, and the result has the true kind. The same holds for `readThread`.
   */
  readIssue(thread: Thread): Promise<Issue>;
  readThread(thread: Thread, hints?: ThreadHints): Promise<ThreadState>;
  /** Oldest first, without inline comments and without notes that the forge itself writes. */
  listComments(thread: Thread): Promise<Comment[]>;
  readComment(comment: CommentAddress): Promise<Comment | undefined>;
  /** Whether the text of a comment that we have read was ever changed, by anyone. */
  wasEdited(comment: Comment): Promise<boolean>;
  addComment(thread: Thread, body: string): Promise<Comment>;
  editComment(comment: CommentAddress, body: string): Promise<void>;
  /** Also deletes its edit history. It is not an error if the comment is already gone. */
  deleteComment?: ((comment: CommentAddress) => Promise<void>) | undefined;
  react?(comment: CommentAddress, reaction: 'eyes' | 'confused'): Promise<void>;
  /** Collapses comments as outdated, without changing their text. They must have been read from that thread first. */
  foldComments?(thread: Thread, ids: number[]): Promise<void>;
}
