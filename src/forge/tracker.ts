import type { Author, Issue } from './forge.js';

/** An issue or pull request, of this repository or another. */
export interface FoundIssue extends Issue {
  /** `owner/name`. */
  repository: string;
  url: string;
  author: Author;
}

/** Formats a reference to an issue: `#12` in the `home` repository, and `owner/name#12` in another. */
export function issueReference({ repository, number }: { repository: string; number: number }, home: string): string {
  return `${repository.toLowerCase() === home.toLowerCase() ? '' : repository}#${number}`;
}

export interface IssueSearch {
  /** Free text, with the most important words first. Search syntax in it is not interpreted. */
  text: string;
  /** Search pull requests instead of issues. */
  pulls?: boolean;
  onlyOpen?: boolean;
  repository?: string;
}

/** Finds and opens issues. A `repository` is `owner/name`, and defaults to this one. */
export interface Tracker {
  /** The ten best matches. The search index lags, so use `listNewestIssues` to find an issue that was just opened. */
  searchIssues(search: IssueSearch): Promise<FoundIssue[]>;
  /** Up to a hundred, open or closed, newest first, without pull requests. */
  listNewestIssues(repository?: string): Promise<FoundIssue[]>;
  /**
   * Undefined if the token can see no such issue. `asFiler` uses the token that opens issues in that repository, as the
   * other methods always do.
   */
  findIssue(number: number, repository?: string, how?: { asFiler?: boolean }): Promise<FoundIssue | undefined>;
  /** Opens an issue. A run that died may have opened it already, so check `listNewestIssues` first. */
  openIssue(issue: { title: string; body: string; repository?: string }): Promise<FoundIssue>;
}
