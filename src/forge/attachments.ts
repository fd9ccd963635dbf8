import type { Thread } from '../core/thread.js';

/** Where a link was found: in a thread's body, or in that comment on it. */
export interface Source {
  thread: Thread;
  comment?: number;
}

export interface Download {
  url: URL;
  source: Source;
  maxBytes: number;
  signal: AbortSignal;
}

/** The files that people upload with their posts. */
export interface Attachments {
  /** Whether the URL is a file hosted by the forge itself. */
  isHosted(url: URL): boolean;
  /** The file's bytes, or why it could not be fetched. `why` is written to follow the file's name. */
  download(download: Download): Promise<Buffer | { why: string }>;
}
