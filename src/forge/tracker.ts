import type { Author, Issue } from './forge.js';

/** An issue or pull request, of this repository or another. */
export interface FoundIssue extends Issue {
  /** `owner/name`. */
  repository: string;
  url: string;
  author: Author;
}

/** An issue as people write it: `#12` in the `home` repository, and `owner/name#12` in another. */
export function idOf({ repository, number }: { repository: string; number: number }, home: string): string {
  return `${repository.toLowerCase() === home.toLowerCase() ? '' : repository}#${number}`;
}

export interface IssueSearch {
  /** Free text, the most telling words first. Nothing in it is taken for search syntax. */
  words: string;
  /** Pull requests in place of issues. */
  pulls?: boolean;
  onlyOpen?: boolean;
  repository?: string;
}

/** Finding and filing issues. A `repository` is `owner/name`, and this one where it is left out. */
export interface Tracker {
  /** The ten best matches. The index lags, so `newestIssues` is what shows whether something was just filed. */
  searchIssues(search: IssueSearch): Promise<FoundIssue[]>;
  /** Up to a hundred, open or closed, newest first, without pull requests. */
  newestIssues(repository?: string): Promise<FoundIssue[]>;
  /** Undefined if there is none that the token may see. `asFiler` takes the token that files there, as the others do. */
  findIssue(number: number, repository?: string, how?: { asFiler?: boolean }): Promise<FoundIssue | undefined>;
  /** A run that died may have filed it already, so look among the newest first. */
  openIssue(issue: { title: string; body: string; repository?: string }): Promise<FoundIssue>;
}
