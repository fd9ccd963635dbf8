import type { IssueChange } from '../core/intake/rules.js';
import { Stop } from '../core/stop.js';
import type { Thread } from '../core/thread.js';
import type { Author } from './people.js';
import type { Issue } from './threads.js';

/** An issue or pull request, of this repository or another. If it is confidential, `createForge` removes its text. */
export interface FoundIssue extends Issue {
  repository: string;
  url: string;
  author: Author;
}

export interface IssueSearch {
  /** Free text, with the most important words first. Search syntax in it is not interpreted. */
  text: string;
  /** Search pull requests instead of issues. */
  pulls?: boolean;
  onlyOpen?: boolean;
  repository?: string;
}

/** Finds and opens issues. A `repository` is a full name, and defaults to this one. */
export interface IssueFinder {
  /** Whether anybody may read that repository. */
  isPublic(repository: string): Promise<boolean>;
  /** The ten best matches. The search index lags, so use `listNewestIssues` to find an issue that was just opened. */
  searchIssues(search: IssueSearch): Promise<FoundIssue[]>;
  /** Up to a hundred, open or closed, newest first, without pull requests. */
  listNewestIssues(repository?: string): Promise<FoundIssue[]>;
  /**
   * Undefined if the token can see no such thread. Its kind may be a guess, as for `readIssue`. `asFiler` uses the token
   * that opens issues in that repository, as the other methods always do.
   */
  findIssue(thread: Thread, repository?: string, how?: { asFiler?: boolean }): Promise<FoundIssue | undefined>;
  /** Opens an issue. A run that died may have opened it already, so check `listNewestIssues` first. */
  openIssue(issue: { title: string; body: string; repository?: string }): Promise<FoundIssue>;
}

/** The events, state and related issues of one of this repository's issues. */
export interface Relations {
  /** Its label and reopen events, oldest first. */
  listChanges(issue: number): Promise<IssueChange[]>;
  reopen(issue: number): Promise<void>;
  closeAsDuplicate(issue: number, original: number): Promise<void>;
  listSubIssues?: ((issue: number) => Promise<FoundIssue[]>) | undefined;
  /** The issues that block it according to the forge's dependency feature, open or closed. */
  listBlockers?: ((issue: number) => Promise<FoundIssue[]>) | undefined;
}

/** The issues beyond the one that is being worked on. */
export interface Tracker extends IssueFinder, Relations {}

/** For a step that makes no sense without other issues. */
export function requireTracker({ tracker }: { tracker?: Tracker | undefined }): Tracker {
  if (tracker) return tracker;
  throw new Stop('usage', 'Local work has nowhere to file an issue.', 'Use a clone with a remote, and a token.');
}
