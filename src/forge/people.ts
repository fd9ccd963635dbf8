export interface Author {
  login: string;
  bot: boolean;
}

/** Who may do what. This is the only source of authority: being able to label or to resolve a thread shows nothing. */
export interface People {
  /** Whether the person may push to the repository, which makes them a maintainer. */
  canWrite(login: string): Promise<boolean>;
  /** Whether we trust our hidden markers in this author's posts. */
  isTrusted(author: Author): Promise<boolean>;
  /** Looks up many people in few requests, so that asking about each afterwards seldom takes one. */
  prefetchAccess?(logins: string[]): Promise<void>;
}
