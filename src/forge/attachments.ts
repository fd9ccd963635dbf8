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

/** A response's bytes, unless there are too many. */
export async function readBody({ body }: Response, maxBytes: number): Promise<Buffer | { why: string }> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  // Count the bytes as they arrive: Content-Length may be missing, or give the compressed size.
  for await (const chunk of body ?? []) {
    size += chunk.length;
    if (size > maxBytes) return { why: `is larger than ${(maxBytes / 1e6).toFixed(1)} MB` };
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}
