/** Where a link was found: in an issue's body, or in a comment. */
export type Source = { issue: number } | { comment: number };

export interface Download {
  url: URL;
  source: Source;
  maxBytes: number;
  signal: AbortSignal;
}

/** Follows the links in an issue. */
export interface LinkReader {
  /** The host of the forge's web pages. Null if it has none, and then no link is followed. */
  readonly host: string | null;
  /** Whether anybody may read that repository. */
  isPublic(repository: string): Promise<boolean>;
  /** Whether the URL is a file hosted by the forge itself. */
  isAttachment(url: URL): boolean;
  /** The file's bytes, or why it could not be fetched. `why` is written to follow the file's name. */
  downloadAttachment(download: Download): Promise<Buffer | { why: string }>;
}
